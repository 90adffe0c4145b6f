import type { Action } from "../../core/change.js";
import type { DriverContext } from "../../core/context.js";
import type { AudioProfile } from "../profile.js";
import { SILENCE, stepsDown, volumeAt, type Loudness } from "./codec.js";
import { RegisterCodec } from "./register-codec.js";
import type { Setting } from "../../io/registers.js";

// The values are second-hand, from public drivers, and none has been checked on a chip.
const Register = {
  reference: 0x00,
  analogPower: 0x01,
  digitalPower: 0x02,
  adcPower: 0x03,
  dacPower: 0x04,
  clockRole: 0x08,
  microphoneGain: 0x09,
  adcInput: 0x0a,
  adcOutput: 0x0b,
  adcFormat: 0x0c,
  adcClockRatio: 0x0d,
  adcControl: 0x0f,
  adcLeftVolume: 0x10,
  adcRightVolume: 0x11,
  levelControl: 0x12,
  dacFormat: 0x17,
  dacClockRatio: 0x18,
  dacControl: 0x19,
  leftVolume: 0x1a,
  rightVolume: 0x1b,
  dacFilters: 0x1c,
  dacChannels: 0x1d,
  leftMixer: 0x27,
  rightMixer: 0x2a,
  frameClock: 0x2b,
  leftOut1Volume: 0x2e,
  rightOut1Volume: 0x2f,
  leftOut2Volume: 0x30,
  rightOut2Volume: 0x31,
} as const;

/** The reference's divider. Each value also takes the chip out of reset, which never ends alone. */
const REFERENCE_50_KOHM = 0x05;
const REFERENCE_500_KOHM = 0x06;
const REFERENCE_5_KOHM = 0x07;
const ANALOG_AND_BIAS_ON = 0x40;
const STATE_MACHINES_HELD = 0xf3;
const STATE_MACHINES_RUNNING = 0x00;
const CLOCKS_FROM_HOST = 0x00;
const MCLK_IS_256_FRAMES = 0x02;
const SHARED_FRAME_CLOCK = 0x80;

const DAC_AND_OUTPUTS_OFF = 0xc0;
const DAC_AND_OUTPUTS_ON = 0x3c;
const DAC_I2S_16_BITS = 0x18;
const NO_DE_EMPHASIS_OR_INVERSION = 0x08;
const BOTH_CHANNELS_PLAY = 0x00;
const DAC_ALONE_AT_0_DB = 0x90;
/** The size of a step is disputed, but every source has this for 0 dB. */
const OUTPUT_AT_0_DB = 0x1e;
/** The fastest soft ramp, with separate volumes, and the reserved bit 1 as it resets. */
const RAMPED = 0x22;
const MUTE = 0x04;
const DAC_CONTROL_MASK = 0xfd;

const ADC_ON = 0x00;
const ADC_OFF = 0xfc;
const BOTH_GAINS_24_DB = 0x88;
const FROM_INPUT_1 = 0x00;
const STEREO_ON_THE_DATA_PIN = 0x02;
const ADC_I2S_16_BITS = 0x0c;
const ADC_NOT_MUTED = 0x20;
const ADC_AT_0_DB = 0x00;
const NO_AUTOMATIC_LEVEL = 0x38;

const OFF: readonly Setting[] = [
  [Register.dacControl, RAMPED | MUTE],
  [Register.dacPower, DAC_AND_OUTPUTS_OFF],
  [Register.digitalPower, STATE_MACHINES_HELD],
];

const CHARGING: readonly Setting[] = [
  [Register.reference, REFERENCE_500_KOHM],
  [Register.clockRole, CLOCKS_FROM_HOST],
  [Register.analogPower, ANALOG_AND_BIAS_ON],
];

