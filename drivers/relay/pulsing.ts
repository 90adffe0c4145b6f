import type { Action, Change } from "../core/change.js";
import type { Json } from "../core/outcome.js";
import type { Script } from "../core/scripted.js";
import { RelayScript } from "./relay-script.js";
import { awaitGap, awaitTimeUp, switchOff, switchOn, timedRun } from "./strokes.js";

/** One whole pulse, answered once it is over. Its `actual` is the contact, or else the reading. */
export class Pulsing extends RelayScript implements Change<boolean> {
  declare private widthMs?: number;

  get target(): boolean {
    return true;
  }

  get durationMs(): number {
    const { profile, switchMs, confirmation } = this.relay;
    return profile.pulse_ms! + switchMs + (confirmation?.longestMs ?? 0);
  }

  get read(): (() => boolean | null) | undefined {
    const { contact, confirmation } = this.relay;
    return (contact || confirmation) && !this.heldBefore ? () => this.sense() : undefined;
  }

  matches(actual: boolean): boolean {
    return actual === !this.relay.contact;
  }

  /** A cancelled pulse runs on, and its time limit ends it. */
  override makeSafe(status: string): void {
    if (status !== "cancelled") super.makeSafe(status);
  }

  describe(on: boolean): string {
    const { name, offInMs } = this.relay;
    if (this.widthMs !== undefined)
      return `relay ${name} gave one pulse of ${this.widthMs} ms and is off again${this.loadInWords()}${this.leftInWords()}`;
    const rest = offInMs === undefined ? "" : `, and its pulse ends in ${offInMs} ms`;
    return `${this.relayInWords(on)}${this.loadInWords()}${rest}`;
  }

  describeOutput(): string {
    const doubt = this.heldBefore ? `, but ${this.relay.confirmation!.heldBeforeInWords}` : "";
    return `relay ${this.relay.name} was given one pulse of ${this.widthMs} ms${doubt}${this.leftInWords()}`;
  }

  details(): Record<string, Json | undefined> {
    const { name, offInMs, account } = this.relay;
    const { widthMs, heldBefore } = this;
    return {
      name,
      pulse_ms: widthMs,
      off_in_ms: offInMs,
      held_before: heldBefore,
      ...account?.left,
    };
  }

  protected *steps(action: Action): Script {
    const { relay } = this;
    const { confirmation, coil } = relay;
    this.refuseIfCooling(action);
    yield* awaitGap(this, relay);
    if (confirmation) yield* confirmation.lookBefore(this);
    const on = (this.on = timedRun(relay, relay.profile.pulse_ms!));
    yield* switchOn(this, on);
    if (confirmation) this.seen = yield* confirmation.follow(this, true);
    yield* awaitTimeUp(this, relay);
    yield* switchOff(this, relay);
    this.widthMs = Math.round(coil.changedAtMs - on.drivenAtMs!);
    if (confirmation?.heldBefore) this.heldBefore = true;
  }
}
