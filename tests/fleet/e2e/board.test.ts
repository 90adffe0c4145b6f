/** The topics of docs/reference/mqtt.md, as a client that is no hub uses them. */
import { MAX_PEERS } from "../../../mcp/mqtt/limits.js";
import { until } from "../../cli/command.js";
import { describeWith } from "../../support/needs.js";
import { startTarget } from "../../support/target.js";
import { keeper, setBroker, startBroker, watch } from "../rig.js";

describeWith("mosquitto")("a board on a broker", () => {
  const keep = keeper();
  let broker, seen, board, link;
  let lastMs = 0;

  const replies = (client) =>
    seen.messages
      .filter(({ topic }) => topic === `readback/shed/reply/test/${client}`)
      .map(({ text }) => JSON.parse(text));
  async function ask(client, levels, text) {
    const count = replies(client).length;
    await seen.publish(`readback/shed/request/test/${client}/${levels}`, text);
    return until(() => replies(client)[count]);
  }
  async function stamp(offsetMs = 0) {
    const { params } = await ask("clock", "-/0", "");
    link = params.link;
    lastMs = Math.max(params.now_ms, lastMs + 0.01);
    return `${link}/${(lastMs + offsetMs).toFixed(2)}`;
  }
  const call = (name, args) =>
    JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: args },
    });
  const LAMP = call("set_relay", { name: "lamp", on: true });
  const lamp = async () => (await board.benchClient.state()).relays.lamp;

  beforeAll(async () => {
    broker = await keep(startBroker());
    seen = await keep(watch(broker));
    await seen.publish("readback/shed/tools/set_light", "{}", { retain: true });
    board = await keep(startTarget());
    await setBroker(board, { url: broker.url, name: "shed", user: "shed", password: "hunter2" });
    await seen.until("readback/shed/status", "online");
  });
  afterAll(keep.stopAll);

  test("retains its tools and state, and removes a tool that it no longer has", async () => {
    const late = await keep(watch(broker));
    await late.until("readback/shed/status", "online");
    const read = async (leaf) =>
      JSON.parse(await until(() => late.latest.get(`readback/shed/${leaf}`)));
    const about = await read("about");
    expect(about).toMatchObject({ format: 1, name: "shed", board: "virtual" });
    for (const name of about.tools) expect(await read(`tools/${name}`)).toMatchObject({ name });
    expect(late.latest.has("readback/shed/tools/set_light")).toBe(false);
    await board.benchClient.press("volume_up");
    await until(async () => (await read("state")).volume.actual > 50);
    expect(JSON.stringify(late.messages) + board.log()).not.toContain("hunter2");
  });

  test("runs no request that is old, from the future or for another connection", async () => {
    for (const levels of [await stamp(-3100), await stamp(5000), `0123/${lastMs}`, `${link}/x`])
      expect(await ask("late", levels, LAMP)).toMatchObject({ params: { reason: "stale", link } });
    expect(await lamp()).toMatchObject({ closes: 0 });
  });

  test("outlives messages that are huge, empty, no JSON, or have an endless topic", async () => {
    expect(await ask("odd", await stamp(), LAMP.padEnd(300_000))).toMatchObject({
      params: { reason: "too_large" },
    });
    for (const text of ["", "{", "[".repeat(5000), Buffer.of(0xff, 0xfe)])
      expect(await ask("odd", await stamp(), text)).toHaveProperty("error.code");
    await seen.publish(`readback/shed/request/${"a".repeat(60_000)}`, LAMP);
    await seen.publish("readback/shed/set/relay/lamp", "ON".repeat(5000));
    expect(await lamp()).toMatchObject({ closes: 0 });
    const longest = call("set_volume", { volume: 20 }).padEnd(16 * 1024);
    expect(await ask("odd", await stamp(), longest)).toMatchObject({
      result: { structuredContent: { status: "confirmed", actual: 20 } },
    });
  });

  test("does not run a copy even if it has forgotten the client", async () => {
    const levels = await stamp();
    await ask("first", levels, LAMP);
    const off = call("set_relay", { name: "lamp", on: false });
    for (let count = 0; count < MAX_PEERS; count++) await ask(`other${count}`, await stamp(), off);
    expect(await ask("first", levels, LAMP)).toMatchObject({ params: { reason: "stale" } });
    expect(await lamp()).toMatchObject({ closes: 1, energized: false });
  });

  test("takes a stop while every place for a client is busy", async () => {
    await ask("first", await stamp(), LAMP);
    const tone = call("play_tone", { frequency_hz: 440, duration_ms: 9000, wait: false });
    const { action_id } = (await ask("first", await stamp(), tone)).result.structuredContent;
    for (let count = 0; count < MAX_PEERS; count++) {
      const topic = `readback/shed/request/test/busy${count}/${await stamp()}`;
      await seen.publish(topic, call("get_action", { action_id }));
    }
    expect(await ask("last", await stamp(), LAMP)).toMatchObject({ params: { reason: "busy" } });
    await seen.publish(`readback/shed/request/test/last/${await stamp()}`, call("stop_all", {}));
    await until(async () => !(await lamp()).energized && !(await board.benchClient.isSounding()));
    expect(await until(() => replies("busy0")[0])).toHaveProperty(
      "result.structuredContent.status",
      "cancelled",
    );
  });

  test("refuses bad settings, and leaves the broker when told to", async () => {
    await expect(setBroker(board, { url: "http://x:1" })).rejects.toThrow("url must be");
    await expect(setBroker(board, { url: broker.url, name: "a/#" })).rejects.toThrow("a name is");
    await expect(setBroker(board, { url: broker.url, user: [] })).rejects.toThrow("must be text");
    const route = new URL("/admin/fleet/broker", board.http);
    await fetch(route, { method: "DELETE" });
    await seen.until("readback/shed/status", "offline");
    await board.benchClient.powerCycle();
    expect(await (await fetch(route)).json()).toEqual({ broker: null });
  });
});
