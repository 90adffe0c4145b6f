import type { Clock, Timer } from "../../drivers/core/clock.js";
import { guarded, type Log } from "../../drivers/core/errors.js";

/** The longest delay that both engines take as a 32-bit count. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Real time, on an engine's own timers, which count whole milliseconds. */
export abstract class RealClock<Handle> implements Clock {
  constructor(readonly log: Log) {}

  abstract readonly nowMs: () => number;
  /** Calls `owner.fire()`. A closure in its place would cost XS eight slots for each timer. */
  abstract set(owner: { fire(): void }, delayMs: number): Handle;
  abstract clear(handle: Handle): void;

  after(delayMs: number, callback: () => void): Timer {
    return new RealTimer(this, delayMs, callback);
  }
}

/** Engines may fire up to a millisecond early, which would cut a debounce short, so this checks. */
class RealTimer<Handle> implements Timer {
  declare private readonly dueMs: number;
  declare private handle: Handle | undefined;

  constructor(
    private readonly clock: RealClock<Handle>,
    delayMs: number,
    private readonly callback: () => void,
  ) {
    this.dueMs = clock.nowMs() + delayMs;
    this.handle = clock.set(this, wholeMs(delayMs));
  }

  cancel(): void {
    if (this.handle !== undefined) this.clock.clear(this.handle);
    this.handle = undefined;
  }

  fire(): void {
    const { clock } = this;
    const earlyMs = this.dueMs - clock.nowMs();
    this.handle = earlyMs > 0 ? clock.set(this, wholeMs(earlyMs)) : undefined;
    if (!(earlyMs > 0)) guarded(clock.log, this.callback);
  }
}

function wholeMs(delayMs: number): number {
  return delayMs > 0 ? Math.ceil(delayMs < MAX_DELAY_MS ? delayMs : MAX_DELAY_MS) : 0;
}
