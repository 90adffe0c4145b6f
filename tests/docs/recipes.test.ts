/** Runs the profile and the calls of each recipe. A call's comment begins with its status. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../hosts/node/package-root.js";
import { useRigs } from "../mechanics/rig.js";

const start = useRigs();
const SECTIONS = readFileSync(join(packageRoot, "docs/guides/recipes.md"), "utf8")
  .split(/^## /m)
  .slice(1);

const RECIPES = {
  Garage: {
    check: ({ covers, relays }) =>
      expect([covers.door.percentOpen, relays.opener.closes]).toEqual([0, 2]),
  },
  Watering: { check: ({ readings }) => expect(readings["flow.total"].value).toBeCloseTo(2, 1) },
  Blind: { check: ({ covers }) => expect(covers.blind.percentOpen).toBe(100) },
  Doorbell: {
    meanwhile: (board) => board.after(200, () => board.readings.doorbell.set(true)),
    check: ({ speaker }) => expect(speaker.lastSoundAtMs).toBeGreaterThan(600),
  },
};

test.each(SECTIONS.map((section) => [section.split("\n")[0], section]))(
  "%s",
  async (title, section) => {
    const { board, clock, call } = await start(JSON.parse(/```json([^`]+)/.exec(section)[1]));
    const calls = [...section.matchAll(/^readback call URL (\w+) ([^#]+)# (\w+)/gm)];
    expect(calls).not.toEqual([]);
    RECIPES[title].meanwhile?.(board);
    for (const [, tool, words, status] of calls) {
      const args = Object.fromEntries(words.match(/\S+/g).map((word) => word.split("=")));
      expect(await call(tool, args)).toMatchObject({ status });
    }
    await clock.advance(500);
    RECIPES[title].check(board);
  },
);
