import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { run, until } from "../cli/command.js";
import { connectClient } from "../support/clients.js";
import { describeWith } from "../support/needs.js";
import { READBACK, startTarget } from "../support/target.js";
import { keeper, startBroker, startHub, untilOnline, watch } from "./rig.js";

const keep = keeper();
afterEach(keep.stopAll);

const connect = (target) => keep(connectClient(target, { sdk: "2.x", over: "http" }));

test("a hub takes boards by URL, with no broker", async () => {
  const [shed, barn] = await Promise.all([
    keep(startTarget({ token: "owner-token", flags: ["--name", "shed"] })),
    keep(startTarget({ board: "virtual-house" })),
  ]);
  const hub = await keep(
    startHub(["--device", `${shed.http}?token=owner-token`, `barn=${barn.http}`]),
  );
  const host = await connect(hub);
  expect((await host.call("list_devices")).devices).toMatchObject([
    { name: "barn", online: true, parts: expect.arrayContaining(["garage"]) },
    { name: "shed", online: true },
  ]);

  const added = await run([
    "token",
    "add",
    `${shed.http}?token=owner-token`,
    "bob",
    "--role",
    "control",
  ]);
  const bob = await until(() => connect({ ...hub, token: added.stdout.trim() }).catch(() => {}));
  await bob.call("set_relay", { device: "shed", name: "lamp", on: true });
  expect((await shed.benchClient.state()).relays.lamp.energized).toBe(true);
  const { entries } = await host.call("get_history", { device: "shed", name: "lamp" });
  expect(entries).toMatchObject([{ caller: "bob" }]);
  expect((await bob.call("list_devices")).devices).toHaveLength(1);

  const pulse = host.call("set_relay", { device: "barn", name: "gate", on: true });
  await until(async () => (await barn.benchClient.state()).relays.gate.closes);
  await barn.benchClient.powerCycle();
  expect(await pulse).toMatchObject({ status: "timeout", error: { code: "interrupted" } });
  expect((await barn.benchClient.state()).relays.gate.closes).toBe(1);
});

test.each([
  [["hub"], "--mqtt"],
  [["hub", "--mqtt", "http://user:hunter2@host"], "not a broker's address"],
  [["hub", "--mqtt", "127.0.0.1:1", "--host", "0.0.0.0"], "--token"],
  [["sim", "--name", "a/b"], "A name is"],
])("readback %j is bad usage", async (args, words) => {
  const { code, stderr } = await run(args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  expect(stderr).not.toContain("hunter2");
});

describeWith("mosquitto")("with a broker", () => {
  test("over stdio, a host is told of a board that comes later", async () => {
    const broker = await keep(startBroker());
    const client = new Client({ name: "test", version: "1" });
    const [command, script] = READBACK;
    const args = [script, "hub", "--stdio", "--mqtt", broker.url, "--caller", "carol"];
    await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
    await keep({ close: () => client.close() });
    expect((await client.listTools()).tools).toMatchObject([{ name: "list_devices" }]);
    const told = new Promise((resolve) =>
      client.setNotificationHandler("notifications/tools/list_changed", resolve),
    );
    const shed = await keep(startTarget({ flags: ["--name", "shed", "--mqtt", broker.url] }));
    await told;
    const call = async (name, more) =>
      (await client.callTool({ name, arguments: { device: "shed", ...more } })).structuredContent;
    await call("set_relay", { name: "lamp", on: true });
    expect((await shed.benchClient.state()).relays.lamp.energized).toBe(true);
    expect((await call("get_history", { name: "lamp" })).entries[0].caller).toBe("carol@mqtt");
  });

  test("a board that is only said to be online, or says nonsense, is offline and spoils nothing", async () => {
    const broker = await keep(startBroker());
    const seen = await keep(watch(broker));
    await keep(startTarget({ flags: ["--name", "shed", "--mqtt", broker.url] }));
    await seen.until("readback/shed/status", "online");
    const about = JSON.parse(seen.latest.get("readback/shed/about"));
    const retain = (leaf, text) => seen.publish(`readback/ghost/${leaf}`, text, { retain: true });
    await retain("about", JSON.stringify({ ...about, tools: ["set_relay"] }));
    await retain("tools/set_relay", '{"name":"set_relay","inputSchema":7}');
    await retain("status", "online");
    const host = await connect(await keep(startHub(["--mqtt", broker.url])));
    await untilOnline(host, "shed");
    expect((await host.call("list_devices")).devices[0]).toMatchObject({
      name: "ghost",
      online: false,
    });
    expect((await host.client.listTools()).tools).toHaveLength(about.tools.length + 1);
    await retain("status", "");
    await until(async () => (await host.call("list_devices")).devices.length === 1);
  });
});
