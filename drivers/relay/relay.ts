import type { Change } from "../core/change.js";
import { Confirmation, type Guarded } from "../core/confirmation.js";
import { ActionError, type Json, type Outcome, type Status } from "../core/outcome.js";
import { orNull } from "../core/errors.js";
import { Account } from "./account.js";
import type { RelayProfile } from "./profile.js";
import { Coil, TIME_UP, type CoilBank } from "./coil.js";
import { DebouncedInput, type InputOwner } from "../io/debounced-input.js";
import { ExpanderCoil } from "./expander-coil.js";
import { Interlock, type Interlocked } from "./interlock.js";
import type { Stepper } from "../core/stepper.js";

export interface Bank extends CoilBank {
  readonly relays: readonly Relay[];
  /** The change that confirms a drop which the device made by itself. */
  switchingOff(relay: Relay): Change<boolean>;
}

/**
 * A coil, and perhaps an auxiliary contact that shows what the coil achieved. `switching` works it.
 */
export class Relay implements Interlocked, InputOwner, Guarded {
  readonly bank: Bank;
  readonly name: string;
  readonly profile: RelayProfile;
  /**
   * Interlocked relays share a queue, so that "this off, that on" keeps its order. Safety does not
   * rest on that.
   */
  readonly resource: string;
  readonly coil: Coil;
  readonly contact: DebouncedInput | undefined;
  target: boolean;
  /** Of the switch that is under way. */
  stepper: Stepper | undefined;
  /** The contact as subscribers to the status last had reason to see it. */
  #announced: boolean | null;
  #switchOff: { action_id: string; status: Status; reason: string | undefined } | undefined;
  // Few relays need these, and `declare` spares the others their slots.
  declare readonly confirmation?: Confirmation;
  declare readonly account?: Account;
  /** Set while the end of the time limit is part of the switch under way, as with a pulse. */
  declare expectsTimeUp?: boolean;
  /** The action that last switched it on in a script, since the start. */
  declare lastOnId?: string;
  /** Why the device has switched it off, until it is next switched on. */
  declare lostReason?: string;
  /** Without a contact: since when its pad has been seen off. */
  declare private padOffAtMs?: number;

  constructor(bank: Bank, name: string, resource: string) {
    this.bank = bank;
    this.name = name;
    this.resource = resource;
    this.profile = bank.context.profile.relays[name];
    const { contact, safe_on, confirm, expander } = this.profile;
    this.coil = new (expander ? ExpanderCoil : Coil)(bank, name, this.profile);
    if (confirm) this.confirmation = new Confirmation(bank.context, confirm, this);
    const { cooldown_ms, daily_on_ms, daily_amount } = this.profile;
    if (cooldown_ms ?? daily_on_ms ?? daily_amount) this.account = new Account(bank.context, this);
    if (!contact && this.interlock.partnerNames.length > 0) this.padOffAtMs = Infinity;
    orNull(() => this.notePad());
    this.target = this.#announced = safe_on;
    this.contact =
      contact &&
      new DebouncedInput(bank.context, this, {
        what: `the contact of relay ${name}`,
        pin: contact.pin,
        pullUp: true,
        activeLevel: contact.normally_closed ? 1 : 0,
        debounceMs: contact.debounce_ms,
      });
    this.contact?.awaitRest();
  }

  get isOn(): boolean {
    return this.coil.on;
  }

  get interlock(): Interlock {
    return new Interlock(this.bank.context, this.bank.relays, this.name);
  }

  /** The longest from driving the coil to the answer. */
  get switchMs(): number {
    const { operate_ms, contact } = this.profile;
    return operate_ms + (contact?.debounce_ms ?? 0);
  }

  /** The time until the device switches the relay off, if it is going to. */
  get offInMs(): number | undefined {
    const { offAtMs } = this.coil;
    if (offAtMs === Infinity || !this.coil.on) return undefined;
    return Math.max(0, Math.round(offAtMs - this.nowMs()));
  }

  /**
   * Until when the armature may be answering the coil's last change with nothing to show for it.
   */
  get landsAtMs(): number {
    const { changedAtMs } = this.coil;
    return this.contact && this.contact.edgeAtMs > changedAtMs
      ? changedAtMs
      : changedAtMs + this.profile.operate_ms;
  }

  /**
   * Whether the debounced contact shows the relay on; null while it bounces, or if there is none.
   */
  read(): boolean | null {
    return this.contact?.read() ?? null;
  }

  /** Without a contact, it counts as open `operate_ms` after its pad was seen off. */
  clearAtMs(deadTimeMs: number): number {
    const { contact, coil } = this;
    if (contact?.sample()) throw new Error("its contact reads closed");
    this.notePad();
    if (coil.on || coil.read()) throw new Error("its coil is driven");
    if (contact) return Math.max(contact.edgeAtMs + deadTimeMs, contact.restAtMs, this.landsAtMs);
    return Math.max(this.padOffAtMs! + this.profile.operate_ms, this.landsAtMs) + deadTimeMs;
  }

