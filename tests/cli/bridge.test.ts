import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { connectClient } from "../support/clients.js";
import { startTarget } from "../support/target.js";
import { freePort, run, start, until } from "./command.js";

const LONG_TONE = { frequency_hz: 440, duration_ms: 30_000 };
const token = "correct-horse-battery-staple";
let target;
beforeAll(async () => (target = await startTarget({ token })));
afterAll(() => target.stop());

/** Connects through the bridge, and keeps the methods of the notifications that arrive. */
async function connectHost(device, sdk) {
  const host = await connectClient(device, { sdk, over: "bridge" });
  const heard = [];
  host.client.fallbackNotificationHandler = async ({ method }) => void heard.push(method);
  const playing = async () => (await host.call("get_device_status")).playback.state !== "idle";
  return { ...host, heard, playing };
}

describe.each(["1.x", "2.x"])("with the %s client", (sdk) => {
  let host;
  beforeAll(async () => (host = await connectHost(target, sdk)));
  afterAll(() => host.close());

  test("progress and cancellation pass through", async () => {
    const cancel = new AbortController();
    const tone = host.call("play_tone", LONG_TONE, {
      signal: cancel.signal,
      onprogress: () => cancel.abort("enough"),
    });
    // One client rejects with the reason itself, and the other with an error that quotes it.
    expect(String(await tone.catch((reason) => reason))).toMatch(/\benough$/);
    await host.call("set_mute", { muted: false });
    expect(await host.playing()).toBe(false);
  });

  test("a call that a restart cuts off has an unknown outcome and is not repeated; the next one works", async () => {
    const tone = host.callTool("play_tone", LONG_TONE);
    await until(host.playing);
    await target.benchClient.powerCycle();
    expect(await tone).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("outcome is unknown") }],
      structuredContent: {
        status: "timeout",
        message: expect.stringContaining("outcome is unknown"),
        actual: null,
        error: { code: "interrupted" },
      },
    });
    expect(await host.call("set_volume", { volume: 40 })).toMatchObject({ status: "confirmed" });
    expect(await host.playing()).toBe(false);
  });

  test("a subscription outlives a restart", async () => {
    const updates = () =>
      host.heard.filter((method) => method === "notifications/resources/updated").length;
    const [{ uri }] = (await host.client.listResources()).resources;
    await (sdk === "2.x"
      ? host.client.listen({ resourceSubscriptions: [uri] })
      : host.client.subscribeResource({ uri }));
    await target.benchClient.powerCycle();
    await until(updates);
    await host.call("get_device_status");
    const before = updates();
    await target.benchClient.press("volume_up");
    await until(() => updates() > before);
    expect(updates()).toBeGreaterThan(before);
  });

  test("a message that is too long is refused without cutting off other calls", async () => {
    const tone = host.call("play_tone", { frequency_hz: 440, duration_ms: 200 });
    expect(await host.call("get_action", { action_id: "x".repeat(20_000) })).toMatchObject({
      status: "rejected",
    });
    expect(await tone).toMatchObject({ status: "confirmed" });
  });

  test("it starts while the device is away, sends nothing late, and announces the tools when it comes", async () => {
    const port = await freePort();
    const early = await connectHost({ http: `127.0.0.1:${port}` }, sdk);
    if (sdk === "2.x") await early.client.listen({ toolsListChanged: true });
    expect(await early.call("set_volume", { volume: 10 })).toMatchObject({
      status: "rejected",
      message: expect.stringContaining("Nothing listens"),
      error: { message: expect.stringContaining("Nothing listens") },
    });
    expect((await early.client.listTools()).tools).toMatchObject([
      { name: "get_device_status", annotations: { readOnlyHint: true } },
    ]);
    const late = await startTarget({ flags: ["--port", String(port)] });
    try {
      await until(() => early.heard.includes("notifications/tools/list_changed"));
      expect((await early.client.listTools()).tools.map(({ name }) => name)).toContain(
        "set_volume",
      );
      expect((await early.call("get_device_status")).volume.actual).toBe(50);
    } finally {
      await early.close();
      await late.stop();
    }
  });
});

test("a call to a device that does not come back is given up, and names the id to ask with", async () => {
  const device = await startTarget();
  const host = await connectHost(device, "1.x");
  const tone = host.call("play_tone", { ...LONG_TONE, request_id: "mine" });
  await until(host.playing);
  process.kill(device.pid, "SIGKILL");
  expect(await tone).toMatchObject({
    status: "timeout",
    message: expect.stringMatching(/outcome is unknown.*request_id "mine"/),
    error: { code: "connection_lost" },
  });
  await host.close();
});

test("a wrong token fails the start, with the reason", async () => {
  await expect(connectHost({ ...target, token: "wrong" }, "1.x")).rejects.toThrow(
    "refused the token",
  );
});

test("damaged lines get errors, a batch passes, and the end of input ends the process", async () => {
  const { child, output, ended } = start(["bridge", target.http, "--token", token]);
  const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
  const hello = {
    protocolVersion: "2025-03-26",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const frames = [
    request(7, "ping", []),
    request(0, "initialize", hello),
    [request("a", "ping"), request("b", "ping")],
  ];
  child.stdin.write(
    [
      "{oops",
      "x".repeat(9_000_000),
      "null",
      "",
      ...frames.map((frame) => JSON.stringify(frame)),
      "",
    ].join("\r\n"),
  );
  await until(() => output.stdout.includes('"b"'));
  child.stdin.end();
  const { code, stdout, stderr } = await ended;
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { error: { code: -32700 } },
    { error: { code: -32700 } },
    { error: { code: -32600 } },
    { id: 7, error: { code: -32600 } },
    { id: 0, result: { protocolVersion: "2025-03-26" } },
    [{ id: "a" }, { id: "b" }],
  ]);
  expect(stdout).not.toContain('"id":null');
  expect(stderr).not.toContain(token);
  expect(code).toBe(0);
});

test("the settings for Claude Desktop start a bridge that works, with no PATH", async () => {
  const { stdout } = await run(["config", "claude-desktop", target.http, "--token", token]);
  const { command, args, env } = JSON.parse(stdout).mcpServers.readback;
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command, args, env: { ...env, PATH: "" }, stderr: "ignore" }),
  );
  const result = await client.callTool({ name: "set_volume", arguments: { volume: 70 } });
  await client.close();
  expect(result.structuredContent).toMatchObject({ status: "confirmed", actual: 70 });
});
