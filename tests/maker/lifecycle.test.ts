import { startVirtualDevice } from "../../hosts/node/testing.js";
import { dials } from "../core/maker.js";

const BARE = { name: "bare" };
const toolNames = async (device) =>
  (await device.clock.until(device.client.request("tools/list"))).tools.map(({ name }) => name);

/** An active-low valve that is opened at once, and a fan. */
function running({ io: { Digital, PWM } }) {
  const valve = new Digital({ pin: 5, mode: Digital.Output, initialValue: 1 });
  const fan = new PWM({ pin: 7, hz: 50 });
  valve.write(0);
  fan.write(1000);
  return valve;
}

async function expectSafe({ board, clock }) {
  await clock.advance(25);
  board.pins.clearLogs();
  await clock.advance(100);
  expect([board.pins.level(5), board.pins.pulses(7)]).toEqual([1, []]);
}

test("an extension's outputs are made safe at shut-down, and it cannot drive them again", async () => {
  let valve;
  const device = await startVirtualDevice({
    board: BARE,
    extensions: [(given) => void (valve = running(given))],
  });
  expect(device.board.pins.level(5)).toBe(0);
  await device.clock.until(device.firmware.shutDown());
  expect(() => valve.write(0)).toThrow("shutting down");
  await expectSafe(device);
});

test("stop_all makes them safe too, and reads them back", async () => {
  const device = await startVirtualDevice({
    board: BARE,
    extensions: [(given) => void running(given)],
  });
  device.board.faults.start("pad_stuck");
  expect(await device.call("stop_all")).toMatchObject({
    status: "failed",
    error: { code: "pad_mismatch" },
  });
  device.board.faults.end("pad_stuck");
  expect(await device.call("stop_all")).toMatchObject({ status: "confirmed" });
  await expectSafe(device);
});

test.each([
  ["throws", () => Promise.reject(new Error("no sensor")), "no sensor"],
  ["never finishes", () => new Promise(() => {}), "within 5 s"],
])("one that %s loses all that it added, and the next one starts", async (_title, end, cause) => {
  let late;
  const broken = (given) => {
    running(given);
    dials({ tool: { name: "broken" } }).extension(given);
    given.status.add("valve", () => "open");
    given.status.warn(() => "stale");
    late = () => dials({ tool: { name: "late" } }).extension(given);
    return end();
  };
  const device = await startVirtualDevice({ board: BARE, extensions: [broken, dials().extension] });
  expect(late).toThrow("could not start");
  expect(await toolNames(device)).toEqual([
    "turn",
    "cancel_action",
    "get_action",
    "get_device_status",
    "get_history",
  ]);
  const status = await device.call("get_device_status");
  expect([status.valve, status.warnings]).toEqual([undefined, [expect.stringContaining(cause)]]);
  await expectSafe(device);
});

test("a power pin that cannot be opened is a warning", async () => {
  const wire = (board) => new board.io.Digital({ pin: 3, mode: board.io.Digital.Input });
  const device = await startVirtualDevice({ board: { ...BARE, power_pins: [3, 4] }, wire });
  expect((await device.call("get_device_status")).warnings).toEqual([
    expect.stringMatching(/Power pin 3 .* in use/),
  ]);
  expect(device.board.pins.level(4)).toBe(1);
});
