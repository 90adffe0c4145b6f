/** What the chart makes of real actions, on the virtual clock, where the times are exact. */
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { momentOf, quantityOf } from "../../hosts/workbench/page/quantity.js";
import { windowOf } from "../../hosts/workbench/page/story.js";
import { spanOf } from "../../hosts/workbench/probes.js";

let device;
beforeEach(async () => void (device = await startVirtualDevice()));
afterEach(() => device.close());

async function chart(tool, args) {
  let action;
  device.firmware.actions.ended.add(({ calledAtMs, outcome: { envelope } }) => {
    action ??= { tool, called_at_ms: calledAtMs, envelope };
  });
  await device.call(tool, args);
  await device.clock.advance(500);
  const [fromMs, toMs] = windowOf(action).map((ms) => ms + action.called_at_ms);
  const quantity = quantityOf(action, spanOf(device.board, fromMs, toMs, 100));
  return { calledAtMs: action.called_at_ms, quantity, moment: momentOf(action, quantity) };
}

test("a volume change comes true when its ramp ends", async () => {
  const { moment } = await chart("set_volume", { volume: 80 });
  expect(moment.trueMs - moment.writtenMs).toBeCloseTo((30 * 4) / 48, 1);
});

test("a relay's change comes true with its last bounce", async () => {
  const { calledAtMs, quantity, moment } = await chart("set_relay", {
    name: "motor_down",
    on: true,
  });
  expect(quantity.name).toBe("motor_down");
  expect(calledAtMs + moment.trueMs).toBeCloseTo(device.board.relays.motor_down.changedAtMs);
});

test("a horn that moved and jammed short of its target is not drawn as having come true", async () => {
  device.board.after(100, () => device.board.faults.start("servo_jam"));
  const { quantity, moment } = await chart("set_servo", { name: "arm", angle: 180 });
  expect(quantity.points.at(-1)[1]).toBeGreaterThan(100);
  expect(moment).toBeUndefined();
});

test("nor is one that jammed where no sensor could tell", async () => {
  device.board.after(100, () => device.board.faults.start("servo_jam"));
  const { quantity, moment } = await chart("set_servo", { name: "flag", angle: 180 });
  expect(quantity.points.at(-1)[1]).toBeGreaterThan(100);
  expect(moment).toBeUndefined();
});

test.each([440, 880, 8000])(
  "with no codec, a step of 1 under %i Hz comes true once the ring's old sound has left",
  async (frequency_hz) => {
    await device.close();
    device = await startVirtualDevice({ board: "virtual-amp", dma: "480x6" });
    await device.call("play_tone", { frequency_hz, duration_ms: 5000, until: "started" });
    await device.clock.advance(200);
    const { quantity, moment } = await chart("set_volume", { volume: 51 });
    expect(quantity.points.at(-1)[1] - quantity.points[0][1]).toBeCloseTo(0.5, 1);
    expect(moment).toEqual({ trueMs: expect.any(Number) });
    expect(moment.trueMs).toBeGreaterThan(50);
    expect(moment.trueMs).toBeLessThan(70);
  },
);

test("no tone reads flat in a span that is too long to look at every sample of", async () => {
  for (const frequency_hz of [50, 1000, 4000, 5333, 8000, 9600, 12_000, 16_000, 20_000]) {
    await device.call("play_tone", { frequency_hz, duration_ms: 5000, until: "started" });
    await device.clock.advance(200);
    const { nowMs } = device.board;
    const { low, high } = spanOf(device.board, nowMs - 8000, nowMs, 400);
    const peak = Math.max(...device.board.speaker.recording().slice(-4000));
    for (let column = 395; column < 400; column++)
      expect(high[column] - low[column]).toBeGreaterThan(1.8 * peak);
  }
});
