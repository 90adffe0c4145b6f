import { createServer } from "node:net";
import { startTarget } from "../support/target.js";
import { freePort, listening, run, start, until } from "./command.js";

const token = "correct-horse-battery-staple";
const env = { READBACK_TOKEN: token };
const longTone = ["play_tone", "frequency_hz=440", "duration_ms=30000"];
let target;
beforeAll(async () => (target = await startTarget({ token })));
afterAll(() => target.stop());

const call = (...args) => run(["call", ...args], { env });
const playback = async () =>
  JSON.parse((await call(target.ws, "get_device_status", "--json")).stdout).playback.state;
const sounding = async (device = target) =>
  (await device.benchClient.recording()).slice(-2000).some((sample) => sample !== 0);

test("a call to a bare address shows its evidence, and the board agrees", async () => {
  const { code, stdout } = await call(new URL(target.http).host, "set_volume", "volume=60");
  expect(stdout).toMatch(
    /^Confirmed.*ms +register_readback.*ms +dma_drain.*confirmed +target 60, actual 60/s,
  );
  expect(code).toBe(0);
  expect((await target.benchClient.state()).speaker.gain_db).toBe(-20);
});

test("--json prints the envelope, here over WebSocket with the token in the URL", async () => {
  const { code, stdout } = await run([
    "call",
    `${target.ws}?token=${token}`,
    "set_mute",
    "muted=false",
    "--json",
  ]);
  expect(JSON.parse(stdout)).toMatchObject({ status: "confirmed", target: false, actual: false });
  expect(code).toBe(0);
});

test("a value that the device rejects exits with 1 and says what is allowed", async () => {
  expect(await call(target.http, "set_volume", "volume=")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("an integer from 0 to 100"),
  });
});

test("the status is a table", async () => {
  expect((await call(target.http, "get_device_status")).stdout).toMatch(
    /^volume +target \d+, actual \d+/m,
  );
});

test("no tool, or an unknown one, lists the tools with their arguments", async () => {
  const listing = expect.stringMatching(
    /^set_volume +volume=0\.\.100 \[wait=true\|false] \[request_id=TEXT]$/m,
  );
  expect(await call(target.http)).toMatchObject({ code: 0, stdout: listing });
  expect(await call(target.http, "set_volum")).toMatchObject({ code: 2, stderr: listing });
});

test.each([
  [["set_volume", "60"], "name=value"],
  [["set_volume", "volume=1", "volume=2"], "twice"],
  [["set_volume", `--tokn=${token}`], "unknown option '--tokn'"],
])("%j is bad usage", async (args, advice) => {
  expect(await call(target.http, ...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(advice),
  });
});

describe.each(["http", "ws"])("over %s", (scheme) => {
  test("a wrong token exits with 4, and is not repeated", async () => {
    const { code, stderr } = await run([
      "call",
      `${target[scheme]}?token=wrong-secret`,
      "get_device_status",
    ]);
    expect(stderr).toContain("refused the token");
    expect(stderr).not.toContain("wrong-secret");
    expect(code).toBe(4);
  });

  test("a closed port, a wrong path and a server that hangs up each exit with 3", async () => {
    const rude = createServer((socket) => socket.destroy());
    const results = await Promise.all([
      call(`${scheme}://127.0.0.1:${await freePort()}`),
      call(`${target[scheme]}x`),
      call(`${scheme}://127.0.0.1:${await listening(rude)}`),
    ]);
    rude.close();
    expect(results).toMatchObject(
      ["Nothing listens", "The path is /mcp", "No MCP answer"].map((advice) => ({
        code: 3,
        stderr: expect.stringContaining(advice),
      })),
    );
  });

  test("Ctrl-C stops the tone", async () => {
    const { child, ended } = start(["call", target[scheme], ...longTone], { env });
    await until(sounding);
    child.kill("SIGINT");
    expect((await ended).code).toBe(130);
    expect(await playback()).toBe("idle");
    await until(async () => !(await sounding()));
  });

  test("a restart during a call is reported as an unknown outcome, and the call is not repeated", async () => {
    const { ended } = start(["call", target[scheme], ...longTone], { env });
    await until(sounding);
    await target.benchClient.powerCycle();
    expect(await ended).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("outcome is unknown"),
    });
    expect(await playback()).toBe("idle");
  });
});

test("a device that falls silent, closing nothing, does not hang a call", async () => {
  const freezeDuringCall = async (scheme) => {
    const device = await startTarget();
    const { ended } = start(["call", device[scheme], ...longTone]);
    await until(() => sounding(device));
    process.kill(device.pid, "SIGSTOP");
    const result = await ended;
    process.kill(device.pid, "SIGCONT");
    await device.stop();
    return result;
  };
  const gaveUp = { code: 3, stderr: expect.stringContaining("outcome is unknown") };
  expect(await Promise.all(["http", "ws"].map(freezeDuringCall))).toMatchObject([gaveUp, gaveUp]);
});
