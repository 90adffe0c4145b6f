import type { Audio } from "../audio.js";
import type { About } from "../../core/tool-definition.js";

/** Each tool that plays adds its own default. */
export const UNTIL = {
  type: "string",
  enum: ["started", "finished"],
  description: "When to answer. After started, get_action tells how it ended",
} as const;

export const MODE = {
  type: "string",
  enum: ["replace", "queue", "announce"],
  default: "replace",
  description: "Stop what plays, follow it, or pause it meanwhile",
} as const;

/** What every tool that plays tells the model. */
export function playbackAbout({ path }: Audio): Omit<About, "title" | "does"> {
  return {
    proves: "its first frame (started) or its last (finished) has left the I2S pin",
    doesNotProve: "that it was heard: the output may be muted, or the speaker missing",
    takes: `up to ${Math.ceil(path.output.drainMs())} ms to start, and its length more to finish`,
    details: { played_ms: { type: "number" }, underruns: { type: "integer" } },
    mayBeLong: true,
    annotations: { destructiveHint: false },
  };
}
