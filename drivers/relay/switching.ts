import type { Action, Change, Thenable } from "../core/change.js";
import { ActionError } from "../core/outcome.js";
import { LIGHT_ACTION, type ActionCost } from "../core/limits.js";
import { TIME_UP } from "./coil.js";
import type { Relay } from "./relay.js";
import { Stepper, type Steps } from "../core/stepper.js";

const PAD = ["pad_level"] as const;
const PAD_AND_CONTACT = ["pad_level", "contact_feedback"] as const;

/**
 * Drives the coil and waits until the contact has followed. It cannot tell that the load has power.
 * Sixteen may wait for each relay, so whatever can be a getter is one. Constants are on the
 * prototypes, where XS reads them several times as fast as it calls a getter.
 */
abstract class Switching implements Change<boolean>, Steps {
  declare readonly relay: Relay;
  /** Undefined until this change has driven the coil. */
  declare drivenAtMs?: number;
  declare readonly target: boolean;
  declare readonly cost: ActionCost;
  declare readonly hasPlainDetails: boolean;

  static {
    Object.assign(this.prototype, { cost: LIGHT_ACTION, hasPlainDetails: true });
  }

  constructor(relay: Relay) {
    this.relay = relay;
  }

  abstract makeSafe(status: string): void;
  /** Drives the coil, or returns the time at which to try again. */
  protected abstract drive(action: Action, nowMs: number): number | undefined;

  get resource(): string {
    return this.relay.resource;
  }

  get durationMs(): number {
    return this.relay.switchMs;
  }

  get evidence(): Change["evidence"] {
    return this.relay.contact ? PAD_AND_CONTACT : PAD;
  }

  get awaited(): string {
    return `the contact of relay ${this.relay.name} to come to rest`;
  }

  /** Absent without a contact, which makes the result `unverified`. */
  get read(): (() => boolean | null) | undefined {
    return this.relay.contact && (() => this.relay.read());
  }

  run(action: Action): Thenable {
    this.relay.stepper = new Stepper(this.relay.bank.context, action, this);
    return this.relay.stepper.run(this.durationMs);
  }

  step(action: Action, nowMs: number): number | undefined {
    const { relay, target } = this;
    if (this.drivenAtMs === undefined) {
      const retryAtMs = this.drive(action, nowMs);
      if (retryAtMs !== undefined) return retryAtMs;
      this.drivenAtMs = nowMs = relay.bank.context.clock.nowMs();
      action.observed("pad_level", this.checkPad(target));
    }
    if (!relay.contact) {
      if (target) this.checkTime();
      const { landsAtMs } = relay;
      return landsAtMs > nowMs ? landsAtMs : undefined;
    }
    const closed = relay.read();
    if (target) this.checkTime();
    const { operate_ms } = relay.profile;
    const contact = relay.profile.contact!;
    if (closed === null) return relay.contact.restAtMs;
    if (closed === target) {
      if (relay.landsAtMs > nowMs) return relay.landsAtMs;
      action.observed(
        "contact_feedback",
        `the contact has shown ${target ? "on" : "off"} for ${contact.debounce_ms} ms`,
      );
      return undefined;
    }
    // A wrong contact is debounced like a right one. An edge brings the next step forward.
    const stuckAtMs =
      Math.max(relay.coil.changedAtMs + operate_ms, this.drivenAtMs) + contact.debounce_ms;
    if (nowMs < stuckAtMs) return stuckAtMs;
    const stuck = `the contact of relay ${relay.name} stayed ${target ? "open" : "closed"} past its ${operate_ms} ms`;
    return action.fail("contact_stuck", `${stuck}; the coil is ${this.coilAfterFailure()}`);
  }

  leave(): void {
    this.relay.endSwitch();
  }

  describe(on: boolean): string {
    return `relay ${this.relay.name} is ${on ? "on" : "off"}${this.plan()}`;
  }

  describeOutput(): string {
    return `relay ${this.relay.name} was switched ${this.target ? "on" : "off"}${this.plan()}`;
  }

  /**
   * The verdict asks for these just before its last read, so a coil that was dropped meanwhile is
   * not confirmed.
   */
  details(): { name: string; off_in_ms: number | undefined } {
    if (this.target) this.checkTime();
    const { name, offInMs, account } = this.relay;
    const details = { name, off_in_ms: offInMs };
    return account ? { ...details, ...account.left } : details;
  }

  protected coilAfterFailure(): string {
    return "off";
  }

