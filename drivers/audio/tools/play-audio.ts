import { ActionError } from "../../core/outcome.js";
import type { Audio } from "../audio.js";
import { Decoders } from "../stream/decoders.js";
import type { StreamHost } from "../stream/host.js";
import { STALL_MS } from "../stream/itinerary.js";
import { UrlSource } from "../stream/url-source.js";
import { MAX_URL_CHARS, parseUrl } from "../stream/url.js";
import { defineTool, type ToolDefinition } from "../../core/tool-definition.js";
import { MODE, playbackAbout, UNTIL } from "./playback.js";

export const URL_PARAMETERS = {
  url: {
    type: "string",
    maxLength: MAX_URL_CHARS,
    description: "http or https, as the device reaches it",
  },
  until: { ...UNTIL, default: "started" },
  mode: MODE,
} as const;

export function playAudio(audio: Audio, host: StreamHost): ToolDefinition {
  const decoders = new Decoders(host);
  return defineTool({
    name: "play_audio",
    parameters: URL_PARAMETERS,
    about() {
      const about = playbackAbout(audio);
      return {
        ...about,
        title: "Play audio from a URL",
        does: "Streams WAV, MP3, FLAC, Opus, a playlist or a radio station at the current volume.",
        takes: `${about.takes}, besides the download; a server that is silent for ${STALL_MS / 1000} s fails it`,
        annotations: { ...about.annotations, openWorldHint: true },
      };
    },
    change({ url, until, mode }) {
      const parsed = parseUrl(url);
      if (typeof parsed === "string")
        throw new ActionError("bad_argument", `url ${parsed}`, { status: "rejected" });
      return audio.play(new UrlSource(decoders, parsed.href, until === "finished"), until, mode);
    },
  });
}
