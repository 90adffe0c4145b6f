import type { Action, Change } from "../action/change.js";
import { ActionError, type Json } from "../action/outcome.js";
import type { DriverContext } from "../context.js";
import { orNull } from "../errors.js";
import type { RelayProfile } from "../profile/profile.js";
import { Coil } from "./coil.js";
import { DebouncedInput } from "./debounced-input.js";
import { Interlock, type Interlocked } from "./interlock.js";
import { OffTimer } from "./off-timer.js";
import { switching } from "./switching.js";

const POLL_MS = 1;

/** A coil, and perhaps an auxiliary contact that shows what the coil achieved. */
export class Relay implements Interlocked {
  readonly name: string;
  readonly profile: RelayProfile;
  /** Interlocked relays share a queue, so that "this off, that on" keeps its order. Safety does not rest on that. */
  readonly resource: string;
  readonly interlock: Interlock;
  readonly #context: DriverContext;
  readonly #coil: Coil;
  readonly #contact: DebouncedInput | undefined;
  readonly #offTimer: OffTimer;
  #target: boolean;
  #action: Action | undefined;
  /** The contact as subscribers to the status last had reason to see it. */
  #announced: boolean | null;

  constructor(context: DriverContext, name: string) {
    const profile = context.profile.relays[name];
    const group = context.profile.interlocks.find(({ relays }) => relays.includes(name));
    this.#coil = new Coil(context, name, profile);
    this.name = name;
    this.profile = profile;
    this.resource = group ? `relays ${group.relays.join(", ")}` : `relay ${name}`;
    this.interlock = new Interlock(context.clock);
    this.#context = context;
    this.#offTimer = new OffTimer(context, name, () => this.cut());
    this.#target = this.#announced = profile.safe_on;
    this.#contact =
      profile.contact &&
      new DebouncedInput(context, {
        what: `the contact of relay ${name}`,
        pin: profile.contact.pin,
        pullUp: true,
        activeLevel: profile.contact.normally_closed ? 1 : 0,
        debounceMs: profile.contact.debounce_ms,
        onRest: (closed) => this.noteDrift(closed),
      });
  }

  /** The longest from driving the coil to the answer. */
  get switchMs(): number {
    return this.profile.operate_ms + (this.profile.contact?.debounce_ms ?? 0);
  }

  /** The time until the device switches the relay off, if it is going to. */
  get offInMs(): number | undefined {
    return this.#offTimer.dueInMs;
  }

  /** Whether the debounced contact shows the relay on; null while it bounces, or if there is none. */
  read(): boolean | null {
    return this.#contact?.read() ?? null;
  }

  /**
   * Resolves once the contact has followed the coil. It cannot tell that the load has power. Whatever goes wrong
   * after the coil was driven, it is left off.
   */
  async set(action: Action, on: boolean, forMs = Infinity): Promise<void> {
    this.#action = action;
    try {
      await (on ? this.switchOn(action, forMs) : this.switch(action, false, Infinity));
    } finally {
      this.#action = undefined;
      this.#announced = orNull(() => this.read());
    }
  }

