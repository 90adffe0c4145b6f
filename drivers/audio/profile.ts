import { uses, usesOf, type PinUse } from "../config/board.js";
import type { ChipUse } from "../config/bus.js";
import type { Report } from "../config/conform.js";
import {
  address,
  because,
  choice,
  expander,
  flag,
  integer,
  object,
  pin,
  text,
  withDefault,
  type Draft,
  type ValuesOf,
} from "../config/keys.js";

export type AudioValues = ValuesOf<ReturnType<typeof keys>>;
export type AudioProfile = NonNullable<AudioValues["audio"]>;
export type HttpsProfile = NonNullable<AudioProfile["https"]>;
export type AmplifierProfile = NonNullable<AudioProfile["amplifier"]>;

/** With the chip's address pin low, then high. */
const CODEC_ADDRESSES = { es8388: [0x10, 0x11], es8311: [0x18, 0x19] };
const ADC_ADDRESSES = [0x40, 0x41, 0x42, 0x43];
const SAMPLE_RATES_HZ: readonly number[] = [8000, 16000, 22050, 24000, 32000, 44100, 48000];
const BYTES_PER_FRAME = 4;
const MAX_RING_BYTES = 65_536;

export function keys() {
  const audio = object("The audio output.", ["codec", "pins"], {
    codec: choice("The codec chip, or none for a plain I2S amplifier.", [
      "es8388",
      "es8311",
      "none",
    ]),
    address: address(
      "The codec's 7-bit I2C address. By default 0x10 for an ES8388 and 0x18 for an ES8311.",
    ),
    // Copied, because XS cannot turn a preloaded list into JSON.
    sample_rate_hz: withDefault(
      choice("Frames a second on the I2S bus.", [...SAMPLE_RATES_HZ]),
      48000,
    ),
    dma_frames: because(
      integer("Frames in one DMA buffer.", 32, 1023, 120),
      "a DMA buffer holds at most 4,092 bytes, and a frame takes 4",
    ),
    dma_buffers: integer("Buffers in the DMA ring, which holds at most 64 KiB.", 2, 32, 4),
    pins: object("The I2S pins, named from the ESP32's side.", ["bclk", "ws", "dout"], {
      mclk: pin("Master clock. An ES8388 needs it; an ES8311 can run from the bit clock."),
      bclk: pin("Bit clock."),
      ws: pin("Word select, also called LRCK."),
      dout: pin("Data to the codec or amplifier."),
      din: pin("Data from the microphone."),
    }),
    microphone: flag("Whether a microphone that can hear the speaker arrives on pins.din.", false),
    recording: flag(
      "Whether record_audio is offered, which sends what the microphone hears.",
      false,
    ),
    adc: object("The chip that the microphones are wired to, if it is not the codec.", ["chip"], {
      chip: choice("The converter chip. Its inputs 1 and 2 are used.", ["es7210"]),
      address: withDefault(address("Its 7-bit I2C address."), ADC_ADDRESSES[0]),
    }),
    amplifier: object("The power amplifier's enable line.", ["pin"], {
      pin: pin("A GPIO or, with expander, one of its pins: P0.0 is 0 and P1.7 is 15."),
      active_low: flag("Whether a low level turns the amplifier on.", false),
      expander: expander(),
    }),
    default_volume: integer("The volume of a board that has none stored.", 0, 100, 50),
    https: object("What HTTPS needs beyond the public authorities.", [], {
      authority: {
        ...text("Certificates of your own to trust, as PEM text."),
        pattern: "-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----",
        patternErrorMessage: "the text of a PEM file, from -----BEGIN CERTIFICATE----- on",
      },
    }),
  });
  return { audio };
}

export function pins({ audio }: Draft<AudioValues>): PinUse[] {
  const { pins: bus = {}, amplifier = {} } = audio ?? {};
  return [
    ...Object.entries(bus).flatMap(([name, pin]) => uses(`audio.pins.${name}`, pin)),
    ...usesOf("audio.amplifier", amplifier, amplifier.active_low ? 1 : 0),
  ];
}

export function chips({ audio: { codec, address, adc } = {} }: Draft<AudioValues>): ChipUse[] {
  const used: ChipUse[] = [];
  if (codec && codec !== "none") {
    const possible = CODEC_ADDRESSES[codec];
    used.push({ field: "audio", chip: codec, address: address ?? possible[0], possible });
  }
  if (adc?.chip && adc.address !== undefined)
    used.push({
      field: "audio.adc",
      chip: adc.chip,
      address: adc.address,
      possible: ADC_ADDRESSES,
    });
  return used;
}

export function check({ audio }: Draft<AudioValues>, report: Report): void {
  if (audio) checkAudio(audio, report);
}

export function fillIn({ audio }: Draft<AudioValues>): void {
  if (audio?.codec && audio.codec !== "none") audio.address ??= CODEC_ADDRESSES[audio.codec][0];
}

function checkAudio(audio: Draft<AudioProfile>, report: Report): void {
  const { codec, address, pins, dma_frames = 0, dma_buffers = 0 } = audio;
  if (codec === "none" && address !== undefined)
    report("audio.address", "a plain amplifier has no I2C address");
  if (codec === "es8388" && pins && !("mclk" in pins))
    report("audio.pins.mclk", "is missing; the es8388 needs it");
  if (audio.microphone && pins && !("din" in pins))
    report("audio.pins.din", "is missing; the microphone needs it");
  if (audio.recording && !audio.microphone)
    report("audio.microphone", "must be true for audio.recording");
  if (audio.adc && !audio.microphone) report("audio.microphone", "must be true for audio.adc");
  if (audio.adc && pins && !("mclk" in pins))
    report("audio.pins.mclk", "is missing; the es7210 needs it");
  const ringBytes = dma_frames * dma_buffers * BYTES_PER_FRAME;
  if (ringBytes > MAX_RING_BYTES)
    report(
      "audio.dma_buffers",
      `the ring would take ${ringBytes} bytes of internal RAM; the limit is ${MAX_RING_BYTES}`,
    );
}
