import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startTarget } from "../support/target.js";
import { listening, run, start, until } from "./command.js";
import { beside, describeIsolated, ISOLATED } from "./isolated.js";

const folder = mkdtempSync(join(tmpdir(), "readback sim "));
afterAll(() => rmSync(folder, { recursive: true }));

test.each(["SIGINT", "SIGTERM"])(
  "--json prints one line, and %s ends it cleanly",
  async (signal) => {
    const { child, output, ended } = start(["sim", "--port", "0", "--json"]);
    await until(() => output.stdout);
    child.kill(signal);
    const { code, stdout } = await ended;
    expect(JSON.parse(stdout)).toEqual({
      http: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/),
      ws: expect.stringMatching(/^ws:\/\/127\.0\.0\.1:\d+\/mcp$/),
      bench: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+/),
    });
    expect(code).toBe(0);
  },
);

test("the command that it suggests works, and the token is not shown", async () => {
  const token = "correct-horse-battery-staple";
  const { child, output, ended } = start(["sim", "--port", "0", "--token", token]);
  const [, suggested] = await until(() => /readback (call .*)/.exec(output.stdout));
  const called = await run(suggested.replace("TOKEN", token).split(" "));
  child.kill();
  const { stdout, stderr } = await ended;
  expect(called).toMatchObject({ code: 0, stdout: expect.stringMatching(/^set_volume /) });
  expect(stdout).toMatch(/Workbench +http:/);
  expect(stdout + stderr).not.toContain(token);
});

test("--state keeps a volume that was set just before the end", async () => {
  const flags = ["--state", join(folder, "state")];
  const first = await startTarget({ flags });
  await run(["call", first.ws, "set_volume", "volume=30"]);
  await first.stop();
  const second = await startTarget({ flags });
  const { speaker } = await second.benchClient.state();
  await second.stop();
  expect(speaker.gain_db).toBe(-35);
});

test("--extension loads each module and its twin", async () => {
  const flags = ["first", "second"].flatMap((name) => {
    const file = join(folder, `${name}.mjs`);
    writeFileSync(
      file,
      `let wired = false;
       export const wire = (board, clock) => (wired = Boolean(board.faults && clock.nowMs));
       export default (device) => device.status.add("${name}", () => wired);`,
    );
    return ["--extension", file];
  });
  const target = await startTarget({ flags });
  const { stdout } = await run(["call", target.ws, "get_device_status", "--json"]);
  await target.stop();
  expect(JSON.parse(stdout)).toMatchObject({ first: true, second: true });
});

test.each(["--port", "--bench-port"])("a busy %s is named", async (flag) => {
  const other = createServer();
  const port = await listening(other);
  const { code, stderr } = await run(["sim", "--port", "0", flag, String(port)]);
  other.close();
  expect(stderr).toMatch(new RegExp(`Port ${port} is in use.* ${flag};`));
  expect(code).toBe(1);
});

test.each([
  [["--host", "192.0.2.1"], "--token"],
  [["--port", "80808"], "65535"],
  [["--dma", "big"], "120x4"],
  [["--board", "virtual-nothing"], "virtual-amp"],
  [["--extension", "missing.mjs"], "no file missing.mjs"],
])("%j is bad usage", async (flags, advice) => {
  const result = await run(["sim", "--port", "0", ...flags]);
  expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(advice) });
});

describeIsolated("in a network of its own", () => {
  test("the ports are 8080 and 8081; a second simulator finds a bench port, and serves the network with a token", async () => {
    const first = start(["sim", "--json"], { under: ISOLATED });
    const urls = JSON.parse(await until(() => first.output.stdout));
    const under = beside(first.child);
    const second = start(
      ["sim", "--json", "--port", "80", "--host", "0.0.0.0", "--token", "secret"],
      { under },
    );
    await until(() => second.output.stdout);
    const called = await run(["call", "10.0.0.2", "set_volume", "volume=60", "--token", "secret"], {
      under,
    });
    const foreign = await run(["sim", "--port", "0", "--host", "10.9.9.9", "--token", "secret"], {
      under,
    });
    for (const { child } of [first, second]) child.kill();
    await Promise.all([first.ended, second.ended]);
    expect(urls).toMatchObject({
      http: "http://127.0.0.1:8080/mcp",
      bench: "http://127.0.0.1:8081",
    });
    expect(called.code).toBe(0);
    expect(foreign).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("not an address of this computer"),
    });
  });
});
