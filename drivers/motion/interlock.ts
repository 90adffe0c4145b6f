import type { Action } from "../action/change.js";
import type { Clock } from "../clock.js";
import { messageOf } from "../errors.js";

export interface Interlocked {
  readonly name: string;
  /** The time from which it has been open for `deadTimeMs` and cannot close by itself. Throws if it may be closed. */
  clearAtMs(deadTimeMs: number): number;
}

/** The relays that must be open before one relay may close. */
export class Interlock {
  readonly #clock: Clock;
  readonly #partners: { readonly relay: Interlocked; readonly deadTimeMs: number }[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get partnerNames(): string[] {
    return this.#partners.map(({ relay }) => relay.name);
  }

  /** The longest, if the relay is in several groups. */
  get deadTimeMs(): number {
    return Math.max(0, ...this.#partners.map(({ deadTimeMs }) => deadTimeMs));
  }

  add(relay: Interlocked, deadTimeMs: number): void {
    this.#partners.push({ relay, deadTimeMs });
  }

  /** What is left of the dead time. Rejects the action if a partner may be closed. */
  remainingMs(action: Action): number {
    return Math.max(0, ...this.#partners.map(({ relay, deadTimeMs }) => this.clearInMs(action, relay, deadTimeMs)));
  }

  /** Rejects the action unless the coil may be driven. That holds only until the next `await`. */
  check(action: Action): void {
    for (const { relay, deadTimeMs } of this.#partners) {
      if (this.clearInMs(action, relay, deadTimeMs) > 0) refuse(action, relay, "it moved during the dead time");
    }
  }

  private clearInMs(action: Action, relay: Interlocked, deadTimeMs: number): number {
    try {
      return relay.clearAtMs(deadTimeMs) - this.#clock.nowMs();
    } catch (reason) {
      return refuse(action, relay, messageOf(reason));
    }
  }
}

function refuse(action: Action, partner: Interlocked, reason: string): never {
  return action.reject("interlock", `the interlock needs relay ${partner.name} off and open first, but ${reason}`);
}
