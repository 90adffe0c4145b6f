import type { Fitted, KindModel, Wiring } from "../../../hosts/virtual-board/kind-model.js";
import type { AudioProfile } from "../profile.js";
import { Amplifier } from "./amplifier.js";
import { noCodec, type Codec } from "./codec.js";
import { ES7210 } from "./es7210.js";
import { ES8311 } from "./es8311.js";
import { ES8388 } from "./es8388.js";
import { I2S } from "./i2s.js";
import { Microphone } from "./microphone.js";
import { Speaker } from "./speaker.js";

export interface Values {
  readonly audio?: AudioProfile;
}

export interface Parts {
  i2s: I2S;
  codec: Codec;
  amplifier: Amplifier;
  speaker: Speaker;
  microphone: Microphone;
  adc: ES7210 | undefined;
}

export interface State {
  codec: { registers: number[] };
  speaker: { gain_db: number; muted: boolean };
  amplifier: { on: boolean };
}

/** The rails of a power chip, which is fitted first. */
interface Supply {
  readonly isOn: boolean;
  onSwitch?: () => void;
}

export const audioModel: KindModel<Values, Parts, State> = {
  faults: {
    codec_reset: "Once: a brown-out puts the codec's registers back to their defaults.",
    dma_stall: "The I2S clocks and interrupts stop.",
    dma_late_interrupt: "The audio goes on; interrupts come late and merged.",
    amplifier_stuck_off: "The amplifier's enable line is shorted to its off level.",
    speaker_open: "Everything digital works; no sound is made.",
    microphone_dead: "The microphone delivers only zeros.",
  },
  canHave({ audio }, fault) {
    if (fault === "codec_reset") return audio?.address !== undefined;
    if (fault === "amplifier_stuck_off") return audio?.amplifier !== undefined;
    return fault === "microphone_dead" ? audio?.microphone === true : audio !== undefined;
  },
  fit,
};

/** A board with no audio gets the parts too, with no clocks, so that its speaker reads silent. */
function fit(wiring: Wiring, { audio }: Values): Fitted<Parts, State> {
  const { world } = wiring;
  const supply = (wiring.earlier as { powerChip?: Supply }).powerChip;
  const sampleRateHz = audio?.sample_rate_hz ?? 48_000;
  const codec = fitCodec(wiring, audio, () => speaker.refresh());
  const amplifier = new Amplifier(wiring, audio?.amplifier);
  const speaker: Speaker = new Speaker(world, codec, amplifier, sampleRateHz);
  amplifier.onSwitch = () => speaker.refresh();
  const microphone = new Microphone(world, speaker.tape, sampleRateHz / 1000);
  const adc = audio?.adc && new ES7210();
  if (adc) wiring.i2c.attach(audio.adc.address, adc);
  const isPowered = (): boolean => supply?.isOn ?? true;
  const microphoneGain = (): number => (adc ?? codec.path).microphoneGain;
  const i2s = new I2S(world, speaker, (into) =>
    microphone.capture(into, audio?.microphone && isPowered() ? microphoneGain() : 0),
  );
  const brownOut = (): void => {
    speaker.resetCodec();
    adc?.reset();
  };
  amplifier.isPowered = isPowered;
  if (supply)
    supply.onSwitch = () => {
      if (!supply.isOn) brownOut();
      amplifier.onSwitch?.();
    };
  if (audio) world.timeline.flow = i2s;
  return {
    parts: { i2s, codec, amplifier, speaker, microphone, adc },
    state: () => ({
      codec: { registers: Array.from(codec.registers) },
      speaker: { gain_db: speaker.gainDb, muted: speaker.muted },
      amplifier: { on: amplifier.on },
    }),
    onFault(name) {
      if (name === "codec_reset" && world.faults.has(name)) {
        brownOut();
        world.faults.end(name);
      }
      if (name === "amplifier_stuck_off") {
        amplifier.refresh();
        speaker.refresh(false);
      }
    },
    onPowerCut: brownOut,
  };
}

function fitCodec({ world, i2c }: Wiring, audio: Values["audio"], onWrite: () => void): Codec {
  if (audio?.address === undefined || audio.codec === "none") return noCodec();
  const chip =
    audio.codec === "es8311"
      ? new ES8311(audio.pins.mclk !== undefined, onWrite)
      : new ES8388(world.timeline, onWrite);
  i2c.attach(audio.address, chip);
  return chip;
}
