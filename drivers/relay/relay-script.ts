import type { Action, Change } from "../core/change.js";
import type { DriverContext } from "../core/context.js";
import { sampleInWords, type Sample } from "../core/readings.js";
import { Scripted } from "../core/scripted.js";
import type { Relay } from "./relay.js";
import { coolAtMs } from "./strokes.js";
import type { SwitchingOn } from "./switching.js";

/** What the changes share that do more than switch a relay. */
export abstract class RelayScript extends Scripted {
  /** Once it has begun to switch the relay on. */
  declare protected on?: SwitchingOn;
  /** The sample that showed the load following. */
  declare protected seen?: Sample;
  /** Set once the output is in place, if its reading had held before and so shows nothing. */
  declare protected heldBefore?: true;

  constructor(protected readonly relay: Relay) {
    super();
  }

  get context(): DriverContext {
    return this.relay.bank.context;
  }

  get resource(): string {
    return this.relay.resource;
  }

  get evidence(): Change["evidence"] {
    const { contact, confirmation } = this.relay;
    const kinds: [string, ...string[]] = ["pad_level"];
    if (contact) kinds.push("contact_feedback");
    if (confirmation) kinds.push("sensor_reading");
    return kinds;
  }

  makeSafe(status: string): void {
    this.on?.makeSafe(status);
  }

  leave(): void {
    this.relay.endSwitch();
  }

  protected refuseIfCooling(action: Action): void {
    const { relay } = this;
    const leftMs = Math.ceil(coolAtMs(relay) - this.nowMs);
    if (leftMs <= 0) return;
    action.reject(
      "cooldown",
      `action ${relay.account!.lastOnId} has already switched relay ${relay.name} on, and its cooldown lasts another ${leftMs} ms`,
    );
  }

  /** The contact or else the load: whether it shows the relay on. */
  protected sense(): boolean | null {
    const { contact, confirmation } = this.relay;
    return contact ? this.relay.read() : confirmation!.holds(this.seen);
  }

  /** Such as ", and flow.rate is 6 l/min". */
  protected loadInWords(): string {
    const reading = this.relay.confirmation?.reading;
    return reading ? `, and ${sampleInWords(reading, this.seen ?? reading.latest())}` : "";
  }

  protected leftInWords(): string {
    return this.relay.account?.leftInWords ?? "";
  }

  /** Without a contact, all that is known of the relay itself is its coil. */
  protected relayInWords(sensed: boolean): string {
    const { name, contact, coil } = this.relay;
    return contact
      ? `relay ${name} is ${sensed ? "on" : "off"}`
      : `the coil of relay ${name} is ${coil.read() ? "on" : "off"}`;
  }
}
