import { run, until } from "../../cli/command.js";
import { connectClient } from "../../support/clients.js";
import { describeWith } from "../../support/needs.js";
import { startTarget } from "../../support/target.js";
import { keeper, setBroker, startBroker, startHub, untilOnline, watch } from "../rig.js";

describeWith("mosquitto")("two boards behind a hub", () => {
  const keep = keeper();
  let broker, house, shed, hub, host, seen;
  const connect = (target, sdk = "2.x") => keep(connectClient(target, { sdk, over: "http" }));
  const addToken = async (name, ...flags) =>
    JSON.parse((await run(["token", "add", house.http, name, "--json", ...flags])).stdout).token;

  beforeAll(async () => {
    broker = await keep(startBroker());
    seen = await keep(watch(broker));
    [house, shed] = await Promise.all(
      ["virtual-house", "virtual"].map((board) => keep(startTarget({ board }))),
    );
    await setBroker(house, { url: broker.url, name: "house" });
    await setBroker(shed, { url: broker.url, name: "shed" });
    hub = {
      ...(await keep(startHub(["--mqtt", broker.url, "--token", "s3cret"]))),
      token: "s3cret",
    };
    host = await connect(hub);
    await untilOnline(host, "house");
    await untilOnline(host, "shed");
  });
  afterAll(keep.stopAll);

  test("each tool is listed once, with device and what either board allows", async () => {
    const own = async (target) => (await (await connect(target)).client.listTools()).tools;
    const names = [...(await own(house)), ...(await own(shed))].map(({ name }) => name);
    const { tools } = await host.client.listTools();
    expect(new Set(tools.map(({ name }) => name))).toEqual(new Set(["list_devices", ...names]));
    expect(tools).toHaveLength(new Set(names).size + 1);
    for (const { inputSchema } of tools.slice(1)) expect(inputSchema.required[0]).toBe("device");
    const setRelay = tools.find(({ name }) => name === "set_relay");
    expect(setRelay.inputSchema.properties.name.enum).toEqual(
      expect.arrayContaining(["pump", "lamp"]),
    );
    expect(setRelay.description).toContain("differs between boards");
    expect(setRelay.description).not.toMatch(/pump|lamp/);
  });

  test("a board is found by its name, its description, a part or a part's description", async () => {
    const find = async (query) =>
      (await host.call("list_devices", { query })).devices.map(({ name }) => name);
    expect(await find(null)).toEqual(["house", "shed"]);
    expect(await find("SHED")).toEqual(["shed"]);
    expect(await find("garage door")).toEqual(["house"]);
    expect(await find("motor_up")).toEqual(["shed"]);
    expect(await find("waters beds")).toEqual(["house"]);
    expect(await find("submarine")).toEqual([]);
    const [{ tools }] = (await host.call("list_devices", { device: "shed" })).devices;
    expect(tools.find(({ name }) => name === "set_relay").description).toContain("lamp");
  });

  test.each(["1.x", "2.x"])("a call of the %s client moves that board alone", async (sdk) => {
    const { call } = await connect(hub, sdk);
    const volume = sdk === "1.x" ? 30 : 70;
    const before = (await house.benchClient.state()).speaker.gain_db;
    expect(await call("set_volume", { device: "shed", volume })).toMatchObject({
      status: "confirmed",
      actual: volume,
    });
    expect((await shed.benchClient.state()).speaker.gain_db).toBe((volume - 100) / 2);
    expect((await house.benchClient.state()).speaker.gain_db).toBe(before);
  });

  test("a fault is reported as the board reports it", async () => {
    await shed.benchClient.startFault("relay_stuck");
    const result = await host.call("set_relay", { device: "shed", name: "motor_up", on: true });
    await shed.benchClient.endFault("relay_stuck");
    expect(["failed", "timeout"]).toContain(result.status);
    expect(result).toMatchObject({ actual: false, action_id: expect.any(String) });
  });

  test("a call for no board, or for one without the tool, touches nothing", async () => {
    const args = { name: "porch", brightness: 50 };
    for (const device of [undefined, "attic", "shed"])
      expect(await host.call("set_light", { ...args, device })).toMatchObject({
        status: "rejected",
        error: { code: "bad_argument" },
      });
    await expect(host.call("levitate", { device: "house" })).rejects.toMatchObject({
      code: -32602,
    });
    expect((await house.benchClient.state()).lights.porch.duty).toBe(0);
  });

  test.each(["1.x", "2.x"])("progress and cancellation of the %s client pass", async (sdk) => {
    const { call } = await connect(hub, sdk);
    const controller = new AbortController();
    const tone = { device: "shed", frequency_hz: 440, duration_ms: 9000 };
    const options = { signal: controller.signal, onprogress: () => controller.abort() };
    await expect(call("play_tone", tone, options)).rejects.toThrow(/abort/i);
    const entry = await until(async () => {
      const [last] = (await host.call("get_history", { device: "shed", limit: 1 })).entries;
      return last.tool === "play_tone" && last;
    });
    expect(entry).toMatchObject({ status: "cancelled", caller: "owner@mqtt" });
    await host.call("stop_audio", { device: "shed" });
  });

  test("a long answer comes whole", async () => {
    const args = { device: "shed", name: "lamp", on: false };
    for (let count = 0; count < 20; count++) await host.call("set_relay", args);
    const direct = await (await connect(shed)).call("get_history", { limit: 20 });
    expect(await host.call("get_history", { device: "shed", limit: 20 })).toEqual(direct);
    await until(() => seen.messages.some(({ topic }) => /\/reply\/.*\/\d+\/1$/.test(topic)));
  });

  test("the hub makes a board's checks of access", async () => {
    const post = async (headers, path = "/mcp", body = "{}") =>
      (await fetch(new URL(path, hub.http), { method: "POST", headers, body })).status;
    const authorization = "Bearer s3cret";
    expect(await post({})).toBe(401);
    expect(await post({ authorization: "Bearer wrong" })).toBe(401);
    expect(await post({ authorization: "Bearer rbk_wrong" })).toBe(401);
    expect(await post({ authorization, origin: "http://example.com" })).toBe(403);
    expect(await post({}, "/.well-known/oauth-protected-resource")).toBe(404);
    expect(await post({ authorization }, "/mcp", " ".repeat(20_000))).toBe(413);
    expect(await post({}, "/mcp?token=s3cret", '{"jsonrpc":"2.0","id":0,"method":"ping"}')).toBe(
      200,
    );
  });

  test("a board's named token has its own rights there, and nothing elsewhere", async () => {
    const token = await addToken("alice", "--role", "control", "--only", "fan");
    const alice = await connect({ ...hub, token });
    expect((await alice.call("list_devices")).devices).toMatchObject([
      { name: "house", parts: ["fan"] },
    ]);
    expect(JSON.stringify(await alice.client.listTools())).not.toMatch(/pump|set_light/);
    const on = (device, name) => alice.call("set_relay", { device, name, on: true });
    expect(await on("house", "pump")).toMatchObject({ error: { code: "forbidden" } });
    expect(await on("shed", "lamp")).toMatchObject({ status: "rejected" });
    const { action_id } = await on("house", "fan");
    expect((await house.benchClient.state()).relays).toMatchObject({
      fan: { energized: true },
      pump: { closes: 0 },
    });
    const { entries } = await host.call("get_history", { device: "house", name: "fan" });
    expect(entries[0]).toMatchObject({ action_id, caller: "alice" });
    await run(["token", "revoke", house.http, "alice"]);
    await expect(on("house", "fan")).rejects.toThrow(/401|token|Unauthorized/);
    expect(JSON.stringify(seen.messages)).not.toMatch(new RegExp(`${token}|s3cret`));
  });

  test("a second hub knows the same boards, and a request_id acts once through both", async () => {
    const other = await connect(await keep(startHub(["--mqtt", broker.url, "--caller", "owner"])));
    expect((await other.client.listTools()).tools).toEqual((await host.client.listTools()).tools);
    const args = { device: "house", name: "gate", on: true, request_id: "twice" };
    const results = await Promise.all([host, other].map(({ call }) => call("set_relay", args)));
    expect(results[0].action_id).toBe(results[1].action_id);
    expect(results.filter(({ replayed }) => replayed)).toHaveLength(1);
    expect((await house.benchClient.state()).relays.gate.closes).toBe(1);
  });

  test("a board that loses its power is back by itself, on the broker that it had stored", async () => {
    const status = () => seen.messages.filter(({ topic }) => topic === "readback/shed/status");
    await shed.benchClient.powerCycle();
    await until(() => status().length === 3);
    expect(status().map(({ text }) => text)).toEqual(["online", "offline", "online"]);
    expect(await host.call("get_device_status", { device: "shed" })).toMatchObject({
      broker: { url: broker.url, name: "shed", connected: true },
      warnings: [],
    });
  });
});
