import type { Timer } from "../../core/clock.js";
import type { RelayProfile } from "../profile.js";
import type { Wiring } from "../../../hosts/virtual-board/kind-model.js";
import type { Pins } from "../../../hosts/virtual-board/pins/pins.js";
import type { Load } from "../../../hosts/virtual-board/surroundings.js";
import { Trace } from "../../../hosts/virtual-board/trace.js";
import { tell, type World } from "../../../hosts/virtual-board/world.js";
import { bounce } from "../../../hosts/virtual-board/bounce.js";

/**
 * A coil, held off by a resistor, whose contacts follow it late and bouncing, within the profile's
 * operating time.
 */
export class Relay implements Load {
  /** 1 while the contacts were closed. */
  readonly trace = new Trace();
  readonly #world: World;
  readonly #pins: Pins;
  readonly #coilPins: Pins;
  readonly #name: string;
  readonly #wiring: RelayProfile;
  #closed = false;
  /** `#closed`, bounce aside. */
  #isPowered = false;
  #closes: number;
  #onPower: readonly ((isPowered: boolean) => void)[] = [];
  #changedAtMs = -Infinity;
  #forced?: boolean;
  #motion?: Timer;

  constructor({ world, pins, expanders, previous }: Wiring, name: string, wiring: RelayProfile) {
    this.#world = world;
    this.#pins = pins;
    this.#name = name;
    this.#wiring = wiring;
    this.#closes = (previous as { relays?: Record<string, Relay> })?.relays?.[name]?.closes ?? 0;
    this.#coilPins = expanders.pinsOf(wiring);
    this.#coilPins.pull(wiring.pin, wiring.active_low ? 1 : 0);
    this.#coilPins.watch(wiring.pin, () => this.follow());
    this.trace.add(world.timeline.nowMs, 0);
    this.#driveContactPin();
  }

  get closed(): boolean {
    this.#world.timeline.catchUp();
    return this.#closed;
  }

  get energized(): boolean {
    return this.#coilPins.level(this.#wiring.pin) === (this.#wiring.active_low ? 0 : 1);
  }

  get what(): string {
    return `relay ${this.#name}`;
  }

  /** How often the contacts have closed, bounce aside. */
  get closes(): number {
    this.#world.timeline.catchUp();
    return this.#closes;
  }

  watch(onPower: (isPowered: boolean) => void): void {
    this.#onPower = [...this.#onPower, onPower];
  }

  /** When the contacts last moved: after a change, its last bounce. */
  get changedAtMs(): number {
    this.#world.timeline.catchUp();
    return this.#changedAtMs;
  }

  /** The contacts fall open under a live coil, and stay so until the coil is next switched. */
  dropOut(): void {
    this.#world.timeline.catchUp();
    this.#motion?.cancel();
    this.#land(false);
  }

  /**
   * Holds this relay's contacts, as a weld or a finger would. `undefined` lets them follow the coil
   * again.
   */
  force(closed: boolean | undefined): void {
    this.#world.timeline.catchUp();
    this.#forced = closed;
    this.follow();
    if (closed !== undefined) this.#land(closed);
  }

  /** @internal After the coil or a fault has changed. */
  follow(): void {
    this.#motion?.cancel();
    const state = this.energized;
    if (
      state === this.#closed ||
      this.#forced !== undefined ||
      this.#world.faults.has("relay_stuck")
    )
      return this.#power(this.#closed);
    const { operate_ms: operateMs, contact } = this.#wiring;
    // A spring releases sooner than a coil pulls in.
    const delayMs = operateMs * this.#world.random.between(0.8, 1) * (state ? 0.5 : 0.3);
    const { timeline, observers } = this.#world;
    if (!contact) {
      // Only a contact on a pin can show a bounce. Without one, the host wakes only for a listener.
      const lagMs = observers.length + this.#onPower.length > 0 ? 0 : Infinity;
      this.#motion = timeline.after(delayMs, () => this.#land(state), lagMs);
      return;
    }
    const bounceMs = Math.min(2, operateMs / 5);
    this.#motion = bounce(this.#world, { delayMs, bounceMs, state }, (closed) => {
      this.#set(closed);
      this.#power(state);
    });
  }

  #land(closed: boolean): void {
    this.#set(closed);
    this.#power(closed);
  }

  #power(isPowered: boolean): void {
    if (isPowered === this.#isPowered) return;
    this.#isPowered = isPowered;
    if (isPowered) this.#closes++;
    for (let index = 0; index < this.#onPower.length; index++) this.#onPower[index](isPowered);
  }

  readonly #set = (closed: boolean): void => {
    if (closed === this.#closed) return;
    const atMs = (this.#changedAtMs = this.#world.timeline.nowMs);
    this.#closed = closed;
    this.trace.jump(atMs, +!closed, +closed);
    if (this.#wiring.contact) this.#driveContactPin();
    if (this.#world.observers.length > 0)
      tell(this.#world, { atMs, part: "relay", name: this.#name, value: closed });
  };

  /**
   * The auxiliary contact only ever grounds its pin: the pull-up is the firmware's to switch on.
   */
  #driveContactPin(): void {
    const { contact } = this.#wiring;
    if (contact)
      this.#pins.drive(contact.pin, this.#closed === contact.normally_closed ? undefined : 0);
  }
}
