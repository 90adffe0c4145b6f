import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seeThrough } from "../../hosts/cli/change/target.js";
import { run, start, until } from "../cli/command.js";

const folder = mkdtempSync(join(tmpdir(), "readback change "));
afterAll(() => rmSync(folder, { recursive: true }));

function shedWith(relay) {
  const file = join(folder, `${relay}.json`);
  const profile = { name: "shed", relays: { [relay]: { pin: 21, daily_on_ms: 5000 } } };
  writeFileSync(file, `\uFEFF// As an editor on Windows saves it.\n${JSON.stringify(profile)}`);
  return file;
}

/** Resolves with what the simulator has logged. */
async function withSim(flags, work = async () => {}) {
  const { child, output, ended } = start(["sim", "--port", "0", "--json", ...flags]);
  try {
    await work(JSON.parse(await until(() => output.stdout)).http);
  } finally {
    child.kill();
  }
  return (await ended).stderr;
}

test("configure says what a new name means for tokens and budgets", () =>
  withSim(["--board", shedWith("pump")], async (url) => {
    await run(["token", "add", url, "agent", "--role", "control", "--only", "pump"]);
    const renamed = await run(["configure", url, shedWith("valve")]);
    expect(renamed.code).toBe(0);
    expect(renamed.stdout).toContain("The token agent is for pump, which the new profile does not");
    expect(renamed.stdout).toContain("daily budget does not count for valve");
    const back = await run(["configure", url, shedWith("pump"), "--dry-run", "--json"]);
    expect(JSON.parse(back.stdout).notes).toContainEqual(
      expect.stringContaining("agent is already for pump"),
    );
  }));

test("the simulator says when a stored profile runs instead of --board", async () => {
  const flags = ["--state", join(folder, "state"), "--board", shedWith("pump")];
  const configure = (url) => run(["configure", url, shedWith("valve")]);
  expect(await withSim(flags, configure)).not.toContain("stored profile");
  expect(await withSim(flags)).toContain("runs instead of the board that was given");
});

test("an image that is refused late is not waited for as if the device had restarted", async () => {
  const report = { boot: "1", update: { state: "failed", why: "the image is damaged" } };
  expect(await seeThrough({ report: async () => report }, { boot: "1" }, "image", "")).toBe(report);
});
