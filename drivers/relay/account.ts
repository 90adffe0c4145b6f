import type { Action } from "../core/change.js";
import type { Timer } from "../core/clock.js";
import type { DriverContext } from "../core/context.js";
import { messageOf } from "../core/errors.js";
import { withUnit, type Reading } from "../core/readings.js";
import { notRecorded } from "../core/outcome.js";
import { Allowance } from "../journal/allowance.js";
import type { Coil } from "./coil.js";
import { DailyUse } from "./daily-use.js";
import type { RelayProfile } from "./profile.js";

/** The chip's watchdog ends any longer stall, so a run is always paid for this far ahead. */
const LEAD_MS = 5000;
const METER_POLL_MS = 50;
/** What still flows this long after a run is charged to it. */
const RUN_ON_MS = 5000;
/** A restart loses at most this much of the day that has passed. */
const CHECKPOINT_MS = 600_000;
/** A relay that is switched more often than this has its account settled once a minute. */
const PROMPT_SAVES = 30;
const LAZY_MS = 60_000;
const BUSY_RETRY_MS = 100;
/** Absorbs the rounding of a sum of amounts. */
const EPSILON = 1e-9;

/** The relay, as its account sees it. */
export interface Accounted {
  readonly name: string;
  readonly profile: RelayProfile;
  readonly coil: Coil;
  readonly switchMs: number;
  onLost(reason: string): void;
}

/** A run that is asked for. */
export interface PlannedRun {
  /** Infinity if it has no end of its own. With an `amount`, only a limit. */
  readonly forMs: number;
  readonly amount?: number;
}

/**
 * What a relay has used of its daily budgets, and its cooldown, kept through restarts. The flash
 * always shows at least what has been used: a run is paid for before it happens, and refunded
 * afterwards. Only the time for which the device runs counts, so no change of a clock refills it.
 */
export class Account {
  /** The action that last switched the relay on, even before a restart. */
  lastOnId: string | undefined;
  /** When a cooldown ends that began before this start. */
  coolAtMs = -Infinity;
  private readonly use = new DailyUse();
  private readonly saves = new Allowance(PROMPT_SAVES);
  /** What the flash shows beyond what has been used. */
  private paidMs = 0;
  private paidAmount = 0;
  private savedCoolMs = 0;
  private savedAtMs: number;
  private mustSave = false;
  /** While a run's time is counted: up to when. */
  private countedAtMs: number | undefined;
  /** While a run's amount is counted: the meter's total at the last look. */
  private countedTotal: number | undefined;
  /** A dose ends itself. */
  private isDose = false;
  private timer: Timer | undefined;

  constructor(
    private readonly context: DriverContext,
    private readonly relay: Accounted,
  ) {
    const nowMs = (this.savedAtMs = context.clock.nowMs());
    const [lastOnId, coolMs = 0, ...runs] = context.journal.loadState(this.key) ?? [];
    this.lastOnId = (lastOnId ?? undefined) as string | undefined;
    this.savedCoolMs = Math.min(coolMs as number, relay.profile.cooldown_ms ?? 0);
    if (this.savedCoolMs > 0) this.coolAtMs = nowMs + this.savedCoolMs;
    this.use.load(runs as number[], nowMs);
    context.journal.ledgerTurned.add(() => {
      this.mustSave ||= this.hasNews;
      this.lookIn(0);
    });
    if (this.hasNews) this.lookIn(Math.min(this.savedCoolMs || Infinity, CHECKPOINT_MS));
  }

  /** What is left of the budgets that it has. */
  get left(): { daily_left_ms?: number; daily_left_amount?: number } {
    const { daily_on_ms, daily_amount } = this.relay.profile;
    this.count();
    return {
      daily_left_ms: daily_on_ms && Math.floor(this.leftMs),
      daily_left_amount: daily_amount && Number(this.leftAmount.toFixed(this.meter.digits)),
    };
  }

  /** Such as ", with 4000 ms left of its daily budget". */
  get leftInWords(): string {
    const { daily_left_ms: ms, daily_left_amount: amount } = this.left;
    const words = [
      ms !== undefined && `${ms} ms`,
      amount !== undefined && withUnit(amount, this.meter),
    ];
    const left = words.filter(Boolean).join(" and ");
    return left && `, with ${left} left of its daily budget`;
  }

