import Timer from "readback-mcp/timer";
import type { Clock } from "../../drivers/core/clock.js";
import type { Log } from "../../drivers/core/errors.js";
import { RealClock } from "../shared/real-clock.js";

class XsClock extends RealClock<object> {
  /**
   * The SDK has no monotonic clock finer than a millisecond, so each XS host supplies this in C.
   */
  readonly nowMs = native("xs_readback_now_ms") as () => number;

  set(owner: { fire(): void }, delayMs: number): object {
    return Timer.set(owner, delayMs);
  }

  clear(timer: object): void {
    Timer.clear(timer);
  }
}

export function createClock(log: Log): Clock {
  return new XsClock(log);
}
