import type { Action } from "../../core/change.js";
import { ActionError } from "../../core/outcome.js";
import type { DriverContext } from "../../core/context.js";
import type { AudioProfile } from "../profile.js";
import { SILENCE, SILENT_STEPS, stepsDown, volumeAt, type Loudness } from "./codec.js";
import { RegisterCodec } from "./register-codec.js";
import type { Setting } from "../../io/registers.js";

// The values are second-hand, from Espressif's and Linux's drivers, and none has been checked on a
// chip.
const RESET = 0x00;
const ANALOG_POWER = 0x0d;
const ADC_POWER = 0x0e;
const DAC_POWER = 0x12;
const ADC_VOLUME = 0x17;
const DAC_MUTE = 0x31;
const DAC_VOLUME = 0x32;

const MUTE = 0x60;
/** Each count below this is 0.5 dB less, down to -95.5 dB. */
const ZERO_DB = 0xbf;

const CHIP_ID: readonly Setting[] = [
  [0xfd, 0x83],
  [0xfe, 0x11],
];

const OFF: readonly Setting[] = [
  [DAC_MUTE, MUTE],
  [DAC_POWER, 0x02],
  [ADC_POWER, 0xff],
  [ANALOG_POWER, 0xfa],
  [RESET, 0x1f],
];

const SETTINGS: readonly Setting[] = [
  [0x44, 0x08], // no loopback, which would let the microphone's check pass in silence; I2C noise filter on
  [0x03, 0x10, 0x7f], // single speed
  [0x05, 0x00], // no further division of the clock
  [0x06, 0x03, 0x60], // bit clock not inverted
  [0x07, 0x00, 0x30], // no pin floats
  [0x09, 0x0c], // DAC: 16-bit I2S, the left channel
  [0x0b, 0x00], // shortest power-up stages
  [0x0c, 0x00],
  [0x10, 0x1f], // bias
  [0x11, 0x7f, 0x7f],
  [0x13, 0x10, 0x10], // headphone driver
  [0x33, 0x00], // no offset
  [0x34, 0x00, 0x80], // no compression
  [0x37, 0x18, 0xf8], // ramp of 0.25 dB in 4 frames, no equaliser
  [RESET, 0x80], // running, as slave
  [ANALOG_POWER, 0x01],
];

const MICROPHONE: readonly Setting[] = [
  [0x0a, 0x0c, 0x7f], // 16-bit I2S
  [0x14, 0x1a, 0x7f], // the analogue input, 30 dB
  [0x16, 0x24, 0x3f], // the usual scale
  [ADC_VOLUME, ZERO_DB],
  [0x18, 0x00, 0xc0], // no automatic level control or mute
  [0x1b, 0x0a], // high-pass filter, no equaliser
  [0x1c, 0x6a, 0x7f],
  [ADC_POWER, 0x02, 0x7f],
];

const OUTPUTS_ON: readonly Setting[] = [[DAC_POWER, 0x00, 0x02]];

/** A mono codec: it plays the left channel. */
export class ES8311 extends RegisterCodec {
  readonly rampFramesPerStep = 8;
  readonly configureMs = 20;
  protected readonly outputsOn = OUTPUTS_ON;
  protected readonly scratchRegister = ADC_VOLUME;

  constructor(context: DriverContext, audio: AudioProfile) {
    super(context, audio, "the ES8311");
  }

  async configure(action: Action): Promise<void> {
    const other = this.registers.mismatch(CHIP_ID);
    if (other)
      throw new ActionError(
        "wrong_codec",
        `another chip answers in place of ${this.registers.chip}: ${other}`,
      );
    // Not read back: the first write after power-up is reported to go missing at times, and the
    // rest is set again.
    this.registers.write(OFF);
    await action.sleep(this.configureMs);
    this.registers.store(this.settings());
    this.write(SILENCE);
  }

  powerDown(): void {
    this.registers.write(OFF);
  }

  read(): Loudness | null {
    const count = this.registers.read(DAC_VOLUME);
    const volume = volumeAt(count === 0 ? SILENT_STEPS : ZERO_DB - count);
    const mute = this.registers.read(DAC_MUTE) & MUTE;
    return volume === null || (mute !== 0 && mute !== MUTE)
      ? null
      : { volume, muted: mute === MUTE };
  }

  protected settings(): readonly Setting[] {
    const { pins, sample_rate_hz, microphone, adc } = this.audio;
    // The chip wants 256 clocks a frame: MCLK as it is, or else the 32 bit clocks multiplied by 8.
    const hasMclk = pins.mclk !== undefined;
    return [
      [0x01, hasMclk ? 0x3f : 0xbf],
      [0x02, hasMclk ? 0x00 : 0x18, 0xf8],
      [0x04, sample_rate_hz <= 16_000 ? 0x20 : 0x10, 0x7f], // DAC oversampling
      ...SETTINGS,
      ...(microphone && !adc ? MICROPHONE : []),
    ];
  }

  protected settingsFor({ volume, muted }: Loudness): readonly Setting[] {
    return [
      [DAC_VOLUME, Math.max(0, ZERO_DB - stepsDown(volume))],
      [DAC_MUTE, muted ? MUTE : 0, MUTE],
    ];
  }
}
