import type { Action, Change } from "../action/change.js";
import type { Relay } from "./relay.js";

/** The change that switches a relay. With `forMs` the device switches it off again by itself. */
export function switching(relay: Relay, on: boolean, forMs?: number): Change<boolean> {
  return relay.profile.contact ? new SensedSwitching(relay, on, forMs) : new Switching(relay, on, forMs);
}

/** A class, because sixteen may wait for each relay, and closures would cost XS five times the slots. */
class Switching implements Change<boolean> {
  readonly target: boolean;
  protected readonly relay: Relay;
  readonly #forMs: number | undefined;

  constructor(relay: Relay, on: boolean, forMs: number | undefined) {
    this.relay = relay;
    this.target = on;
    this.#forMs = forMs;
  }

  get resource(): string {
    return this.relay.resource;
  }

  get durationMs(): number {
    return this.relay.switchMs;
  }

  get evidence(): Change["evidence"] {
    return this.relay.profile.contact ? ["pad_level", "contact_feedback"] : ["pad_level"];
  }

  run(action: Action): Promise<void> {
    return this.relay.set(action, this.target, this.#forMs);
  }

  details(): { name: string; off_in_ms: number | undefined } {
    return { name: this.relay.name, off_in_ms: this.relay.offInMs };
  }
}

class SensedSwitching extends Switching {
  read(): boolean | null {
    return this.relay.read();
  }

  describe(on: boolean): string {
    const { name, offInMs } = this.relay;
    const plan = offInMs === undefined ? "" : `, and the device will switch it off in ${offInMs} ms`;
    return `relay ${name} is ${on ? "on" : "off"}${plan}`;
  }
}
