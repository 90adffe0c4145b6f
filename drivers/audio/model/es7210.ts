import type { I2CChip } from "../../../hosts/virtual-board/i2c.js";
import { fromDb } from "./codec.js";

// From the register cache of the maker's Linux driver, never compared with a chip. All others are 0.
// prettier-ignore
const DEFAULTS = [
  [0x00, 0x32], [0x01, 0x40], [0x02, 0x02], [0x03, 0x04], [0x04, 0x01], [0x07, 0x20], [0x08, 0x10], [0x09, 0x40],
  [0x0a, 0x40], [0x0d, 0x09], [0x18, 0xf7], [0x19, 0xf7], [0x1b, 0xbf], [0x1c, 0xbf], [0x1d, 0xbf], [0x1e, 0xbf],
  [0x20, 0x26], [0x21, 0x26], [0x22, 0x06], [0x23, 0x26], [0x3d, 0x72], [0x3e, 0x10], [0x40, 0x80], [0x41, 0x71],
  [0x42, 0x71], [0x4b, 0xff], [0x4c, 0xff],
];
const UNITY_INPUT_DB = 30;

/** Four converters for microphones. The board's microphone is on its first input. */
export class ES7210 implements I2CChip {
  readonly registers = new Uint8Array(256);

  constructor() {
    this.reset();
  }

  /** The linear gain from the microphone to the I2S input: 0 unless it is fully set up. */
  get microphoneGain(): number {
    const r = this.registers;
    const running = (r[0x00] & 0xb3) === 0x01 && (r[0x01] & 0x4b) === 0 && (r[0x06] & 0x07) === 0;
    const powered = !(r[0x40] & 0x80) && (r[0x40] & 0x03) !== 0 && r[0x4b] === 0;
    // Doubled and not divided, an MCLK of 256 frames gives the modulator its 512.
    const clocked = !(r[0x08] & 0x01) && (r[0x02] & 0x5f) === 0x41 && r[0x07] === 0x20;
    const formatted = (r[0x11] & 0xf3) === 0x60 && (r[0x12] & 0x03) === 0;
    const selected = (r[0x43] & 0x10) !== 0 && !(r[0x15] & 0x01);
    if (!(running && powered && clocked && formatted && selected)) return 0;
    return fromDb(3 * (r[0x43] & 0x0f) - UNITY_INPUT_DB);
  }

  reset(): void {
    this.registers.fill(0);
    for (const [register, value] of DEFAULTS) this.registers[register] = value;
  }

  read(register: number): number {
    return this.registers[register];
  }

  write(register: number, value: number): void {
    if (register === 0x00 && value & 0x80) this.reset();
    if (register < 0x3d || register > 0x3f) this.registers[register] = value;
  }
}
