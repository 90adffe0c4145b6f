import { loadProfile } from "../../hosts/node/load-profile.js";
import { rejected } from "../house/rig.js";
import { useYards, yard } from "../journal/rig.js";

const start = useYards();
const HOUR_MS = 3_600_000;
const timed = (daily_on_ms) => yard({ lamp: { daily_on_ms } });
const metered = yard({ pump: { daily_amount: 1 } });

test("runs are taken from daily_on_ms, answers say what is left, and one that does not fit is rejected", async () => {
  const { relay, clock, onMs, status } = await start(timed(10_000));
  await relay("lamp", true, { for_ms: 6000 });
  await clock.advance(7000);
  expect(await relay("lamp", false)).toMatchObject({
    daily_left_ms: 4000,
    message: expect.stringContaining("4000 ms left"),
  });
  expect(await relay("lamp", true, { for_ms: 4001 })).toMatchObject({
    ...rejected("budget"),
    daily_left_ms: 4000,
  });
  expect((await relay("lamp", true)).off_in_ms).toBeCloseTo(4000, -2);
  await clock.advance(HOUR_MS);
  expect(onMs("lamp")).toBeCloseTo(10_000);
  expect((await status()).relays.lamp.daily_left_ms).toBe(0);
  expect(await relay("lamp", true)).toMatchObject(rejected("budget"));
  expect((await relay("lamp", false)).status).toBe("unverified");
});

test("repeating an on does not stretch the budget", async () => {
  const { relay, clock, onMs } = await start(timed(3000));
  for (let count = 0; count < 10; count++) {
    await relay("lamp", true);
    await clock.advance(700);
  }
  expect(onMs("lamp")).toBeCloseTo(3000);
});

test("a run comes free 24 hours after it began, through restarts and whatever the time of day does", async () => {
  let offsetMs = 0;
  const { relay, clock, device } = await start(timed(5000), { timeOfDayMs: () => 2e12 + offsetMs });
  await relay("lamp", true);
  for (let hour = 0; hour < 23; hour++) {
    offsetMs += 48 * HOUR_MS;
    await clock.advance(HOUR_MS + 1000);
    await device.powerCycle();
    expect(await relay("lamp", true)).toMatchObject(rejected("budget"));
  }
  await clock.advance(HOUR_MS);
  expect(await relay("lamp", true, { for_ms: 5000 })).toMatchObject({ status: "unverified" });
});

test("what a run did not use is still there after a power cut", async () => {
  const { relay, clock, device, status } = await start(timed(3000));
  await relay("lamp", true);
  await clock.advance(970);
  await relay("lamp", false);
  await clock.advance(1);
  await device.powerCycle();
  expect((await status()).relays.lamp.daily_left_ms).toBeCloseTo(2000, -1);
});

test("power cuts during runs never let the budget be passed, and each costs only seconds", async () => {
  const { relay, clock, device, onMs } = await start(timed(600_000));
  let cuts = 0;
  for (; (await relay("lamp", true)).status !== "rejected"; cuts++) {
    await clock.advance(47_000);
    await device.powerCycle();
  }
  expect(onMs("lamp")).toBeLessThanOrEqual(600_000);
  expect(onMs("lamp")).toBeGreaterThan(600_000 - cuts * 11_000);
});

test("a run whose time can no longer be recorded is ended", async () => {
  const { relay, clock, board, onMs, status } = await start(timed(600_000));
  await relay("lamp", true);
  board.faults.start("storage_fail");
  await clock.advance(60_000);
  expect(onMs("lamp")).toBeLessThanOrEqual(11_000);
  expect((await status()).relays.lamp.switch_off.reason).toContain("could not be recorded");
});

test("a budget outlasts more unsafe actions than the ledger holds", async () => {
  const profile = yard({ lamp: { daily_on_ms: 100 }, strike: { pulse_ms: 1, operate_ms: 1 } });
  const { relay, clock, board, device } = await start(profile);
  await relay("lamp", true);
  while (board.journalFlash.erases[85] < 2) {
    await relay("strike", true);
    await clock.advance(8);
  }
  await device.powerCycle();
  expect(await relay("lamp", true)).toMatchObject(rejected("budget"));
});

test("doses are taken from daily_amount, through a restart, to the last of it", async () => {
  const { relay, clock, device } = await start(metered);
  const { delivered, daily_left_amount } = await relay("pump", true, { amount: 0.6 });
  expect(daily_left_amount).toBeCloseTo(1 - delivered, 2);
  await clock.advance(6000);
  await device.powerCycle();
  expect(await relay("pump", true, { amount: 0.6 })).toMatchObject({
    ...rejected("budget"),
    message: expect.stringContaining(" l left"),
  });
  expect(await relay("pump", true, { amount: daily_left_amount - 0.002 })).toMatchObject({
    status: "confirmed",
    daily_left_amount: expect.closeTo(0, 2),
  });
});

test("an on with no amount ends when the meter has counted what was left", async () => {
  const { relay, clock, board, reading, status } = await start(metered);
  await relay("pump", true);
  await clock.advance(60_000);
  expect(board.relays.pump.energized).toBe(false);
  expect((await reading("flow.total")).value).toBeCloseTo(1, 1);
  expect((await status()).relays.pump.switch_off.reason).toContain("daily_amount");
  expect(await relay("pump", true)).toMatchObject(rejected("budget"));
});

test("a dose that a power cut ends counts in full", async () => {
  const { relay, clock, device, status } = await start(metered);
  await relay("pump", true, { amount: 0.75, wait: false });
  await clock.advance(1000);
  await device.powerCycle();
  expect((await status()).relays.pump.daily_left_amount).toBe(0.25);
});

test("a cooldown outlasts a restart, and one that has ended does not come back", async () => {
  const { relay, clock, device, closes } = await start(yard({ strike: { cooldown_ms: 30_000 } }));
  const { action_id } = await relay("strike", true);
  await device.powerCycle();
  expect(await relay("strike", true)).toMatchObject({
    ...rejected("cooldown"),
    message: expect.stringContaining(action_id),
  });
  await clock.advance(30_100);
  await device.powerCycle();
  await relay("strike", true);
  expect(closes("strike")).toBe(2);
});

test.each([
  [{ lamp: { daily_amount: 1 } }, "relays.lamp.daily_amount: needs a meter"],
  [{ strike: { daily_on_ms: 100 } }, "relays.strike.daily_on_ms: is shorter than one pulse"],
  [
    { lamp: { daily_on_ms: 1000, safe_on: true } },
    "relays.lamp.daily_on_ms: is for a relay whose safe state is off",
  ],
  [
    { lamp: { require_press: { input: "flow" } } },
    'there is no input "flow"; the inputs are: bell, key',
  ],
])("the profile %j is refused", (relays, message) => {
  expect(() => loadProfile(yard(relays))).toThrow(message);
});
