/** On and off for a relay that has a `confirm` or a cooldown. */
import type { Action, Change } from "../core/change.js";
import type { Json } from "../core/outcome.js";
import type { Script } from "../core/scripted.js";
import { RelayScript } from "./relay-script.js";
import type { Relay } from "./relay.js";
import { switchOff, switchOn } from "./strokes.js";
import { SwitchingOff, SwitchingOn } from "./switching.js";

/** With a `confirm`, the relay is watched from here on, and goes off if the reading is lost. */
export class Starting extends RelayScript implements Change<boolean> {
  constructor(
    relay: Relay,
    private readonly forMs: number,
  ) {
    super(relay);
  }

  get target(): boolean {
    return true;
  }

  get durationMs(): number {
    return this.relay.switchMs + (this.relay.confirmation?.longestMs ?? 0);
  }

  get read(): (() => boolean | null) | undefined {
    const { contact, confirmation } = this.relay;
    return (contact || confirmation) && !this.heldBefore ? () => this.sense() : undefined;
  }

  describe(on: boolean): string {
    return `${this.relayInWords(on)}${this.loadInWords()}${this.on?.plan() ?? ""}`;
  }

  describeOutput(): string {
    const doubt = this.heldBefore ? `, but ${this.relay.confirmation!.heldBeforeInWords}` : "";
    return `${this.on!.describeOutput()}${doubt}`;
  }

  details(): Record<string, Json | undefined> {
    return {
      name: this.relay.name,
      ...this.relay.account?.left,
      ...this.on?.details(),
      held_before: this.heldBefore,
    };
  }

  protected *steps(action: Action): Script {
    const { relay } = this;
    const { confirmation } = relay;
    this.refuseIfCooling(action);
    if (confirmation && !relay.coil.on) yield* confirmation.lookBefore(this);
    yield* switchOn(this, (this.on = new SwitchingOn(relay, this.forMs)));
    if (!confirmation) return;
    this.seen = yield* confirmation.follow(this, true);
    if (confirmation.heldBefore) this.heldBefore = true;
    confirmation.guard();
  }
}

/** An off that is confirmed by the reading going away. */
export class Stopping extends RelayScript implements Change<boolean> {
  get target(): boolean {
    return false;
  }

  get stops(): string {
    return this.relay.name;
  }

  get durationMs(): number {
    return this.relay.switchMs + this.relay.confirmation!.longestMs;
  }

  override makeSafe(): void {
    new SwitchingOff(this.relay).makeSafe();
  }

  read(): boolean | null {
    return this.sense();
  }

  describe(on: boolean): string {
    return `${this.relayInWords(on)}${this.loadInWords()}${this.leftInWords()}`;
  }

  details(): Record<string, Json | undefined> {
    return { name: this.relay.name, lost: this.relay.lostReason, ...this.relay.account?.left };
  }

  protected *steps(): Script {
    yield* switchOff(this, this.relay);
    this.seen = yield* this.relay.confirmation!.follow(this, false);
  }
}
