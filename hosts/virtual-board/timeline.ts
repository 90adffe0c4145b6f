import type { Clock, Timer } from "../../drivers/clock.js";

/** Absorbs the rounding of `now + (due - now)`. */
const EPSILON_MS = 1e-6;
/** How far physics that nobody waits for may fall behind the clock. */
export const MAX_LAG_MS = 100;

/** Something that moves all the time, not in events. */
export interface Flow {
  advanceTo(ms: number): void;
  /** When it next needs the host's attention, or Infinity. */
  readonly wakeAtMs: number;
}

interface Entry {
  readonly atMs: number;
  readonly wakeAtMs: number;
  readonly run: () => void;
}

/**
 * The board's own time. Physics is lazy and exact: every access first catches up with the clock, running what fell due
 * in order and at its own instant, so a host's late timer loses nothing.
 */
export class Timeline {
  flow?: Flow;
  readonly #clock: Clock;
  readonly #entries: Entry[] = [];
  #nowMs: number;
  #catchingUp = false;
  #timer?: Timer;
  #timerAtMs = Infinity;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#nowMs = clock.nowMs();
  }

  /** The instant that the physics has reached. Within an event, that event's. */
  get nowMs(): number {
    return this.#nowMs;
  }

  catchUp(): void {
    if (this.#catchingUp) return;
    this.#catchingUp = true;
    try {
      const endMs = this.#clock.nowMs();
      while (this.#entries.length > 0 && this.#entries[0].atMs <= endMs + EPSILON_MS) {
        this.#advanceTo(this.#entries[0].atMs);
        this.#entries.shift()?.run();
      }
      this.#advanceTo(endMs);
    } finally {
      this.#catchingUp = false;
      this.arm();
    }
  }

  /** With `lagMs`, the host need not wake for it at once: it still happens at its instant, seen from any access. */
  after(delayMs: number, run: () => void, lagMs = 0): Timer {
    const atMs = this.#nowMs + delayMs;
    const entry = { atMs, wakeAtMs: atMs + lagMs, run };
    this.#entries.splice(this.#entries.findLastIndex((other) => other.atMs <= atMs) + 1, 0, entry);
    this.arm();
    return {
      cancel: () => {
        const index = this.#entries.indexOf(entry);
        if (index >= 0) this.#entries.splice(index, 1);
        this.arm();
      },
    };
  }

  /** Sets the host's timer for whatever must next be seen. */
  arm(): void {
    if (this.#catchingUp) return;
    let wakeAtMs = this.flow?.wakeAtMs ?? Infinity;
    for (const entry of this.#entries) wakeAtMs = Math.min(wakeAtMs, entry.wakeAtMs);
    if (wakeAtMs === this.#timerAtMs) return;
    this.#timer?.cancel();
    this.#timerAtMs = wakeAtMs;
    if (wakeAtMs < Infinity) this.#timer = this.#clock.after(Math.max(0, wakeAtMs - this.#clock.nowMs()), this.#wake);
  }

  readonly #wake = (): void => {
    this.#timerAtMs = Infinity;
    this.catchUp();
  };

  #advanceTo(ms: number): void {
    if (ms <= this.#nowMs) return;
    this.flow?.advanceTo(ms);
    this.#nowMs = ms;
  }
}