  /**
   * Pays for a run that is about to begin, and returns the longest that it may last. Rejects the
   * action if the budgets do not cover the run, or the flash cannot be written.
   */
  pay(action: Action, { forMs, amount }: PlannedRun): number {
    const { profile, switchMs } = this.relay;
    const { daily_on_ms, daily_amount, cooldown_ms = 0, max_on_ms = Infinity } = profile;
    this.count();
    const neededMs = forMs === Infinity || amount ? switchMs : Math.min(forMs, max_on_ms);
    const lacksAmount = this.leftAmount <= 0 || (amount ?? 0) > this.leftAmount + EPSILON;
    if (neededMs > this.leftMs || lacksAmount) this.refuse(action);
    if (daily_amount && this.readMeter() === null)
      action.reject(
        "sensor_error",
        `the meter of relay ${this.relay.name} cannot be read, so its daily_amount cannot be kept`,
      );
    const runMs = Math.min(forMs, this.leftMs);
    const wantedMs = daily_on_ms ? Math.min(runMs, max_on_ms, LEAD_MS + this.sliceMs) : 0;
    const wantedAmount = daily_amount ? (amount ?? this.leftAmount) : 0;
    if (
      wantedMs > this.paidMs ||
      wantedAmount > this.paidAmount ||
      cooldown_ms > this.savedCoolMs
    ) {
      const extraMs = daily_on_ms && !this.saves.admits(this.nowMs) ? LAZY_MS : 0;
      try {
        this.save(action.id, wantedMs + extraMs, wantedAmount, cooldown_ms);
      } catch (thrown) {
        throw notRecorded(thrown);
      }
    }
    return runMs;
  }

  /** The coil has just been driven for a run that was paid for. */
  begin(action: Action, { amount }: PlannedRun): void {
    const { daily_on_ms, daily_amount } = this.relay.profile;
    this.count();
    this.lastOnId = action.id;
    this.isDose = amount !== undefined;
    if (daily_on_ms ?? daily_amount) this.use.begin(this.nowMs);
    if (daily_on_ms) this.countedAtMs ??= this.relay.coil.changedAtMs;
    if (daily_amount) this.countedTotal ??= this.readMeter() ?? undefined;
    this.lookIn(0);
  }

  /** Call it when the coil may have changed. */
  lookIn(delayMs: number): void {
    this.timer?.cancel();
    this.timer =
      delayMs < Infinity ? this.context.clock.after(delayMs, () => this.look()) : undefined;
  }

  /** For an orderly end, once the coil is off. */
  close(): void {
    this.lookIn(Infinity);
    this.count();
    if (this.hasNews) this.settle();
  }

  private get key(): string {
    return `relay ${this.relay.name}`;
  }

  private get nowMs(): number {
    return this.context.clock.nowMs();
  }

  private get meter(): Reading {
    return this.context.readings.get(`${this.relay.profile.meter}.total`);
  }

  private get leftMs(): number {
    return Math.max(0, (this.relay.profile.daily_on_ms ?? Infinity) - this.use.onMs);
  }

  private get leftAmount(): number {
    return Math.max(0, (this.relay.profile.daily_amount ?? Infinity) - this.use.amount);
  }

  /** What one payment adds, so that a whole day's budget takes at most a hundred. */
  private get sliceMs(): number {
    return Math.max(1000, this.relay.profile.daily_on_ms! / 100);
  }

  private get coolMs(): number {
    const { coil, profile } = this.relay;
    const { cooldown_ms = 0 } = profile;
    if (coil.on) return cooldown_ms;
    const coolAtMs = coil.hasRun ? coil.changedAtMs + cooldown_ms : this.coolAtMs;
    return Math.max(0, Math.ceil(coolAtMs - this.nowMs));
  }

  /** Whether the flash shows, or should show, anything but a fresh account. */
  private get hasNews(): boolean {
    return !this.use.isEmpty || this.paidMs + this.paidAmount + this.savedCoolMs + this.coolMs > 0;
  }

  private refuse(action: Action): never {
    const freedInMs = Math.ceil(this.use.firstFreedAtMs - this.nowMs);
    const more = freedInMs < Infinity ? `; more comes free in ${freedInMs} ms` : "";
    return action.reject(
      "budget",
      `relay ${this.relay.name} cannot make that run${this.leftInWords}${more}`,
    );
  }

  private readMeter(): number | null {
    return this.meter.latest().value as number | null;
  }

