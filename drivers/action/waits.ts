import type { Clock, Timer } from "../clock.js";
import type { Subscribe } from "./change.js";
import type { ActionError } from "./outcome.js";

interface Pending {
  readonly awaited: string;
  reject(error: unknown): void;
}

/** The waits of one action. Interrupting them unsubscribes each, so late evidence reaches nobody. */
export class Waits {
  readonly #clock: Clock;
  #pending: readonly Pending[] = [];
  #interruption: ActionError | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get interruption(): ActionError | undefined {
    return this.#interruption;
  }

  /** What the newest wait is for. */
  get awaited(): string | undefined {
    return this.#pending.at(-1)?.awaited;
  }

  interrupt(reason: ActionError): void {
    this.#interruption ??= reason;
    for (const wait of this.#pending) wait.reject(reason);
  }

  event<T>(awaited: string, subscribe: Subscribe<T>): Promise<T> {
    const promise = new Promise<T>((resolve, reject) => {
      if (this.#interruption) return reject(this.#interruption);
      let unsubscribe: (() => void) | undefined;
      const leave = (): void => {
        this.#pending = this.#pending.filter((other) => other !== wait);
        const undo = unsubscribe;
        unsubscribe = undefined;
        try {
          undo?.();
        } catch (error) {
          reject(error);
        }
      };
      const wait: Pending = {
        awaited,
        reject: (error) => {
          reject(error);
          leave();
        },
      };
      this.#pending = [...this.#pending, wait];
      try {
        unsubscribe = subscribe(
          (value) => {
            leave();
            resolve(value);
          },
          (error) => wait.reject(error),
        );
        if (!this.#pending.includes(wait)) leave();
      } catch (error) {
        wait.reject(error);
      }
    });
    // A wait that its owner forgot to await must not restart the chip when it is interrupted.
    promise.catch(ignore);
    return promise;
  }

  sleep(durationMs: number): Promise<void> {
    return this.event("a pause to end", (resolve) => {
      const timer = this.#clock.after(durationMs, resolve);
      return () => timer.cancel();
    });
  }

  poll<T>(awaited: string, everyMs: number, probe: () => T | undefined | null | false): Promise<T> {
    return this.event(awaited, (resolve, reject) => {
      let timer: Timer | undefined;
      const look = (): void => {
        timer = this.#clock.after(Math.max(1, everyMs), look);
        try {
          const found = probe();
          if (found !== undefined && found !== null && found !== false) resolve(found);
        } catch (error) {
          reject(error);
        }
      };
      look();
      return () => timer?.cancel();
    });
  }
}

function ignore(): void {}
