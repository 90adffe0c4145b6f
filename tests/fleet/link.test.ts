/** The link on a virtual clock, with a broker that is never there. */
import { BrokerCommands } from "../../hosts/provisioning/broker-commands.js";
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { VirtualClock } from "../../hosts/node/virtual-clock.js";
import { Settings } from "../../drivers/config/settings.js";

const BROKER = { url: "mqtts://broker.test:8883", user: "shed", password: "hunter2" };
const AUTHORITY = `-----BEGIN CERTIFICATE-----\n${"A".repeat(1900)}\n-----END CERTIFICATE-----\n`;

async function start() {
  const clock = new VirtualClock();
  const dials = [];
  const dial = (settings) => {
    dials.push({ settings, atMs: clock.nowMs() });
    throw new Error("no route");
  };
  const device = await startVirtualDevice({ clock, mqtt: { dial } });
  const set = (settings) =>
    device.firmware.fleet.set(Buffer.from(JSON.stringify(settings)), "test");
  const pass = (ms) => clock.advance(ms);
  return { device, dials, set, pass };
}

test("attempts grow further apart, up to 30 s, and the status says why they fail", async () => {
  const { device, dials, set, pass } = await start();
  set(BROKER);
  await pass(300_000);
  const gapsMs = dials.slice(1).map(({ atMs }, index) => atMs - dials[index].atMs);
  expect(gapsMs[0]).toBeLessThanOrEqual(250);
  expect(Math.max(...gapsMs)).toBeLessThanOrEqual(30_001);
  expect(Math.min(...gapsMs.slice(-5))).toBeGreaterThanOrEqual(15_000);
  const status = await device.call("get_device_status");
  expect(status).toMatchObject({
    broker: { name: "virtual", connected: false },
    warnings: [expect.stringContaining("no route")],
  });
  expect(JSON.stringify(status)).not.toContain(BROKER.password);
});

test("the settings and the largest certificate outlive a power cut, and not a reset", async () => {
  const { device, dials, set } = await start();
  set({ ...BROKER, authority: AUTHORITY });
  await device.powerCycle();
  expect(dials.at(-1).settings).toMatchObject({ ...BROKER, authority: AUTHORITY });
  new Settings(device.board.flash, device.clock).erase();
  await device.powerCycle();
  expect(await device.call("get_device_status")).not.toHaveProperty("broker");
  expect(["broker", "broker-ca"].map((key) => device.board.flash.read(key))).toEqual([
    undefined,
    undefined,
  ]);
});

test("settings that cannot be stored are refused, and damaged ones are a warning", async () => {
  const { device, set } = await start();
  device.board.faults.start("storage_fail");
  expect(() => set(BROKER)).toThrow("could not be stored");
  expect(device.firmware.fleet.state).toBeUndefined();
  device.board.faults.end("storage_fail");
  device.board.flash.write("broker", Buffer.from("00000000 damaged"));
  await device.powerCycle();
  expect((await device.call("get_device_status")).warnings).toEqual([
    expect.stringContaining("stored broker is unreadable"),
  ]);
});

test("over the cable, settings that are too long or cut short are not stored", async () => {
  const { device } = await start();
  const commands = new BrokerCommands();
  const step = (...strings) => commands.run(device.firmware.fleet, strings);
  step("first", JSON.stringify(BROKER).slice(0, 30));
  expect(() => step("store")).toThrow("a JSON object");
  expect(() => {
    for (let count = 0; count < 20; count++) step("more", " ".repeat(200));
  }).toThrow("bytes");
  expect(step("state")).toEqual([]);
});