  clearAtMs(deadTimeMs: number): number {
    if (!this.#contact) throw new Error("it has no contact to read");
    if (this.#contact.sample()) throw new Error("its contact reads closed");
    if (this.#coil.on || this.#coil.read()) throw new Error("its coil is driven");
    const openAtMs = this.#contact.edgeAtMs + Math.max(deadTimeMs, this.profile.contact!.debounce_ms);
    return Math.max(openAtMs, this.#context.clock.nowMs() + this.inFlightMs());
  }

  status(): Json {
    const actual = orNull(() => this.read());
    return {
      target: this.#target,
      actual,
      settled: actual === this.#target && !this.#action && this.inFlightMs() === 0,
      feedback: this.#contact !== undefined,
      off_in_ms: this.offInMs,
      switch_off: this.#offTimer.last,
    };
  }

  /** Throws if a pin cannot be read. */
  warning(): string | undefined {
    const driven = this.#coil.read();
    const closed = this.read();
    if (driven !== this.#coil.on) return `the pad of relay ${this.name} is not at the level written`;
    if (this.#action || this.inFlightMs() > 0 || closed === null) return undefined;
    if (closed === driven && closed === this.#target) return undefined;
    const contact = `its coil is ${driven ? "on" : "off"} and its contact reads ${closed ? "closed" : "open"}`;
    return `relay ${this.name} should be ${this.#target ? "on" : "off"}, but ${contact}`;
  }

  shutDown(): void {
    this.#offTimer.set(Infinity);
    this.#coil.close();
    this.#contact?.close();
  }

  private async switchOn(action: Action, forMs: number): Promise<void> {
    // A coil that was just dropped gets its time too, or a cancelled "off" would restart the longest on-time.
    const waitMs = Math.max(this.interlock.remainingMs(action), this.#coil.on ? 0 : this.inFlightMs());
    if (waitMs > 0) {
      action.expect(waitMs + this.switchMs);
      await action.sleep(Math.floor(waitMs) + 1);
    }
    this.interlock.check(action);
    // Throws before the coil is driven if the contact cannot be read.
    this.read();
    try {
      await this.switch(action, true, forMs);
    } catch (error) {
      // Left on, the coil would close a stuck contact whenever it came free.
      this.#coil.drop();
      if (!this.#coil.on) this.#offTimer.set(Infinity);
      if (error instanceof ActionError && error.status === "cancelled") this.#target = false;
      throw error;
    }
  }

  private async switch(action: Action, on: boolean, forMs: number): Promise<void> {
    const { pin, active_low, max_on_ms = Infinity } = this.profile;
    this.#target = on;
    this.#coil.drive(on);
    // The longest on-time counts from the coil's change, so a repeat cannot stretch it.
    const offAtMs = Math.min(this.#context.clock.nowMs() + forMs, this.#coil.changedAtMs + max_on_ms);
    this.#offTimer.set(on ? offAtMs : Infinity);
    const driven = this.#coil.read();
    const pad = `pin ${pin} reads ${driven === active_low ? "low" : "high"}`;
    if (driven !== on) action.fail("pad_mismatch", `${pad} against the level written: look for a short circuit`);
    action.observed("pad_level", pad);
    if (this.#contact) await this.awaitContact(action, on);
    else await action.sleep(this.inFlightMs());
  }

  private async awaitContact(action: Action, on: boolean): Promise<void> {
    const { operate_ms, contact } = this.profile;
    let lateAtMs = Infinity;
    await action.poll(`the contact of relay ${this.name} to come to rest`, POLL_MS, () => {
      const nowMs = this.#context.clock.nowMs();
      const closed = this.read();
      if (closed === on) return this.inFlightMs() === 0;
      if (nowMs >= this.#coil.changedAtMs + operate_ms) lateAtMs = Math.min(lateAtMs, nowMs);
      // A wrong contact is debounced like a right one.
      if (closed === null || nowMs < lateAtMs + contact!.debounce_ms) return false;
      const stuck = `the contact of relay ${this.name} stayed ${on ? "open" : "closed"} past its ${operate_ms} ms`;
      return action.fail("contact_stuck", `${stuck}; the coil is ${on ? "off again" : "off"}`);
    });
    action.observed("contact_feedback", `the contact has shown ${on ? "on" : "off"} for ${contact!.debounce_ms} ms`);
  }

  /** For how much longer the armature may still be answering the coil's last change with nothing to show for it. */
  private inFlightMs(): number {
    if (this.#contact && this.#contact.edgeAtMs > this.#coil.changedAtMs) return 0;
    return Math.max(0, this.#coil.changedAtMs + this.profile.operate_ms - this.#context.clock.nowMs());
  }

  private cut(): Change<boolean> {
    this.#action?.cancel("time_up", "the on-time ran out before the call had ended");
    this.#target = false;
    this.#coil.drop();
    return switching(this, false);
  }

  private noteDrift(closed: boolean | null): void {
    if (this.#action || closed === this.#announced) return;
    this.#announced = closed;
    this.#context.status.changed.notify();
  }
}
