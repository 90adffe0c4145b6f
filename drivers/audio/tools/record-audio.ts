import type { Audio } from "../audio.js";
import { recordingRateHz } from "../recording.js";
import { spareBytesOf, type StreamHost } from "../stream/host.js";
import { defineTool, type ToolDefinition } from "../../core/tool-definition.js";

const PARAMETERS = {
  duration_ms: { type: "integer", minimum: 1, maximum: 10_000, description: "Its length" },
} as const;

export function recordAudio(audio: Audio, host: StreamHost): ToolDefinition {
  return defineTool({
    name: "record_audio",
    parameters: PARAMETERS,
    about: () => ({
      title: "Record from the microphone",
      does: `Records the room, and answers with a mono WAV at ${recordingRateHz(audio.path.output.audio.sample_rate_hz)} Hz. Only a call that waits gets it. stop_audio ends it.`,
      proves: "all its samples came from the microphone, with a signal that never stood still",
      doesNotProve: "that there is more than noise in it: peak is its loudest sample, from 0 to 1",
      takes: "its length",
      details: { recorded_ms: { type: "number" }, peak: { type: "number" } },
      annotations: { destructiveHint: false },
    }),
    change: ({ duration_ms }) => audio.record(duration_ms, () => spareBytesOf(host)),
  });
}
