import type { Audio } from "../audio.js";
import { defineTool, type ToolDefinition } from "../../core/tool-definition.js";
import { MODE, playbackAbout, UNTIL } from "./playback.js";

const DURATION_MS = {
  type: "integer",
  minimum: 1,
  maximum: 120_000,
  description: "Its length",
} as const;

export function toneParameters(sampleRateHz: number) {
  // Closer to half the sample rate, a DAC's filter takes the tone away.
  const maximum = Math.min(20_000, Math.floor(0.46 * sampleRateHz));
  return {
    frequency_hz: {
      type: "number",
      minimum: 20,
      maximum,
      description: "Its pitch, played to the nearest hertz",
    },
    duration_ms: DURATION_MS,
    until: { ...UNTIL, default: "finished" },
    mode: MODE,
  } as const;
}

export function playTone(audio: Audio): ToolDefinition {
  return defineTool({
    name: "play_tone",
    parameters: toneParameters(audio.path.output.audio.sample_rate_hz),
    about: () => ({
      title: "Play a tone",
      does: "Plays a sine tone at the current volume.",
      ...playbackAbout(audio),
    }),
    change: ({ frequency_hz, duration_ms, until, mode }) =>
      audio.playTone(Math.round(frequency_hz), duration_ms, until, mode),
  });
}
