/**
 * The manual's example, built as a maker would: in a folder of its own, against the files that npm
 * would ship.
 */
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { packageRoot } from "../../hosts/node/package-root.js";
import { execFileSync } from "../support/blocking.js";
import { connectClient } from "../support/clients.js";
import { buildChipHeap, buildSimulator } from "../support/simulator.js";
import { onSimulator, startTarget } from "../support/target.js";

const EXAMPLE = join(packageRoot, "docs/examples/valve");
const BUILD_LIMIT_MS = 600_000;

let folder, project;

function run(cwd, program, ...args) {
  const env = {
    ...process.env,
    PATH: [join(packageRoot, "node_modules/.bin"), process.env.PATH].join(delimiter),
  };
  return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}

beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "readback-maker-"));
  project = join(folder, "valve");
  cpSync(EXAMPLE, project, { recursive: true });
  const installed = join(project, "node_modules/readback-mcp");
  const [{ files }] = JSON.parse(
    run(packageRoot, "npm", "pack", "--dry-run", "--json", "--ignore-scripts"),
  );
  for (const { path } of files) cpSync(join(packageRoot, path), join(installed, path));
  // In place of an install, which needs the network: the checkout's dependencies and its compiled
  // addon.
  symlinkSync(join(packageRoot, "node_modules"), join(folder, "node_modules"));
  mkdirSync(join(installed, "build"), { recursive: true });
  symlinkSync(join(packageRoot, "build/Release"), join(installed, "build/Release"));
  run(project, "tsc");
}, BUILD_LIMIT_MS);

afterAll(() => rmSync(folder, { recursive: true, force: true }));

/** Opens and shuts the valve through the official client. */
async function operate(options) {
  const target = await startTarget(options);
  try {
    const host = await connectClient(target);
    const results = [];
    for (const open of [true, false, "ajar"]) results.push(await host.call("set_valve", { open }));
    await host.close();
    return results;
  } finally {
    await target.stop();
  }
}

const OPERATED = [
  { status: "confirmed", actual: true, evidence: [{ kind: "contact_feedback" }] },
  { status: "confirmed", actual: false },
  { status: "rejected" },
];

test.each(["valve.ts", "valve-twin.ts", "manifest.json"])(
  "the manual shows %s as it is tested",
  (name) => {
    const manual = readFileSync(join(packageRoot, "docs/guides/own-hardware.md"), "utf8");
    expect(manual).toContain(readFileSync(join(EXAMPLE, name), "utf8"));
  },
);

test("its own tests pass", () => {
  expect(run(project, process.execPath, "--test", "--test-reporter=tap", "valve.test.js")).toMatch(
    /^# pass 2$/m,
  );
});

test("the types catch a misspelt argument", () => {
  const source = readFileSync(join(project, "valve.ts"), "utf8");
  writeFileSync(
    join(project, "typo.ts"),
    source.replace("change: ({ open })", "change: ({ opne: open })"),
  );
  writeFileSync(
    join(project, "typo.json"),
    JSON.stringify({ extends: "./tsconfig.json", files: ["typo.ts"] }),
  );
  expect(() => run(project, "tsc", "-p", "typo.json", "--noEmit")).toThrow(
    expect.objectContaining({ stdout: expect.stringContaining("opne") }),
  );
});

test("a tolerance on a number compiles", () => {
  const source = readFileSync(join(project, "valve.ts"), "utf8")
    .replace("change: ({ open }) => ({", "change: ({ open }, ml = 100) => ({")
    .replace("target: open,", "target: ml,")
    .replace("read: isOpen,", "read: () => 0, matches: (actual) => actual >= ml,");
  expect(source).toContain("actual >= ml");
  writeFileSync(join(project, "dose.ts"), source);
  writeFileSync(
    join(project, "dose.json"),
    JSON.stringify({ extends: "./tsconfig.json", files: ["dose.ts"] }),
  );
  expect(run(project, "tsc", "-p", "dose.json", "--noEmit")).toBe("");
});

test("it works under readback sim", async () => {
  const flags = readdirSync(join(project, "dist")).flatMap((file) => [
    "--extension",
    join(project, "dist", file),
  ]);
  expect(await operate({ simulator: false, flags })).toMatchObject(OPERATED);
});

(onSimulator ? describe : describe.skip)("under npm run test:simulator", () => {
  test.each([
    ["in the simulator", buildSimulator],
    ["with the chip's heap", buildChipHeap],
  ])(
    "it works %s",
    async (_, build) => {
      const simulator = build(join(project, "manifest.json"), join(folder, build.name));
      expect(await operate({ simulator })).toMatchObject(OPERATED);
    },
    BUILD_LIMIT_MS,
  );
});
