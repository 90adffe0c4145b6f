import { ActionError } from "../core/outcome.js";
import type { DriverContext } from "../core/context.js";
import { orNull } from "../core/errors.js";
import type { Digital, Level, TimeLimits } from "../io/io.js";
import type { RelayProfile, RelayValues } from "./profile.js";
import { DeadPin, openPin } from "../io/pin.js";

export const TIME_UP = "the on-time ran out before the call had ended";

/** What the coils of a board share. */
export interface CoilBank {
  readonly context: DriverContext<RelayValues>;
  readonly limits: TimeLimits;
  /** Asks for the time limits to be looked at by then. */
  expireBy(atMs: number): void;
}

/**
 * The output that drives a relay's coil, and its time limit, which a hardware timer keeps. It is at
 * its safe level from the instant that it is opened.
 */
export class Coil {
  readonly #bank: CoilBank;
  readonly #profile: RelayProfile;
  #pin: Digital;
  #on: boolean;
  #changedAtMs: number;
  #offAtMs = Infinity;
  /**
   * Where `max_on_ms` ends, counted from when the coil came on, so that a repeat cannot stretch it.
   */
  #latestOffAtMs = Infinity;
  /** Whether it has been on since the start. Kept only for a relay with a cooldown. */
  declare hasRun?: true;

  /** Without `output`, it opens the profile's GPIO. */
  constructor(bank: CoilBank, name: string, profile: RelayProfile, output?: Digital) {
    const { io, clock } = bank.context;
    const { pin, safe_on } = profile;
    this.#bank = bank;
    this.#profile = profile;
    const options = { pin, mode: io.Digital.Output, initialValue: this.levelFor(safe_on) };
    this.#pin = output ?? openPin(`the coil of relay ${name}`, pin, () => new io.Digital(options));
    this.#on = safe_on;
    this.#changedAtMs = clock.nowMs();
  }

  /** What was last written, by us or by the timer. */
  get on(): boolean {
    if (this.#offAtMs < Infinity) this.noteDrop();
    return this.#on;
  }

  get changedAtMs(): number {
    if (this.#offAtMs < Infinity) this.noteDrop();
    return this.#changedAtMs;
  }

  /** When the time limit ends, or Infinity. It stays until the next `drop`. */
  get offAtMs(): number {
    return this.#offAtMs;
  }

  /** Whether the timer has switched the coil off, and `drop` has not been called since. */
  get timeUp(): boolean {
    return this.#offAtMs < Infinity && !this.on;
  }

  /**
   * Switches on, or stays on, for at most this long. False if the time was up first: nothing was
   * written, and the caller must `drop`.
   */
  energise(forMs: number): boolean {
    const { pin, max_on_ms = Infinity } = this.#profile;
    const { clock } = this.#bank.context;
    // The timer would write to a pin that is not ours, too.
    this.#pin.read();
    const wasOn = this.on;
    const nowMs = clock.nowMs();
    if (!wasOn) this.#latestOffAtMs = nowMs + max_on_ms;
    const offAtMs = Math.min(nowMs + forMs, this.#latestOffAtMs);
    if (offAtMs === Infinity && this.#offAtMs === Infinity) this.#pin.write(this.levelFor(true));
    else if (!this.#bank.limits.hold(pin, this.levelFor(true), offAtMs)) return false;
    if (!wasOn) this.#changedAtMs = clock.nowMs();
    if (offAtMs === Infinity && this.#offAtMs < Infinity) this.#bank.limits.release(pin);
    this.#on = true;
    if (this.#profile.cooldown_ms) this.hasRun = true;
    this.#offAtMs = offAtMs;
    if (offAtMs < Infinity) this.#bank.expireBy(offAtMs);
    return true;
  }

  /** Switches off. If the pin refuses, this throws and the time limit stays. */
  drop(): void {
    this.#pin.write(this.levelFor(false));
    if (this.on) this.#changedAtMs = this.#bank.context.clock.nowMs();
    this.#on = false;
    if (this.#offAtMs < Infinity) this.#bank.limits.release(this.#profile.pin);
    this.#offAtMs = Infinity;
  }

  /** To the profile's safe state, with no time limit. */
  goSafe(): void {
    if (this.#profile.safe_on && this.energise(Infinity)) return;
    this.drop();
    if (this.#profile.safe_on) this.energise(Infinity);
  }

  /**
   * Whether the pad is at the level that energises the coil. It cannot tell that a coil is
   * attached.
   */
  read(): boolean {
    return this.#pin.read() === this.levelFor(true);
  }

  /** The pad in words. Throws unless it is at this level. */
  check(on: boolean): string {
    const driven = this.read();
    const pad = `pin ${this.#profile.pin} reads ${this.levelFor(driven) ? "high" : "low"}`;
    if (driven === on) return pad;
    throw new ActionError(
      "pad_mismatch",
      `${pad} against the level written: look for a short circuit`,
    );
  }

  close(): void {
    orNull(() => this.goSafe());
    this.#offAtMs = Infinity;
    this.#pin.close();
    this.#pin = new DeadPin("the device is shutting down");
  }

  private noteDrop(): void {
    if (!this.#on) return;
    const droppedAtMs = this.#bank.limits.droppedAtMs(this.#profile.pin);
    if (droppedAtMs === Infinity) return;
    this.#on = false;
    this.#changedAtMs = droppedAtMs;
  }

  private levelFor(on: boolean): Level {
    return on === this.#profile.active_low ? 0 : 1;
  }
}
