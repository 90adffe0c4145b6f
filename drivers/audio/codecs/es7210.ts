import type { Action } from "../../core/change.js";
import type { DriverContext } from "../../core/context.js";
import { Registers, type Setting } from "../../io/registers.js";

// The values are second-hand, from Espressif's driver, and none has been checked on a chip.
const Register = {
  reset: 0x00,
  clocksOff: 0x01,
  mainClock: 0x02,
  powerDown: 0x06,
  oversampling: 0x07,
  mode: 0x08,
  initialTime: 0x09,
  powerUpTime: 0x0a,
  format: 0x11,
  slots: 0x12,
  mute: 0x15,
  highPass1: 0x22,
  highPass2: 0x23,
  analogPower: 0x40,
  bias: 0x41,
  gain1: 0x43,
  gain2: 0x44,
  power1: 0x47,
  power2: 0x48,
  powerOf1And2: 0x4b,
  powerOf3And4: 0x4c,
} as const;

const ALL_RESET = 0xff;
const CONVERTERS_HELD = 0x71;
const RUNNING = 0x41;
const OFF = 0xff;
const SELECTED_AT_30_DB = 0x1a;
/** An allowance for the reference, the microphones' bias and the high-pass filter. */
const WAKE_MS = 100;

/** Inputs 1 and 2, as left and right. Input 3 is often a copy of the output, which would pass for sound. */
const SETTINGS: readonly Setting[] = [
  [Register.initialTime, 0x30],
  [Register.powerUpTime, 0x30],
  [Register.highPass1, 0x0a, 0x3f],
  [Register.highPass2, 0x2a, 0x3f],
  [Register.mode, 0x10, 0x01], // slave
  [Register.oversampling, 0x20, 0x3f],
  [Register.mainClock, 0xc1], // for an MCLK of 256 frames
  [Register.format, 0x60], // 16-bit I2S
  [Register.slots, 0x00, 0x03], // no TDM
  [Register.mute, 0x00, 0x03],
  [Register.analogPower, 0x43, 0x83],
  [Register.bias, 0x70, 0x70], // 2.87 V
  [Register.gain1, SELECTED_AT_30_DB, 0x1f],
  [Register.gain2, SELECTED_AT_30_DB, 0x1f],
  [Register.power1, 0x08, 0x3f],
  [Register.power2, 0x08, 0x3f],
  [Register.powerOf1And2, 0x00],
  [Register.powerOf3And4, OFF, 0x0f],
  [Register.clocksOff, 0x34, 0x4b], // the clocks of 1 and 2 run
  [Register.powerDown, 0x00, 0x07],
];

/**
 * A converter for microphones, beside the codec. It is set up when something first listens, so a
 * board whose ES7210 is missing still plays.
 */
export class ES7210 {
  readonly #registers: Registers;
  /** After a restart of the MCU alone it is set up again, since the clocks have stopped meanwhile. */
  #isAwake = false;

  constructor({ io, profile }: DriverContext, address: number) {
    this.#registers = new Registers(io, profile.i2c!, address, "the ES7210");
  }

  /** The first setting that is not as configured, in words. Throws if the bus fails. */
  lostSetting(): string | undefined {
    const lost = this.#registers.mismatch([...SETTINGS, [Register.reset, RUNNING]]);
    return lost && `${this.#registers.chip} has lost its configuration: ${lost}`;
  }

  /** Resolves once its settings read back. It cannot tell that a microphone is attached. */
  async wake(action: Action): Promise<void> {
    if (this.#isAwake && !this.lostSetting()) return;
    const registers = this.#registers;
    this.#isAwake = false;
    action.extend(WAKE_MS);
    registers.write([
      [Register.reset, ALL_RESET],
      [Register.reset, RUNNING],
    ]);
    registers.store(SETTINGS);
    registers.write([[Register.reset, CONVERTERS_HELD]]);
    registers.store([[Register.reset, RUNNING]]);
    await action.sleep(WAKE_MS);
    this.#isAwake = true;
  }

  powerDown(): void {
    if (!this.#isAwake) return;
    this.#registers.write([
      [Register.powerOf1And2, OFF],
      [Register.analogPower, 0xc0],
      [Register.clocksOff, 0x7f],
      [Register.powerDown, 0x07],
    ]);
  }

  close(): void {
    this.#registers.close();
  }
}
