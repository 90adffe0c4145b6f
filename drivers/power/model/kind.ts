import type { I2CChip } from "../../../hosts/virtual-board/i2c.js";
import type { KindModel } from "../../../hosts/virtual-board/kind-model.js";
import type { PowerProfile, PowerValues } from "../profile.js";

/** The register and bit that switch each regulator, and the register of its voltage. */
const REGULATORS: Readonly<Record<string, readonly [number, number, number]>> = {
  aldo1: [0x90, 0x01, 0x92],
  aldo2: [0x90, 0x02, 0x93],
  aldo3: [0x90, 0x04, 0x94],
  aldo4: [0x90, 0x08, 0x95],
  bldo1: [0x90, 0x10, 0x96],
  bldo2: [0x90, 0x20, 0x97],
  dldo1: [0x90, 0x80, 0x99],
  dldo2: [0x91, 0x01, 0x9a],
};

export const powerModel: KindModel<
  PowerValues,
  { powerChip: AXP2101 | undefined },
  { power_chip?: { rails_mv: Record<string, number> } }
> = {
  faults: { rails_off: "Once: the power chip switches the rails of the profile off." },
  canHave: ({ power_chip }) => power_chip !== undefined,
  fit({ world, i2c }, { power_chip }) {
    const powerChip = power_chip && new AXP2101(power_chip.rails_mv);
    if (powerChip) i2c.attach(0x34, powerChip);
    return {
      parts: { powerChip },
      state: () => (powerChip ? { power_chip: { rails_mv: powerChip.railsMv } } : {}),
      onFault(name) {
        if (name !== "rails_off" || !world.faults.has(name)) return;
        powerChip?.reset();
        world.faults.end(name);
      },
      onPowerCut: () => powerChip?.reset(),
    };
  },
};

/**
 * What a real one starts with is set at the factory for each board. This one starts with the
 * profile's rails off, and the audio needs all of them.
 */
export class AXP2101 implements I2CChip {
  readonly registers = new Uint8Array(256);
  onSwitch?: () => void;
  readonly #neededMv: PowerProfile["rails_mv"];

  constructor(neededMv: PowerProfile["rails_mv"]) {
    this.#neededMv = neededMv;
    this.reset();
  }

  /** 0 for one that is off. */
  get railsMv(): Record<string, number> {
    return Object.fromEntries(Object.keys(REGULATORS).map((name) => [name, this.#mvOf(name)]));
  }

  get isOn(): boolean {
    return Object.entries(this.#neededMv).every(([name, mv]) => this.#mvOf(name) === mv);
  }

  reset(): void {
    this.#change(() => {
      this.registers.fill(0);
      this.registers[0x03] = 0x4a;
      // The first converter, at 3.3 V, supplies the ESP32.
      this.registers[0x80] = 0x01;
      this.registers[0x82] = 0x12;
    });
  }

  read(register: number): number {
    return this.registers[register];
  }

  write(register: number, value: number): void {
    if (register > 0x03) this.#change(() => (this.registers[register] = value));
  }

  #mvOf(name: string): number {
    const [switches, bit, voltage] = REGULATORS[name];
    return this.registers[switches] & bit ? 500 + 100 * (this.registers[voltage] & 0x1f) : 0;
  }

  #change(act: () => void): void {
    const wasOn = this.isOn;
    act();
    if (this.isOn !== wasOn) this.onSwitch?.();
  }
}
