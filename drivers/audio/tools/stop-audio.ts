import type { Audio } from "../audio.js";
import { defineTool, type ToolDefinition } from "../../core/tool-definition.js";

export function stopAudio(audio: Audio): ToolDefinition {
  return defineTool({
    name: "stop_audio",
    parameters: {},
    about: () => ({
      title: "Stop the audio",
      does: "Stops whatever is playing or queued, without a click. It is safe to call when nothing is.",
      proves: "the last frame that was not silent has left the I2S pin",
      doesNotProve: "that the room is quiet, or that a playback asked for later will not start",
      takes: `up to ${Math.ceil(audio.path.output.drainMs())} ms`,
      annotations: { destructiveHint: false, idempotentHint: true },
    }),
    change: () => audio.stop(),
  });
}
