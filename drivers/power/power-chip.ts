import type { Action } from "../core/change.js";
import type { Clock } from "../core/clock.js";
import type { DriverContext } from "../core/context.js";
import { orNull } from "../core/errors.js";
import type { Driver } from "../core/kind.js";
import { ActionError } from "../core/outcome.js";
import { Registers, type Setting } from "../io/registers.js";
import { ADDRESS, LOWEST_MV, STEP_MV, type PowerProfile, type Rail } from "./profile.js";

// The values are second-hand, from public drivers, and none has been checked on a chip.
const CHIP_ID: readonly Setting[] = [[0x03, 0x4a, 0xcf]];
/** Each of these has a bit, from bit 0 of the first register on, and a register for its voltage. */
const RAILS = ["aldo1", "aldo2", "aldo3", "aldo4", "bldo1", "bldo2", "cpusldo", "dldo1", "dldo2"];
const FIRST_SWITCHES = 0x90;
const FIRST_VOLTAGE = 0x92;
const VOLTAGE_MASK = 0x1f;
/** An allowance for a rail to rise, and the chips on it to come out of reset. */
const RISE_MS = 20;

/**
 * An AXP2101. It only ever switches rails on: the ESP32's own supply, the charger and the rails
 * that the profile does not name stay as they are.
 */
export class PowerChip implements Driver {
  readonly #registers: Registers;
  readonly #clock: Clock;
  readonly #railsMv: PowerProfile["rails_mv"];

  constructor({ io, profile, clock, status }: DriverContext, { rails_mv }: PowerProfile) {
    this.#registers = new Registers(io, profile.i2c!, ADDRESS, "the AXP2101");
    this.#clock = clock;
    this.#railsMv = rails_mv;
    status.warn(() => this.lostRail());
    // If this fails, the status says why, and the audio tries again when it is called.
    orNull(() => this.switchOn());
  }

  setUp(): Promise<void> {
    return new Promise((resolve) => this.#clock.after(RISE_MS, resolve));
  }

  /** The first rail that is not as the profile has it, in words. It does not measure a voltage. */
  lostRail(): string | undefined {
    for (const rail of Object.keys(this.#railsMv) as Rail[]) {
      const mismatch = this.#registers.mismatch(this.settingsOf(rail));
      if (mismatch)
        return `rail ${rail} of ${this.#registers.chip} is off or at another voltage: ${mismatch}`;
    }
    return undefined;
  }

  async restore(action: Action): Promise<void> {
    if (!this.lostRail()) return;
    this.switchOn();
    action.extend(RISE_MS);
    await action.sleep(RISE_MS);
  }

  /** The rails stay on, since the codec on them has yet to fade out. */
  shutDown(): void {
    this.#registers.close();
  }

  private switchOn(): void {
    const registers = this.#registers;
    const other = registers.mismatch(CHIP_ID);
    if (other)
      throw new ActionError(
        "wrong_chip",
        `another chip answers in place of ${registers.chip}: ${other}`,
      );
    for (const rail of Object.keys(this.#railsMv) as Rail[]) {
      // The voltage is read back before the rail is switched on.
      for (const [register, value, mask] of this.settingsOf(rail))
        registers.store([[register, (registers.read(register) & ~mask) | value, mask]]);
    }
  }

  private settingsOf(rail: Rail): Required<Setting>[] {
    const index = RAILS.indexOf(rail);
    const bit = 1 << (index % 8);
    return [
      [FIRST_VOLTAGE + index, (this.#railsMv[rail]! - LOWEST_MV) / STEP_MV, VOLTAGE_MASK],
      [FIRST_SWITCHES + (index >> 3), bit, bit],
    ];
  }
}