// A third number masks the bits that must read back.
const SETTINGS: readonly Setting[] = [
  [Register.reference, REFERENCE_50_KOHM],
  [Register.analogPower, ANALOG_AND_BIAS_ON, 0x3f],
  [Register.clockRole, CLOCKS_FROM_HOST],
  [Register.dacFormat, DAC_I2S_16_BITS, 0xfe],
  [Register.dacClockRatio, MCLK_IS_256_FRAMES, 0x3f],
  [Register.dacFilters, NO_DE_EMPHASIS_OR_INVERSION, 0xf8],
  [Register.dacChannels, BOTH_CHANNELS_PLAY],
  [Register.leftMixer, DAC_ALONE_AT_0_DB, 0xf8],
  [Register.rightMixer, DAC_ALONE_AT_0_DB, 0xf8],
  [Register.frameClock, SHARED_FRAME_CLOCK],
  [Register.leftOut1Volume, OUTPUT_AT_0_DB, 0x3f],
  [Register.rightOut1Volume, OUTPUT_AT_0_DB, 0x3f],
  [Register.leftOut2Volume, OUTPUT_AT_0_DB, 0x3f],
  [Register.rightOut2Volume, OUTPUT_AT_0_DB, 0x3f],
];

const MICROPHONE: readonly Setting[] = [
  [Register.microphoneGain, BOTH_GAINS_24_DB],
  [Register.adcInput, FROM_INPUT_1, 0xf8],
  [Register.adcOutput, STEREO_ON_THE_DATA_PIN, 0x1c],
  [Register.adcFormat, ADC_I2S_16_BITS],
  [Register.adcClockRatio, MCLK_IS_256_FRAMES, 0x3f],
  [Register.adcControl, ADC_NOT_MUTED, 0x04],
  [Register.adcLeftVolume, ADC_AT_0_DB],
  [Register.adcRightVolume, ADC_AT_0_DB],
  [Register.levelControl, NO_AUTOMATIC_LEVEL, 0xc0],
  [Register.adcPower, ADC_ON],
];
const NO_MICROPHONE: readonly Setting[] = [[Register.adcPower, ADC_OFF, 0xfc]];

const RELEASED: Setting = [Register.digitalPower, STATE_MACHINES_RUNNING];
const OUTPUTS_ON: readonly Setting[] = [RELEASED, [Register.dacPower, DAC_AND_OUTPUTS_ON, 0xfc]];

export class ES8388 extends RegisterCodec {
  readonly rampFramesPerStep = 4;
  readonly configureMs = 100;
  protected readonly outputsOn = OUTPUTS_ON;
  protected readonly scratchRegister = Register.adcLeftVolume;

  constructor(context: DriverContext, audio: AudioProfile) {
    super(context, audio, "the ES8388");
  }

  async configure(action: Action): Promise<void> {
    // Not read back: a chip that is held in reset may ignore these, and is silent anyway.
    this.registers.write(OFF);
    this.registers.store(CHARGING);
    this.write(SILENCE);
    // A low resistance charges the reference quickly; the settings then choose the quieter one.
    this.registers.store([[Register.reference, REFERENCE_5_KOHM]]);
    await action.sleep(this.configureMs);
    this.registers.store(this.settings());
    this.registers.store([RELEASED]);
  }

  powerDown(): void {
    this.registers.write(OFF);
  }

  read(): Loudness | null {
    const left = this.registers.read(Register.leftVolume);
    const volume = left === this.registers.read(Register.rightVolume) ? volumeAt(left) : null;
    const control = this.registers.read(Register.dacControl);
    if (volume === null || (control ^ RAMPED) & DAC_CONTROL_MASK & ~MUTE) return null;
    return { volume, muted: (control & MUTE) !== 0 };
  }

  protected settings(): readonly Setting[] {
    const { microphone, adc } = this.audio;
    return [...SETTINGS, ...(microphone && !adc ? MICROPHONE : NO_MICROPHONE)];
  }

  protected settingsFor({ volume, muted }: Loudness): readonly Setting[] {
    return [
      [Register.leftVolume, stepsDown(volume)],
      [Register.rightVolume, stepsDown(volume)],
      [Register.dacControl, muted ? RAMPED | MUTE : RAMPED, DAC_CONTROL_MASK],
    ];
  }
}
