import type { Action, Change } from "../core/change.js";
import { ActionError, type Json } from "../core/outcome.js";
import { sampleInWords, withUnit, type Reading } from "../core/readings.js";
import type { Script } from "../core/scripted.js";
import { RelayScript } from "./relay-script.js";
import type { Relay } from "./relay.js";
import { switchOff, switchOn, timedRun } from "./strokes.js";

/** For a relay with no `max_on_ms`, in a call with no `for_ms`. */
export const DEFAULT_DOSE_LIMIT_MS = 600_000;
/** How long the meter may stand still, for a relay with no `confirm` to say so. */
const DEFAULT_STILL_MS = 5000;
const POLL_MS = 20;
const PROGRESS_EVERY_MS = 1000;
/** Absorbs the rounding of a difference between two totals. */
const EPSILON = 1e-9;

/**
 * On until the meter has counted an amount, and answered once the meter is at rest again. It cannot
 * tell where that amount went, nor that all of it came through this relay's valve.
 */
export class Dosing extends RelayScript implements Change<number> {
  /** The meter's total before the dose. */
  declare private startTotal?: number;

  constructor(
    relay: Relay,
    readonly target: number,
    private readonly limitMs: number,
  ) {
    super(relay);
  }

  get durationMs(): number {
    return this.limitMs + this.relay.switchMs;
  }

  override get evidence(): Change["evidence"] {
    return this.relay.contact ? ["pad_level", "contact_feedback", "meter"] : ["pad_level", "meter"];
  }

  get read(): (() => number | null) | undefined {
    return this.heldBefore ? undefined : () => this.shown(this.delivered());
  }

  matches(): boolean {
    return this.delivered() >= this.target - EPSILON;
  }

  describe(): string {
    const { name, coil } = this.relay;
    return `${this.describeProgress()}, and the coil of relay ${name} is ${coil.read() ? "on" : "off"}${this.leftInWords()}`;
  }

  describeOutput(): string {
    return `${this.describe()}, but the meter was turning before that`;
  }

  describeProgress(): string {
    return `the meter has counted ${withUnit(this.shown(this.delivered()), this.total)}`;
  }

  details(): Record<string, Json | undefined> {
    const { name, account } = this.relay;
    const delivered = this.shown(this.delivered());
    return {
      name,
      delivered,
      unit: this.total.unit,
      held_before: this.heldBefore,
      ...account?.left,
    };
  }

  protected *steps(action: Action): Script {
    const { relay } = this;
    this.refuseIfCooling(action);
    const heldBefore = relay.coil.on ? relay.confirmation?.heldBefore : yield* this.isTurning();
    const on = (this.on = timedRun(relay, this.limitMs));
    on.amount = this.target;
    yield* switchOn(this, on, () => (this.startTotal = this.numberFrom(this.total)));
    relay.confirmation?.guard(relay.confirmation.profile.within_ms);
    yield* this.deliver(action);
    yield* switchOff(this, relay);
    yield* this.awaitRest(action);
    action.observed("meter", `${this.describeProgress()}, and is at rest`);
    if (heldBefore) this.heldBefore = true;
  }

  private get total(): Reading {
    return this.context.readings.get(`${this.relay.profile.meter}.total`);
  }

  private get rate(): Reading {
    return this.context.readings.get(`${this.relay.profile.meter}.rate`);
  }

  /** The longest that the flow may take to start or to stop. */
  private get stillMs(): number {
    return Math.max(this.relay.profile.confirm?.within_ms ?? DEFAULT_STILL_MS, this.rate.windowMs);
  }

  /** What is left of the relay's own last run gets its time to die away. */
  private *isTurning(): Script<boolean> {
    const untilMs = this.relay.coil.changedAtMs + this.stillMs + this.rate.windowMs;
    this.expect("the meter to come to rest", untilMs - this.nowMs);
    while (this.numberFrom(this.rate) > 0 && this.nowMs < untilMs) yield this.nowMs + POLL_MS;
    return this.numberFrom(this.rate) > 0;
  }

  private *deliver(action: Action): Script {
    const { coil } = this.relay;
    const { offAtMs } = coil;
    let [last, movedAtMs, toldAtMs] = [0, this.nowMs, this.nowMs];
    this.expect("the amount to pass the meter", coil.on ? offAtMs - this.nowMs : 0);
    while (!this.matches()) {
      const [delivered, nowMs] = [this.delivered(), this.nowMs];
      if (delivered > last) [last, movedAtMs] = [delivered, nowMs];
      if (!coil.on || nowMs >= offAtMs)
        action.fail("time_limit", `the time limit ended before ${this.amountInWords()} had passed`);
      if (nowMs - movedAtMs >= this.stillMs)
        action.fail("no_flow", `the meter stood still for ${this.stillMs} ms`);
      if (movedAtMs - toldAtMs >= PROGRESS_EVERY_MS) {
        toldAtMs = movedAtMs;
        action.progress(delivered, this.target);
      }
      yield nowMs + POLL_MS;
    }
  }

  private *awaitRest(action: Action): Script {
    const { windowMs } = this.rate;
    const dueAtMs = this.nowMs + this.stillMs;
    this.expect("the meter to come to rest", this.stillMs + windowMs + POLL_MS);
    for (let [last, movedAtMs] = [this.delivered(), this.nowMs]; ; yield this.nowMs + POLL_MS) {
      const delivered = this.delivered();
      if (delivered === last && this.nowMs - movedAtMs >= windowMs) return;
      if (delivered === last) continue;
      // Pulses that a busy task sees late may have come in time.
      if (movedAtMs > dueAtMs)
        action.fail(
          "still_flowing",
          `the meter still turns ${this.stillMs} ms after switching off`,
        );
      [last, movedAtMs] = [delivered, this.nowMs];
    }
  }

  private delivered(): number {
    return this.startTotal === undefined ? 0 : this.numberFrom(this.total) - this.startTotal;
  }

  private numberFrom(reading: Reading): number {
    const sample = reading.latest();
    if (sample.value === null)
      throw new ActionError("sensor_error", sampleInWords(reading, sample));
    return sample.value as number;
  }

  private shown(amount: number): number {
    return Number(amount.toFixed(this.total.digits));
  }

  private amountInWords(): string {
    return withUnit(this.target, this.total);
  }
}
