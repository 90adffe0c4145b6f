import { until } from "../../cli/command.js";
import { connectClient } from "../../support/clients.js";
import { describeWith } from "../../support/needs.js";
import { startTarget } from "../../support/target.js";
import { keeper, setBroker, startBroker, watch } from "../rig.js";

/** The keys that the schemas of Home Assistant's MQTT integration take. It drops others unseen. */
const COMMON = "~ name unique_id availability_topic device origin";
const KEYS = {
  switch: "state_topic command_topic optimistic",
  button: "command_topic",
  cover: "state_topic command_topic optimistic payload_open payload_close payload_stop",
  light:
    "state_topic command_topic optimistic on_command_type brightness_scale " +
    "brightness_command_topic brightness_state_topic",
  binary_sensor: "state_topic",
  sensor: "state_topic unit_of_measurement device_class state_class suggested_display_precision",
  number: "state_topic command_topic min max step",
};

describeWith("mosquitto")("Home Assistant", () => {
  const keep = keeper();
  let seen, house, bench;

  const entities = () =>
    Object.fromEntries(
      [...seen.latest].flatMap(([topic, text]) => {
        const [, component] = /^homeassistant\/(\w+)\/house\/[\w-]+\/config$/.exec(topic) ?? [];
        return component ? [[`${component}.${JSON.parse(text).name}`, JSON.parse(text)]] : [];
      }),
    );
  const topicOf = (id, key) => entities()[id][key].replace("~", entities()[id]["~"]);
  const send = (id, payload, key = "command_topic") => seen.publish(topicOf(id, key), payload);
  const shows = (id, state, key = "state_topic") => seen.until(topicOf(id, key), state);

  beforeAll(async () => {
    const broker = await keep(startBroker());
    seen = await keep(watch(broker));
    for (const id of ["relay_gone", "another_makers"])
      await seen.publish(`homeassistant/switch/house/${id}/config`, `{"name":"${id}"}`, {
        retain: true,
      });
    house = await keep(startTarget({ board: "virtual-house" }));
    bench = house.benchClient;
    await setBroker(house, { url: broker.url, name: "house" });
    await seen.until("readback/house/status", "online");
  });
  afterAll(keep.stopAll);

  test("finds each part, and only those with no sensor are assumed", () => {
    const { "switch.another_makers": other, ...own } = entities();
    expect(other).toBeDefined();
    expect(Object.keys(own).sort().join(", ")).toBe(
      "binary_sensor.door open, binary_sensor.door shut, binary_sensor.doorbell, button.gate, " +
        "button.stop all, cover.blind, cover.garage, light.grow, light.porch, number.volume, " +
        "sensor.air humidity, sensor.air temperature, sensor.flow rate, sensor.flow total, " +
        "sensor.shelf illuminance, sensor.soil, switch.fan, switch.muted, switch.pump",
    );
    expect(Object.keys(own).filter((id) => own[id].optimistic)).toEqual([
      "switch.fan",
      "cover.blind",
      "light.porch",
    ]);
    expect(new Set(Object.values(own).map(({ unique_id }) => unique_id)).size).toBe(19);
    for (const [id, config] of Object.entries(own)) {
      const allowed = `${COMMON} ${KEYS[id.split(".")[0]]}`.split(" ");
      expect(allowed).toEqual(expect.arrayContaining(Object.keys(config)));
      expect(seen.latest.get(topicOf(id, "availability_topic"))).toBe("online");
      expect(!config.state_topic || seen.latest.has(topicOf(id, "state_topic"))).toBe(true);
    }
    expect(own["sensor.air temperature"]).toMatchObject({
      device_class: "temperature",
      unit_of_measurement: "°C",
    });
  });

  test("its commands move the hardware, and the journal names it", async () => {
    await send("cover.garage", entities()["cover.garage"].payload_open);
    await send("switch.fan", "ON");
    await send("light.porch", "40", "brightness_command_topic");
    await send("number.volume", "20");
    await send("button.gate", "PRESS");
    await shows("switch.fan", "ON");
    await shows("light.porch", "40", "brightness_state_topic");
    await shows("number.volume", "20");
    await shows("cover.garage", "open");
    const state = await bench.state();
    expect(state).toMatchObject({
      relays: { fan: { energized: true }, gate: { closes: 1 } },
      speaker: { gain_db: -40 },
    });
    expect(state.lights.porch.duty).toBeGreaterThan(0);
    expect(state.covers.garage.percent_open).toBeGreaterThan(0);
    await send("button.stop all", "PRESS");
    await shows("light.porch", "OFF");
    await shows("switch.fan", "OFF");
    const { entries } = await (
      await keep(connectClient(house))
    ).call("get_history", { name: "fan" });
    expect(entries.at(-1)).toMatchObject({ tool: "set_relay", caller: "home-assistant@mqtt" });
  });

  test("states are what was observed, not what was asked", async () => {
    await bench.startFault("i2c_lost_write");
    const count = seen.messages.length;
    await send("number.volume", "90");
    const said = () =>
      seen.messages
        .slice(count)
        .flatMap(({ topic, text }) =>
          topic === topicOf("number.volume", "state_topic") ? text : [],
        );
    await until(() => said().length > 0);
    await bench.endFault("i2c_lost_write");
    expect(said()).not.toContain("90");

    await bench.setReading("doorbell", true);
    await shows("binary_sensor.doorbell", "ON");
    await bench.setReading("air.temperature", 30);
    await shows("sensor.air temperature", "30");
    await bench.startFault("sensor_dead");
    await shows("sensor.air temperature", "None");
  });
});
