import { ActionError } from "../core/outcome.js";
import type { Timer } from "../core/clock.js";
import type { DriverContext } from "../core/context.js";
import { messageOf } from "../core/errors.js";
import type { Change } from "../core/change.js";
import type { Driver } from "../core/kind.js";
import { nameParts } from "../core/parts.js";
import type { TimeLimits } from "../io/io.js";
import { switchingOff } from "./changes.js";
import { queueNames } from "./interlock.js";
import type { RelayValues } from "./profile.js";
import { Relay, type Bank } from "./relay.js";
import { setRelay } from "./set-relay.js";

const NO_TIMER = "the timer for time limits could not be opened";

/**
 * A board's relays, with the one hardware timer that drops their coils and the one timer that
 * confirms it.
 */
export class RelayBank implements Bank, Driver {
  readonly context: DriverContext<RelayValues>;
  readonly relays: readonly Relay[];
  /** Those that no other part has taken. */
  own: readonly Relay[];
  #removeTool: (() => void) | undefined;
  readonly #limits: TimeLimits | undefined;
  readonly #whyNoLimits: unknown;
  #timer: Timer | undefined;
  #timerAtMs = Infinity;

  constructor(context: DriverContext<RelayValues>) {
    const { profile, io } = context;
    const queues = queueNames(profile);
    this.context = context;
    this.own = this.relays = Object.keys(profile.relays).map(
      (name) => new Relay(this, name, queues.get(name) ?? `relay ${name}`),
    );
    try {
      this.#limits = new io.TimeLimits({ count: this.relays.length });
    } catch (cause) {
      this.#whyNoLimits = cause;
    }
  }

  get hardware(): string | undefined {
    return this.own.length > 0 ? nameParts("relay", this.own) : undefined;
  }

  get hasScripts(): boolean {
    return this.relays.some(({ profile }) => profile.meter ?? profile.confirm ?? profile.pulse_ms);
  }

  /** Without the timer, no coil is switched on that would need it. */
  get limits(): TimeLimits {
    if (this.#limits) return this.#limits;
    throw new ActionError("timer_error", NO_TIMER, { cause: this.#whyNoLimits });
  }

  /** Lists `set_relay` for the relays that are its own. */
  addTool(): void {
    this.#removeTool?.();
    this.#removeTool = this.own.length > 0 ? this.context.tools.add(setRelay(this.own)) : undefined;
  }

  /** Hands a relay to another part, which from then on answers for making it safe. */
  lend(name: string): Relay {
    const relay = this.own.find((each) => each.name === name)!;
    this.own = this.own.filter((other) => other !== relay);
    this.addTool();
    return relay;
  }

  switchingOff(relay: Relay): Change<boolean> {
    return switchingOff(relay);
  }

  expireBy(atMs: number): void {
    if (atMs >= this.#timerAtMs) return;
    const { clock } = this.context;
    this.#timer?.cancel();
    this.#timerAtMs = atMs;
    this.#timer = clock.after(atMs - clock.nowMs(), () => this.expire());
  }

  moving(): string | undefined {
    const timed = this.relays.find(({ offInMs }) => offInMs !== undefined);
    return timed && `relay ${timed.name} is in a timed run`;
  }

  warning(): string | undefined {
    return this.#limits ? undefined : `${NO_TIMER}: ${messageOf(this.#whyNoLimits)}`;
  }

  shutDown(): void {
    this.#timer?.cancel();
    for (const relay of this.relays) relay.shutDown();
    this.#limits?.close();
  }

  private expire(): void {
    const nowMs = Math.max(this.#timerAtMs, this.context.clock.nowMs());
    this.#timer = undefined;
    this.#timerAtMs = Infinity;
    for (const relay of this.relays) {
      if (relay.coil.offAtMs <= nowMs) relay.expire();
      else this.expireBy(relay.coil.offAtMs);
    }
  }
}
