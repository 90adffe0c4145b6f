/** Each test waits out real deadlines, so they run side by side, each with a broker of its own. */
import { setTimeout as sleep } from "node:timers/promises";
import { FRESH_FOR_MS } from "../../../mcp/mqtt/topics.js";
import { until } from "../../cli/command.js";
import { connectClient } from "../../support/clients.js";
import { describeWith } from "../../support/needs.js";
import { startTarget } from "../../support/target.js";
import { keeper, setBroker, startBroker, startHub, startLine, untilOnline, watch } from "../rig.js";

const keep = keeper();
afterAll(keep.stopAll);

const GATE = { device: "house", name: "gate", on: true };

async function startFleet() {
  const broker = await keep(startBroker());
  const line = await keep(startLine(broker));
  const [house, hub] = await Promise.all([
    keep(startTarget({ board: "virtual-house" })),
    keep(startHub(["--mqtt", broker.url])),
  ]);
  await setBroker(house, { url: line.url, name: "house" });
  const host = await keep(connectClient(hub, { sdk: "2.x", over: "http" }));
  await untilOnline(host, "house");
  const closes = async (name) => (await house.benchClient.state()).relays[name].closes;
  const refusals = async () =>
    (await host.call("get_history", { device: "house" })).entries.filter(
      ({ type }) => type === "stale_command",
    );
  return { broker, line, house, host, closes, refusals };
}

describeWith("mosquitto")("when messages are lost, late or repeated", () => {
  test.concurrent("the broker dies during an action: unknown, then the real outcome", async () => {
    const { broker, house, host, closes } = await startFleet();
    const args = { device: "house", name: "garage", to: "open" };
    const answer = host.call("set_cover", args);
    await until(() => closes("opener"));
    await broker.kill();
    const unknown = await answer;
    expect(unknown).toMatchObject({
      status: "timeout",
      actual: null,
      error: { code: "answer_lost" },
    });
    expect(await host.call("list_devices")).toMatchObject({
      devices: [{ name: "house", online: false }],
      warnings: [expect.stringContaining("not connected")],
    });
    expect(await host.call("set_relay", GATE)).toMatchObject({ error: { code: "offline" } });

    await broker.start();
    await untilOnline(host, "house");
    expect(await host.call("set_cover", { ...args, request_id: unknown.request_id })).toMatchObject(
      {
        status: "confirmed",
        actual: "open",
        replayed: true,
      },
    );
    expect((await house.benchClient.state()).covers.garage.percent_open).toBe(100);
    expect([await closes("opener"), await closes("gate")]).toEqual([1, 0]);
  });

  test.concurrent("a board is cut off: the command that reaches it late does not act", async () => {
    const { line, host, closes } = await startFleet();
    line.hold();
    expect(await host.call("set_relay", GATE)).toMatchObject({ error: { code: "answer_lost" } });
    await untilOnline(host, "house", false);
    line.release();
    await until(async () => (await host.call("get_device_status", { device: "house" })).relays);
    expect(await closes("gate")).toBe(0);
  });

  test.concurrent(
    "an answer or a connection is lost: the caller still gets the outcome",
    async () => {
      const { line, host, closes } = await startFleet();
      let droppedCount = 0;
      line.drops = (bytes) => bytes.includes('"result"') && droppedCount++ === 0;
      const pulse = await host.call("set_relay", GATE);
      expect([pulse.status, pulse.replayed, droppedCount]).toEqual(["unverified", undefined, 2]);
      expect(pulse.message).not.toContain("touched nothing");

      const moving = host.call("set_cover", { device: "house", name: "garage", to: "open" });
      await until(() => closes("opener"));
      line.cut();
      expect(await moving).toMatchObject({ status: "confirmed", actual: "open" });
      expect([await closes("gate"), await closes("opener")]).toEqual([1, 1]);
    },
  );

  test.concurrent(
    "copies of a command do nothing: at once, retained, or after a restart",
    async () => {
      const { broker, house, host, closes, refusals } = await startFleet();
      const seen = await keep(watch(broker));
      await host.call("set_relay", { device: "house", name: "fan", on: true });
      await host.call("set_relay", { device: "house", name: "fan", on: false });
      const { topic, text } = seen.messages.find((message) => message.text.includes('"on":true'));
      // With no request_id, so that only the topic can give it away.
      const copy = text.replace(/,"request_id":"[^"]*"/, "");
      expect(copy).not.toBe(text);
      await seen.publish(topic, copy);
      await seen.publish(topic, copy, { retain: true });
      await seen.publish("readback/house/set/relay/fan", "OFF", { retain: true });
      await house.benchClient.powerCycle();
      await until(async () => (await refusals().catch(() => [])).length === 2);
      await seen.publish(topic, copy);
      await until(async () => (await refusals()).length === 3);
      expect((await refusals()).map(({ retained }) => retained)).toEqual([false, true, true]);
      expect(await closes("fan")).toBe(1);
    },
  );

  test.concurrent(
    "a command of Home Assistant that a frozen broker has kept does not act",
    async () => {
      const { broker, host, closes, refusals } = await startFleet();
      const seen = await keep(watch(broker));
      broker.signal("SIGSTOP");
      const published = seen.publish("readback/house/set/pulse/gate", "PRESS");
      await sleep(FRESH_FOR_MS + 1500);
      broker.signal("SIGCONT");
      await published;
      await untilOnline(host, "house");
      await until(async () => (await refusals()).length === 1);
      expect(await closes("gate")).toBe(0);
    },
  );
});
