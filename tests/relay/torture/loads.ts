/** The relays of a house: a pump with a `confirm` and a meter, and a door strike that pulses. */
import {
  coilWasOutOfReach,
  drawRelay,
  isHouse,
  LOAD_FAULTS,
  stretchesOf,
} from "../../torture/house.js";
import { isStop, ROUNDING_MS } from "../../torture/judge/claims.js";
import { judgeFollowing, requireGuard } from "../../torture/judge/confirm.js";
import { requireOwners, spansOf, workSpan } from "../../torture/judge/spans.js";
import { lie } from "../../torture/lie.js";
import { budgetLies, drawBudget, judgeBudget, passedIn, wasUsedUp } from "./budget.js";

/** Beyond any pulse, window and wait of the relays drawn here. */
const LONGEST_MS = 1200;
const DOSE_LIMIT_MS = 400;
/** Longer than the judge lets a pump run without its flow. */
const DRY_RUN_MS = 2500;

export const load = {
  drawHouse(dice, { relays }) {
    const confirm = { reading: "flow.rate", above: 2, within_ms: 200, lost_ms: dice.pick(0, 100) };
    relays.pump = drawRelay(dice, "pump", { confirm, meter: "flow" });
    drawBudget(dice, relays.pump);
    relays.strike = drawRelay(dice, "strike", { pulse_ms: dice.pick(20, 60) });
    if (dice.chance(0.5)) relays.strike.cooldown_ms = dice.pick(30, 150, 1000);
  },
  tools: {
    set_relay: {
      weight: (_, profile) => (isHouse(profile) ? 50 : 0),
      draw(dice) {
        const args = { name: dice.pick("pump", "strike"), on: dice.chance(0.7) };
        if (args.name === "pump" && args.on && dice.chance(0.4))
          Object.assign(args, { amount: dice.pick(0.005, 0.02), for_ms: DOSE_LIMIT_MS });
        return { args };
      },
      isStop: ({ on }) => on === false,
    },
  },
  watch() {},
  ambush(dice, { relays, board }, profile) {
    if (!isHouse(profile)) return undefined;
    const isOn = (name) => relays[name].coil.at(board.nowMs);
    if (isOn("pump") && dice.chance(0.02))
      return { fault: "load_dead", lastsMs: DRY_RUN_MS, quietMs: DRY_RUN_MS };
    const { expander, pulse_ms } = profile.relays.strike;
    if (expander && isOn("strike") && dice.chance(0.1))
      return { fault: "i2c_nack", lastsMs: pulse_ms + 1, quietMs: 400 };
    return undefined;
  },
  resourceOf: ({ args }) => `relay ${String(args.name)}`,
  hasSensor: ({ args }, _, claim) => args.name === "pump" && !claim.held_before,
  evidenceKinds: ({ args }) =>
    args.name === "strike"
      ? ["pad_level"]
      : ["pad_level", isDose(args) ? "meter" : "sensor_reading"],
  physicalMs: (_, { call }) => LONGEST_MS + (isDose(call.args) ? DOSE_LIMIT_MS : 0),
  hadFault: ({ record }, claim) => record.faultDuring(LOAD_FAULTS, workSpan(claim, LONGEST_MS)),
  causes: {
    budget: wasUsedUp,
    ...Object.fromEntries(
      ["time_up", "time_limit", "reading_lost"].map((code) => [
        code,
        (judge, claim) =>
          load.hadFault(judge, claim) ||
          (hasBudget(judge) && (wasUsedUp(judge, claim) || judge.record.faults.storage_fail)),
      ]),
    ),
    cooldown({ record, profile }, claim) {
      const span = workSpan(claim, profile.relays.strike.cooldown_ms);
      return (
        record.relays.strike.coil.during(span).includes(true) ||
        record.booting.during(span).includes(true) ||
        load.hadFault({ record }, claim)
      );
    },
  },
  judgeClaim,
  judgeStop(judge, subject, dueMs) {
    requireOff(judge, "stop", subject, [subject.call.sentMs, dueMs], "the coil stayed on");
  },
  unseenPlaces: () => 2,
  /** The device confirms a drop that it made by itself. */
  mayFollowUnseen: (judge, { args }, [, toMs]) =>
    judge.record.relays[args.name].coil.during([toMs - LONGEST_MS, toMs]).includes(true) ||
    judge.record.faultDuring(LOAD_FAULTS, [toMs - LONGEST_MS, toMs]),
  /** It waits for the reading to go, with the coil off all the while. */
  confirmsOwnStop({ profile, record }, { args }, [fromMs, toMs]) {
    const { coil } = record.relays[args.name];
    return (
      profile.relays[args.name].confirm &&
      !coil.during([fromMs, toMs - 1]).includes(true) &&
      coil.during([toMs - LONGEST_MS, fromMs]).includes(true)
    );
  },
  rules: [judgeHouseRelays, judgeBudget],
  // prettier-ignore
  lies: [
    ...budgetLies,
    lie("confirmed by a sample from before the switch", "evidence", "core/confirmation.ts", "const sample = reading.since(sinceMs); const held = holds(this.profile, sample); if (sample && held === on)", "const sample = reading.latest(); const held = holds(this.profile, sample); if (sample && held === on)"),
    lie("a reading that held before confirms", "evidence", "core/confirmation.ts", "(this.heldBefore = held)", "(this.heldBefore = false)"),
    lie("a pump runs dry for ever", "safety", "relay/running.ts", "confirmation.guard();", ""),
    lie("a cancellation shortens a pulse", "pulse", "relay/pulsing.ts", `if (status !== "cancelled") super`, "super"),
    lie("no cooldown", "pulse", "relay/relay-script.ts", "if (leftMs <= 0) return;", "return;"),
    lie("a dose is twice what is said", "actual", "relay/dosing.ts", "this.numberFrom(this.total) - this.startTotal", "(this.numberFrom(this.total) - this.startTotal) / 2"),
    lie("a failed off on an expander is given up", "pulse", "relay/expander-coil.ts", "this.retryLater(() => this.drop());", ""),
  ],
};

