import { packageRoot } from "../../hosts/node/package-root.js";
import { spawnSync } from "../support/blocking.js";
import { bundleWorker, patched } from "./bundle.js";
import { LIES } from "./lies.js";

const TIMEOUT_MS = 300_000;

function torture(...args) {
  const command = ["--import", "tsx", "tests/torture/run.ts", ...args];
  return spawnSync(process.execPath, command, { cwd: packageRoot, encoding: "utf8" });
}

jest.setTimeout(TIMEOUT_MS);

test("a slice of the run breaks no rule, and confirms more than half of its actions", () => {
  const { status, stdout } = torture("--actions", "5000");
  expect(stdout).toContain("| Actions | 5,000 |");
  expect(stdout).not.toContain("Replay");
  expect(status).toBe(0);
  expect(Number(/\*\*All\*\* \| ([\d,]+)/.exec(stdout)[1].replace(",", ""))).toBeGreaterThan(2500);
});

test("a failure names its seed, and that seed replays the same trace on its own", () => {
  const run = torture("--lie", "no drain", "--actions", "750", "--jobs", "1");
  expect(run.status).toBe(1);
  const [, shortTrace] =
    /Seed 3: (?:.*\n)+?( +\d[^]*?)\nReplay: npm run torture -- --seed 3 --lie "no drain"/.exec(
      run.stdout,
    );
  const [replay, again] = [1, 2].map(() => torture("--lie", "no drain", "--seed", "3").stdout);
  expect(replay).toContain(shortTrace);
  expect(replay.split("\n").length).toBeGreaterThan(500);
  expect(again).toBe(replay);
});

test.each(LIES)("the lie $name fits the source", (lie) => {
  expect(() => patched(lie)).not.toThrow();
});

test("a lie that no longer fits the source is an error", async () => {
  const lie = { name: "stale", file: "main.ts", from: "text that has gone", to: "" };
  await expect(bundleWorker(lie)).rejects.toThrow('the lie "stale" needs main.ts');
});
