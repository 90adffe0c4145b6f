/**
 * Installs the working tree in each way that people do, with the Node.js on PATH. Run by `npm run
 * test:package`.
 */
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot } from "../../hosts/node/package-root.js";
import { run, start } from "../cli/command.js";
import { execFileSync } from "../support/blocking.js";
import { connectClient } from "../support/clients.js";

jest.setTimeout(900_000);

const HAS_SDK = process.env.MODDABLE && process.env.IDF_PATH;
if (!HAS_SDK)
  console.warn(
    "Skipped building the installed package with mcconfig: MODDABLE or IDF_PATH is not set.",
  );

const scratch = mkdtempSync(join(tmpdir(), "readback-package-"));
const clone = join(scratch, "clone");
// What the npm that runs this test says about its own package.
const inherited = Object.keys(process.env).filter((name) =>
  /^npm_(package|lifecycle|command|config_local)/.test(name),
);
const env = Object.fromEntries(inherited.map((name) => [name, undefined]));
let tarball;

function git(cwd, ...args) {
  return execFileSync("git", args, { cwd, encoding: "utf8" });
}

async function npm(cwd, args, moreEnv = {}) {
  const { code, stdout, stderr } = await run(args, {
    command: ["npm"],
    cwd,
    env: { ...env, ...moreEnv },
  });
  if (code !== 0) throw new Error(`npm ${args.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout + stderr;
}

async function installInto(name, args, moreEnv = {}) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  const log = await npm(cwd, ["install", "--prefer-offline", ...args], moreEnv);
  const root = join(cwd, "node_modules/readback-mcp");
  return { cwd, env, command: [join(cwd, "node_modules/.bin/readback")], root, log };
}

/** The official client sets the volume, and the bench is asked what the codec does. */
async function mainJob(installation, args = ["sim"]) {
  // A group of its own, because npm's shell does not pass a signal on.
  const { child, ended } = start([...args, "--json", "--port", "0"], {
    ...installation,
    detached: true,
  });
  const failed = ended.then(({ stderr }) =>
    Promise.reject(new Error(`the simulator ended:\n${stderr}`)),
  );
  const urls = JSON.parse(
    await Promise.race([new Promise((resolve) => child.stdout.once("data", resolve)), failed]),
  );
  try {
    const host = await connectClient(urls);
    const { status } = await host.call("set_volume", { volume: 60 });
    await host.close();
    const { speaker } = await (await fetch(new URL("/state", urls.bench))).json();
    return { status, gainDb: speaker.gain_db, page: (await fetch(urls.bench)).status };
  } finally {
    process.kill(-Number(child.pid), "SIGINT");
    await ended;
  }
}
const DONE = { status: "confirmed", gainDb: -20, page: 200 };

beforeAll(async () => {
  const files = git(
    packageRoot,
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(packageRoot, name)))) {
    cpSync(join(packageRoot, file), join(clone, file));
  }
  git(clone, "init", "--quiet");
  git(clone, "add", ".");
  git(
    clone,
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@localhost",
    "commit",
    "--quiet",
    "--message=Snapshot",
  );
  await npm(clone, ["install", "--prefer-offline"]);
  await npm(clone, ["pack", "--pack-destination", scratch]);
  tarball = join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith(".tgz")),
  );
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("npm install && npm start runs the main job in a fresh clone", async () => {
  expect(await mainJob({ command: ["npm"], cwd: clone, env }, ["start", "--silent", "--"])).toEqual(
    DONE,
  );
});

test("installed from a git URL, it runs the main job", async () => {
  expect(
    await mainJob(await installInto("from git", [`git+${pathToFileURL(clone).href}`])),
  ).toEqual(DONE);
});

describe("installed from the packed file", () => {
  let installation;
  beforeAll(async () => (installation = await installInto("from-file", [tarball])));

  test("it runs the main job, and every command finds its modules", async () => {
    expect(await mainJob(installation)).toEqual(DONE);
    const hosts = join(installation.root, "dist/hosts");
    const modules = readdirSync(hosts, { recursive: true })
      .filter((file) => /^(cli|node)\/.*\.js$/.test(file) && !file.endsWith("readback.js"))
      .map((file) => pathToFileURL(join(hosts, file)).href);
    const script = ["readback-mcp", "readback-mcp/testing", ...modules]
      .map((name) => `import "${name}";`)
      .join("");
    const loaded = await run(["--input-type=module", "--eval", script], {
      ...installation,
      command: ["node"],
    });
    expect(loaded).toMatchObject({ code: 0, stderr: "" });
  });

  test("it holds every source of the firmware and of its hosts, for mcconfig", () => {
    const sources = git(clone, "ls-files", "main.ts", "manifest.json", "mcp", "drivers", "hosts")
      .trim()
      .split("\n");
    expect(sources.filter((file) => !existsSync(join(installation.root, file)))).toEqual([]);
  });

  (HAS_SDK ? describe : describe.skip)("with the SDK", () => {
    test("mcconfig builds the chip's XS archive from it, with the tsc that came with it", () => {
      const tools = pathToFileURL(join(installation.root, "dist/hosts/cli/esp32-tools.js")).href;
      const script = `console.log((await import("${tools}")).findEsp32Tools().env.PATH)`;
      const bare = {
        ...process.env,
        PATH: process.env.PATH.replace(/[^:]*node_modules[^:]*:/g, ""),
      };
      const PATH = execFileSync("node", ["--input-type=module", "--eval", script], {
        env: bare,
        encoding: "utf8",
      }).trim();
      const options = { env: { ...bare, PATH, READBACK_BOARD: "yunliao-s3" }, encoding: "utf8" };
      const manifest = join(installation.root, "manifest.json");
      const complaints = execFileSync(
        "mcconfig",
        ["-p", "esp32/esp32s3", "-t", "build", "-o", scratch, manifest],
        options,
      );
      expect(complaints).not.toMatch(/warning|error/);
      const folder = join(scratch, "tmp/esp32/esp32s3/release/readback-mcp-yunliao-s3");
      execFileSync(
        "make",
        ["-f", join(folder, "makefile"), "SDKCONFIG_H=", join(folder, "mc.xs.c")],
        {
          ...options,
          stdio: "pipe",
        },
      );
      expect(existsSync(join(folder, "mc.xs.c"))).toBe(true);
    });
  });
});

test("with no C compiler it installs and says so; once there is one, two simulators that start together build it", async () => {
  const noCompiler = { CC: "no-such-compiler" };
  const installation = await installInto(
    "no compiler",
    [tarball, "--foreground-scripts"],
    noCompiler,
  );
  const without = { ...installation, env: { ...env, ...noCompiler } };
  expect(installation.log).toContain("No C compiler was found");
  expect(await run(["sim"], without)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No C compiler"),
  });
  expect(await run(["config", "cursor", "localhost:8080"], without)).toMatchObject({ code: 0 });
  expect(await Promise.all([mainJob(installation), mainJob(installation)])).toEqual([DONE, DONE]);
});

// Unlike npm 11, it runs the install scripts of every dependency.
describe("with npm 10, which Node.js 20 and 22 ship, and no compiler at first", () => {
  const npm10 = { PATH: `${join(scratch, "npm 10/node_modules/.bin")}:${process.env.PATH}` };
  const bare = { ...npm10, CC: "no-such-compiler", CXX: "no-such-compiler" };
  const withCompiler = { ...env, ...npm10 };
  beforeAll(async () => {
    await installInto("npm 10", ["npm@10"]);
    if (!(await npm(scratch, ["--version"], npm10)).startsWith("10."))
      throw new Error("npm 10 is not first on the PATH");
  });

  test("a fresh clone installs, and npm start runs the main job", async () => {
    const cwd = join(scratch, "clone 10");
    git(scratch, "clone", "--quiet", clone, cwd);
    expect(await npm(cwd, ["install", "--prefer-offline"], bare)).toContain("No C compiler");
    const started = { command: ["npm"], cwd, env: withCompiler };
    expect(await mainJob(started, ["start", "--silent", "--"])).toEqual(DONE);
  });

  test.each(["a git URL", "the packed file"])("%s installs, and runs the main job", async (way) => {
    const source = way === "a git URL" ? `git+${pathToFileURL(clone).href}` : tarball;
    const installation = await installInto(`10 ${way}`, [source], bare);
    expect(await mainJob({ ...installation, env: withCompiler })).toEqual(DONE);
  });
});
