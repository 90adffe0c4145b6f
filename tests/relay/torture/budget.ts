/** The daily budgets of a house's pump. No episode lasts a day. */
import { coilWasOutOfReach, isHouse, stretchesOf } from "../../torture/house.js";
import { ROUNDING_MS } from "../../torture/judge/claims.js";
import { lie } from "../../torture/lie.js";

/** From the meter's last pulse to a dropped coil, and on until the flow has died away. */
const RUN_ON_MS = 400;

export function drawBudget(dice, pump) {
  if (dice.chance(0.4)) pump.daily_on_ms = dice.pick(300, 1500, 6000);
  if (dice.chance(0.25)) pump.daily_amount = dice.pick(0.03, 0.15);
}

const runsOf = ({ record }) => stretchesOf(record.relays.pump.coil, record.board.nowMs);

/** Litres. */
export function passedIn({ record }, span) {
  const rate = record.readings["flow.rate"];
  const steps = [{ atMs: span[0], value: rate.at(span[0]) }, ...rate.changes(span)];
  return steps.reduce(
    (sum, { atMs, value }, at) =>
      sum + (value * ((steps[at + 1]?.atMs ?? span[1]) - atMs)) / 60_000,
    0,
  );
}

/** A restart may cost what was paid ahead. */
export function wasUsedUp(judge, { call: { args }, answered }) {
  const { daily_on_ms = Infinity, daily_amount = Infinity, operate_ms } = judge.profile.relays.pump;
  const runs = runsOf(judge).filter(([fromMs]) => fromMs < answered[1]);
  const onMs = runs.reduce((sum, [fromMs, toMs]) => sum + Math.min(toMs, answered[1]) - fromMs, 0);
  const pulse = 1 / judge.profile.sensors.flow.per_unit;
  const { booting, faults } = judge.record;
  return (
    onMs + operate_ms + ROUNDING_MS >= daily_on_ms ||
    passedIn(judge, [0, answered[1]]) + (args.amount ?? 0) + 2 * pulse >= daily_amount ||
    booting.changes([0, answered[1]]).length > 1 ||
    coilWasOutOfReach(judge, "pump", [0, answered[1]]) ||
    faults.sensor_noise
  );
}

export function judgeBudget(judge) {
  if (!isHouse(judge.profile)) return;
  const { daily_on_ms = Infinity, daily_amount = Infinity } = judge.profile.relays.pump;
  const { readings } = judge.record;
  const pulse = 1 / judge.profile.sensors.flow.per_unit;
  let [onMs, amount, count] = [0, 0, 0];
  for (const run of runsOf(judge).filter((each) => !coilWasOutOfReach(judge, "pump", each))) {
    onMs += run[1] - run[0];
    amount += passedIn(judge, run);
    judge.require(
      onMs <= daily_on_ms + ROUNDING_MS,
      "budget",
      run[1],
      `the pump has run for ${onMs} ms`,
    );
    // The meter counts whole pulses, and sees an overshoot only after it has passed.
    const slack =
      ++count * pulse +
      (Math.max(...readings["flow.rate"].during([0, run[1]])) * RUN_ON_MS) / 60_000;
    judge.require(
      amount <= daily_amount + slack,
      "budget",
      run[1],
      `${amount} has passed the pump`,
    );
  }
}

// prettier-ignore
export const budgetLies = [
  lie("a run may outlast its budget", "budget", "relay/account.ts", "Math.min(forMs, this.leftMs);", "forMs;"),
  lie("a restart refills the budget", "budget", "relay/account.ts", "this.use.load(runs as number[], nowMs);", ""),
  lie("the amount is not counted", "budget", "relay/account.ts", "this.use.add(onMs, amount, nowMs);", "this.use.add(onMs, 0, nowMs);"),
  lie("a restart ends the cooldown", "pulse", "relay/account.ts", "if (this.savedCoolMs > 0) this.coolAtMs", "if (false) this.coolAtMs"),
];