  /** Call it whenever the coil has been switched. */
  notePad(): void {
    if (this.padOffAtMs === undefined) return;
    const wasOffAtMs = this.padOffAtMs;
    // In this order, a pad that cannot be read counts as driven.
    this.padOffAtMs = Infinity;
    if (!this.coil.on && !this.coil.read()) this.padOffAtMs = Math.min(wasOffAtMs, this.nowMs());
  }

  /** The time limit has ended. The hardware timer has dropped the coil, or is about to. */
  expire(): void {
    if (this.expectsTimeUp) {
      this.drop();
      return this.stepper?.wakeBy(this.nowMs());
    }
    this.stepper?.action.cancel("time_up", TIME_UP);
    this.switchOffByItself("timed_switch_off");
  }

  onLost(reason: string): void {
    this.lostReason = reason;
    this.stepper?.fail(new ActionError("reading_lost", reason));
    this.switchOffByItself("safety_switch_off", reason);
  }

  /** Hears how a switch-off of the device's own ended. */
  onOutcome({ envelope: { action_id, status, error } }: Outcome): void {
    const reason = this.#switchOff?.reason;
    this.#switchOff = { action_id, status, reason };
    const what = `${reason ? "safety" : "timed"} switch-off of relay ${this.name}`;
    this.bank.context.log(
      `${what}${reason ? `, as ${reason}` : ""}: ${status}${error ? `: ${error.message}` : ""}`,
    );
  }

  onEdge(restAtMs: number): boolean {
    this.stepper?.wakeBy(restAtMs);
    return this.stepper !== undefined;
  }

  onRest(closed: boolean | null): void {
    if (this.stepper || closed === this.#announced) return;
    this.#announced = closed;
    this.bank.context.status.changed.notify();
  }

  /**
   * A switch has ended, which subscribers hear of anyway. From here on, a movement of the contact
   * is drift.
   */
  endSwitch(): void {
    this.stepper = undefined;
    this.expectsTimeUp &&= undefined;
    this.account?.lookIn(0);
    if (!this.contact) return;
    this.#announced = orNull(() => this.read());
    if (this.#announced === null) this.contact.awaitRest();
  }

  status(): Json {
    const { contact, confirmation, profile } = this;
    // What a pulse has moved stays moved, so that says nothing of the relay.
    const isSensed = confirmation !== undefined && profile.pulse_ms === undefined;
    const actual = orNull(() => (isSensed && !contact ? this.readLoad() : this.read()));
    const target = this.target && !this.coil.timeUp;
    return {
      target,
      actual,
      settled: actual === target && !this.isMoving(),
      feedback: contact !== undefined || isSensed,
      off_in_ms: this.offInMs,
      switch_off: this.#switchOff,
      ...this.account?.left,
    };
  }

  /** Throws if a pin cannot be read. */
  warning(): string | undefined {
    const driven = this.coil.read();
    const closed = this.read();
    if (this.coil.timeUp) return undefined;
    if (driven !== this.coil.on) return `the pad of relay ${this.name} is not at the level written`;
    if (this.isMoving() || closed === null || (closed === driven && closed === this.target))
      return this.lostReason && `the device switched relay ${this.name} off: ${this.lostReason}`;
    const contact = `its coil is ${driven ? "on" : "off"} and its contact reads ${closed ? "closed" : "open"}`;
    return `relay ${this.name} should be ${this.target ? "on" : "off"}, but ${contact}`;
  }

  shutDown(): void {
    this.confirmation?.stopGuarding();
    this.coil.close();
    this.account?.close();
    this.contact?.close();
  }

  /** A reading that held before the switch says nothing of the relay. */
  private readLoad(): boolean | null {
    const holds = this.confirmation!.holds();
    return holds && this.confirmation!.heldBefore ? null : holds;
  }

  private drop(): void {
    this.target = false;
    orNull(() => this.coil.drop());
    this.account?.lookIn(0);
  }

  private switchOffByItself(tool: string, reason?: string): void {
    const { bank } = this;
    this.drop();
    this.#switchOff = { action_id: "", status: "accepted", reason };
    // Urgent: it runs before every call that is still waiting, so it undoes none of them.
    const options = { caller: this, urgent: true };
    const { receipt } = bank.context.actions.submit(tool, bank.switchingOff(this), options);
    this.#switchOff.action_id = receipt.envelope.action_id;
    if (reason) bank.context.status.changed.notify();
  }

  private isMoving(): boolean {
    return this.stepper !== undefined || this.landsAtMs > this.nowMs();
  }

  private nowMs(): number {
    return this.bank.context.clock.nowMs();
  }
}
