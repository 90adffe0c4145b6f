import type { Level } from "../../io/io.js";
import type { AmplifierProfile } from "../profile.js";
import type { Wiring } from "../../../hosts/virtual-board/kind-model.js";
import type { Expander } from "../../../hosts/virtual-board/pins/expanders.js";
import type { Pins } from "../../../hosts/virtual-board/pins/pins.js";
import type { World } from "../../../hosts/virtual-board/world.js";

/**
 * The power amplifier. A resistor holds its enable line off; a board without that line has it
 * always on.
 */
export class Amplifier {
  readonly hasEnable: boolean;
  readonly expander?: Expander;
  onSwitch?: () => void;
  isPowered = (): boolean => true;
  readonly #world: World;
  readonly #pins: Pins;
  readonly #pin?: number;
  readonly #offLevel: Level;

  constructor({ world, expanders }: Wiring, wiring?: AmplifierProfile) {
    this.#world = world;
    this.#pins = expanders.pinsOf(wiring ?? {});
    this.hasEnable = wiring !== undefined;
    this.#offLevel = wiring?.active_low ? 1 : 0;
    if (!wiring) return;
    this.expander = wiring.expander && expanders.chipAt(wiring.expander);
    this.#pin = wiring.pin;
    this.#pins.pull(wiring.pin, this.#offLevel);
    this.#pins.watch(wiring.pin, () => this.onSwitch?.());
  }

  get on(): boolean {
    if (this.#world.faults.has("amplifier_stuck_off") || !this.isPowered()) return false;
    return this.#pin === undefined || this.#pins.level(this.#pin) !== this.#offLevel;
  }

  /** After `amplifier_stuck_off` has started or ended. */
  refresh(): void {
    const shorted = this.#world.faults.has("amplifier_stuck_off");
    if (this.#pin !== undefined) this.#pins.drive(this.#pin, shorted ? this.#offLevel : undefined);
  }
}