  /** Brings the use up to this moment. */
  private count(): void {
    const { coil } = this.relay;
    const { nowMs, countedAtMs, countedTotal } = this;
    let [onMs, amount] = [0, 0];
    if (countedAtMs !== undefined) {
      this.countedAtMs = coil.on ? nowMs : undefined;
      onMs = Math.max(0, (this.countedAtMs ?? coil.changedAtMs) - countedAtMs);
    }
    if (countedTotal !== undefined) {
      this.countedTotal = this.readMeter() ?? countedTotal;
      amount = this.countedTotal - countedTotal;
    }
    this.use.add(onMs, amount, nowMs);
    this.paidMs = Math.max(0, this.paidMs - onMs);
    this.paidAmount = Math.max(0, this.paidAmount - amount);
  }

  private look(): void {
    const { coil } = this.relay;
    this.count();
    let delayMs = coil.on ? this.watchRun() : Infinity;
    if (this.countedTotal !== undefined) {
      if (coil.on || this.isRunningOn()) delayMs = Math.min(delayMs, METER_POLL_MS);
      else this.countedTotal = undefined;
    }
    this.lookIn(Math.min(delayMs, this.settleIfDue()));
  }

  /** Keeps a run paid for, and within its amount. Returns when to look again. */
  private watchRun(): number {
    const { coil, profile } = this.relay;
    if (profile.daily_amount && !this.isDose && (this.leftAmount <= 0 || this.readMeter() === null))
      this.relay.onLost(
        this.leftAmount <= 0 ? "its daily_amount is used up" : "its meter cannot be read",
      );
    const restMs = coil.offAtMs - this.nowMs;
    if (!profile.daily_on_ms || !coil.on || this.paidMs + 1 >= restMs) return Infinity;
    try {
      if (this.paidMs < LEAD_MS + this.sliceMs / 2)
        this.save(
          this.lastOnId,
          Math.min(restMs, LEAD_MS + this.sliceMs),
          this.paidAmount,
          this.coolMs,
        );
    } catch (thrown) {
      this.relay.onLost(`its running time could not be recorded: ${messageOf(thrown)}`);
    }
    return Math.max(1, this.paidMs - LEAD_MS);
  }

  private isRunningOn(): boolean {
    const rate = this.context.readings.get(`${this.relay.profile.meter}.rate`);
    const offMs = this.nowMs - this.relay.coil.changedAtMs;
    return offMs < RUN_ON_MS && (offMs < rate.windowMs || rate.latest().value !== 0);
  }

  /** Refunds what a run has not used, and notes the passing of time. Returns when to look again. */
  private settleIfDue(): number {
    if (!this.hasNews) return Infinity;
    const { coolMs, savedCoolMs, nowMs } = this;
    const isOwed = this.paidMs > 0 || (this.countedTotal === undefined && this.paidAmount > 0);
    const isStale = !this.relay.coil.on && (isOwed || (coolMs === 0 && savedCoolMs > 0));
    const ageMs = nowMs - this.savedAtMs;
    if (this.mustSave || coolMs > savedCoolMs || isStale || ageMs >= CHECKPOINT_MS) {
      if (!this.mustSave && this.context.actions.isPressed()) return BUSY_RETRY_MS;
      const mayWait = !this.mustSave && coolMs <= savedCoolMs && ageMs < LAZY_MS;
      if (mayWait && !this.saves.admits(nowMs)) return LAZY_MS - ageMs;
      if (!this.settle()) return LAZY_MS;
    }
    const coolsInMs = (!this.relay.coil.on && coolMs) || Infinity;
    return Math.min(coolsInMs, this.savedAtMs + CHECKPOINT_MS - nowMs);
  }

  /** A failure only leaves the flash showing too much, and the journal warns of it. */
  private settle(): boolean {
    const paidMs = this.relay.coil.on ? this.paidMs : 0;
    const paidAmount = this.countedTotal === undefined ? 0 : this.paidAmount;
    try {
      this.save(this.lastOnId, paidMs, paidAmount, this.coolMs);
      return true;
    } catch {
      return false;
    }
  }

  private save(
    lastOnId: string | undefined,
    paidMs: number,
    paidAmount: number,
    coolMs: number,
  ): void {
    const { nowMs } = this;
    const runs = this.use.cells(nowMs, paidMs, paidAmount);
    this.context.journal.saveState(this.key, [lastOnId, coolMs, ...runs]);
    this.paidMs = paidMs;
    this.paidAmount = paidAmount;
    this.savedCoolMs = coolMs;
    this.savedAtMs = nowMs;
    this.mustSave = false;
  }
}
