import type { Clock } from "../../drivers/core/clock.js";
import type { Log } from "../../drivers/core/errors.js";
import { RealClock } from "../shared/real-clock.js";

type Handle = NodeJS.Timeout | NodeJS.Immediate;

class NodeClock extends RealClock<Handle> {
  readonly nowMs = (): number => performance.now();

  /**
   * A timeout of 0 takes Node a whole millisecond, which the notice from an interrupt cannot spare.
   */
  set(owner: { fire(): void }, delayMs: number): Handle {
    return delayMs === 0
      ? setImmediate(() => owner.fire())
      : setTimeout(() => owner.fire(), delayMs);
  }

  clear(handle: Handle): void {
    if ("refresh" in handle) clearTimeout(handle);
    else clearImmediate(handle);
  }
}

export function createClock(log: Log): Clock {
  return new NodeClock(log);
}