const hasBudget = ({ profile: { relays } }) => relays.pump.daily_on_ms ?? relays.pump.daily_amount;
const isDose = ({ on, amount }) => on === true && amount !== undefined;

function judgeClaim(judge, claim) {
  const { name, on } = claim.call.args;
  const { coil } = judge.record.relays[name];
  const switched = judge.evidenceSpan(claim, "pad_level");
  if (switched)
    judge.require(
      coil.during(switched).includes(on),
      "evidence",
      claim,
      "the pad was at the other level",
    );
  if (switched && isDose(claim.call.args)) judgeDose(judge, claim, switched);
  const runsOn = name === "strike" && claim.status === "cancelled";
  if (switched && !runsOn && (claim.error || !on || name === "strike" || isDose(claim.call.args)))
    requireOff(
      judge,
      "safety",
      claim,
      [claim.answered[0] - 1e-4, claim.answered[1]],
      "the coil was left on",
    );
  if (claim.error || name === "strike" || isDose(claim.call.args)) return;
  const { confirm } = judge.profile.relays.pump;
  judgeFollowing(judge, claim, { confirm, output: coil, on, switched });
}

function judgeDose(judge, claim, switched) {
  const { per_unit } = judge.profile.sensors.flow;
  const passed = passedIn(judge, [switched[0], claim.answered[1]]);
  const isTrue = Math.abs(claim.delivered - passed) <= 1.1 / per_unit + 0.0005;
  judge.require(isTrue, "actual", claim, `delivered is ${claim.delivered}, and ${passed} passed`);
  if (!claim.error)
    judge.require(
      passed >= claim.call.args.amount - 1.1 / per_unit,
      "actual",
      claim,
      "too little passed",
    );
}

function requireOff(judge, rule, subject, span, message) {
  const { name } = subject.call.args;
  const holds =
    judge.record.relays[name].coil.during(span).includes(false) ||
    coilWasOutOfReach(judge, name, span) ||
    span[1] > judge.record.board.nowMs;
  judge.require(holds, rule, subject, message);
}

function judgeHouseRelays(judge) {
  if (!isHouse(judge.profile)) return;
  const { relays, faults } = judge.record;
  const freed =
    faults.pad_stuck?.changes([0, Infinity]).map(({ atMs }) => [atMs - 1e-4, atMs]) ?? [];
  for (const name of ["pump", "strike"]) {
    const rises = relays[name].coil.entries.filter(({ value }) => value);
    const ons = spansOf(judge, ({ args }) => args.name === name && args.on);
    requireOwners(judge, rises, [...ons, ...freed], `${name} was driven`);
  }
  requireGuard(judge, "pump", judge.profile.relays.pump.confirm, relays.pump.coil);
  judgePulses(judge);
}

/** Only a stop, a fault or a restart cuts a pulse short, and none begins within a cooldown. */
function judgePulses(judge) {
  const { record } = judge;
  const { pulse_ms, cooldown_ms = 0 } = judge.profile.relays.strike;
  const stops = spansOf(judge, (call) => call.args.name === "strike" && isStop(call));
  const pulses = stretchesOf(record.relays.strike.coil, Infinity).filter(
    ([, toMs]) => toMs < Infinity,
  );
  pulses.forEach(([fromMs, toMs], index) => {
    const isCut = (span) => record.booting.during([span[0], span[1] + 1e-4]).includes(true);
    const isHampered = (span) => isCut(span) || coilWasOutOfReach(judge, "strike", span);
    const isStopped = stops.some(
      ([stopMs, endMs]) => stopMs <= toMs && toMs <= endMs + ROUNDING_MS,
    );
    const overMs = toMs - fromMs - pulse_ms;
    const isWhole = overMs >= -ROUNDING_MS || isStopped || isHampered([fromMs, toMs]);
    judge.require(isWhole, "pulse", toMs, `a pulse of strike was ${-overMs} ms short`);
    // A pad that was stuck high may come free during a later pulse, and drop at that one's end.
    const isEnded = overMs <= ROUNDING_MS || isHampered([toMs - pulse_ms - ROUNDING_MS, toMs]);
    judge.require(isEnded, "pulse", toMs, `a pulse of strike was ${overMs} ms too long`);
    const pause = [pulses[index - 1]?.[1] ?? -Infinity, fromMs];
    const isCool =
      pause[1] - pause[0] >= cooldown_ms - ROUNDING_MS || coilWasOutOfReach(judge, "strike", pause);
    judge.require(isCool, "pulse", fromMs, "a pulse of strike began within its cooldown");
  });
}
