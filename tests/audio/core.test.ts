import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as face from "../../drivers/audio/core.js";
import { loadAddon } from "../../hosts/node/addon.js";
import { packageRoot } from "../../hosts/node/package-root.js";
import { spawnSync } from "../support/blocking.js";
import { describeWithSanitizers } from "../support/needs.js";
import { buildWithCore } from "./build-native.js";

function run(program, ...args) {
  const { stdout, stderr } = spawnSync(program, args, { encoding: "utf8", timeout: 120_000 });
  return stderr + stdout;
}

describeWithSanitizers("address,undefined")(
  "under the address and undefined-behaviour sanitizers",
  () => {
    let simulation;
    beforeAll(() => {
      simulation = buildWithCore("simulation", [
        "-O1",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
      ]);
    });

    test.each(["1", "2", "3"])(
      "the core claims no frame early, on rings and lateness from seed %s",
      (seed) => {
        expect(run(simulation, seed)).toBe("ok\n");
      },
    );

    test("it works as before after half a turn of its counter", () => {
      expect(run(simulation, "day")).toBe("ok\n");
    });
  },
);

describeWithSanitizers("thread")("under the thread sanitizer", () => {
  test("its two sides on two threads have no race, and lose no frame", () => {
    expect(run(buildWithCore("threads", ["-O1", "-fsanitize=thread", "-pthread"]))).toBe("ok\n");
  }, 150_000);
});

test("the TypeScript face has the header's figures", () => {
  const header = ["audio_core.h", "recording.h"]
    .map((name) => readFileSync(join(packageRoot, "drivers/audio/native", name), "utf8"))
    .join("");
  for (const [name, value] of Object.entries(face).filter(
    ([, value]) => typeof value === "number",
  )) {
    expect([name, Number(header.match(`#define RB_${name} (\\w+?)u?\n`)[1])]).toEqual([
      name,
      value,
    ]);
  }
  const readings = Array.from(header.matchAll(/^ {2}RB_READ_(\w+),/gm), ([, name], index) => [
    name.toLowerCase().replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
    index,
  ]);
  expect(face.Reading).toEqual(Object.fromEntries(readings));
});

test("a notice repeats until it is acknowledged, and then the core is quiet", () => {
  const core = new (loadAddon().AudioCore)(48_000, 120, 4);
  const ring = new Uint8Array(120 * 4 * 4);
  const lap = () => [0, 1, 2, 3].map((index) => core.sent(index, ring));
  core.fence(0);
  expect([lap(), lap()]).toEqual([Array(4).fill(false), Array(4).fill(true)]);
  core.acknowledge();
  expect(lap()).toEqual(Array(4).fill(false));
  expect(() => core.sent(0, ring.subarray(4))).toThrow("not of the core's size");
});