  plan(): string {
    const { offInMs, account } = this.relay;
    const off = offInMs === undefined ? "" : `, and the device will switch it off in ${offInMs} ms`;
    return account ? off + account.leftInWords : off;
  }

  private checkPad(target: boolean): string {
    try {
      return this.relay.coil.check(target);
    } catch (mismatch) {
      if (target) this.checkTime();
      throw mismatch;
    }
  }

  /** For an on. */
  private checkTime(): void {
    if (this.drivenAtMs !== undefined && !this.relay.coil.on) {
      throw new ActionError("time_up", TIME_UP, { status: "cancelled" });
    }
  }
}

export class SwitchingOff extends Switching {
  static {
    Object.assign(this.prototype, { target: false });
  }

  get stops(): string {
    return this.relay.name;
  }

  /** A coil that is off needs no write, which a pin that is closed would refuse. */
  makeSafe(): void {
    const { coil } = this.relay;
    this.relay.target = false;
    if (coil.on || coil.timeUp) coil.drop();
  }

  protected drive(): undefined {
    const { relay } = this;
    relay.target = false;
    relay.coil.drop();
    relay.notePad();
  }
}

/** A relay whose safe state is on has no interlock and no longest on-time. */
export class SwitchingSafelyOn extends Switching {
  static {
    Object.assign(this.prototype, { target: true });
  }

  get stops(): string {
    return `${this.relay.name} on`;
  }

  makeSafe(): void {
    this.drive();
  }

  protected drive(): undefined {
    this.relay.target = true;
    this.relay.coil.goSafe();
  }

  protected override coilAfterFailure(): string {
    return "on, which is its safe state";
  }
}

/** With `forMs` the device switches it off again by itself. */
export class SwitchingOn extends Switching {
  declare readonly forMs: number;
  /** For a dose. */
  declare amount?: number;
  /** For a pulse that stops something, which waits for no flash. */
  declare isStop?: true;
  /** The end of the dead time that this change has begun to wait out. */
  declare private clearAtMs?: number;

  constructor(relay: Relay, forMs: number) {
    super(relay);
    this.forMs = forMs;
  }

  static {
    Object.assign(this.prototype, { target: true });
  }

  /**
   * Left on, the coil would close a stuck contact whenever it came free. A coil that was not
   * touched stays as it is.
   */
  makeSafe(status: string): void {
    if (this.drivenAtMs === undefined) return;
    this.drivenAtMs = undefined;
    const { relay } = this;
    if (status === "cancelled") relay.target = false;
    // A coil that the timer has dropped is left to the timed switch-off, which is due.
    if (relay.coil.on) relay.coil.drop();
  }

  protected drive(action: Action, nowMs: number): number | undefined {
    const { relay } = this;
    const { coil } = relay;
    // The timer has dropped the coil, and the task has not heard yet. This call is the later one,
    // so it stands.
    if (coil.timeUp) {
      relay.target = false;
      coil.drop();
    }
    const { interlocks } = relay.bank.context.profile;
    const latestMs = this.clearAtMs && Math.max(this.clearAtMs, nowMs);
    const clearAtMs =
      interlocks.length > 0 ? relay.interlock.clearAtMs(action, latestMs) : -Infinity;
    // A coil that was just dropped gets its time too, or a cancelled "off" would restart the
    // longest on-time.
    const wasOn = coil.on;
    const readyAtMs = wasOn ? clearAtMs : Math.max(clearAtMs, relay.landsAtMs);
    if (readyAtMs > nowMs) {
      if (readyAtMs > (this.clearAtMs ?? 0))
        relay.stepper!.expect(readyAtMs - nowMs + relay.switchMs);
      return (this.clearAtMs = readyAtMs);
    }
    // Throws before the coil is driven if the contact cannot be read.
    relay.contact?.read();
    const { account, profile } = relay;
    let { forMs } = this;
    // A repeat would give a run that ends by itself a second time.
    if ((account || forMs < Infinity || profile.max_on_ms) && !this.isStop) {
      if (account) forMs = account.pay(action, this);
      action.record();
    }
    if (coil.energise(forMs)) {
      relay.target = true;
      account?.begin(action, this);
      if (interlocks.length > 0) relay.notePad();
      return undefined;
    }
    if (coil.timeUp) return nowMs;
    // The new limit ended before the coil could be driven.
    throw new ActionError("time_up", TIME_UP, { status: "cancelled" });
  }

  protected override coilAfterFailure(): string {
    return "off again";
  }
}
