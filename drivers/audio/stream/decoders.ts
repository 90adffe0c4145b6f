import { ActionError } from "../../core/outcome.js";
import { DECODER_BYTES, Label, type Decoder } from "./decoder.js";
import { spareBytesOf, type StreamHost } from "./host.js";

/** A board has the memory for one decoder set aside. An announcement over a stream needs a second. */
export class Decoders {
  #openCount = 0;

  constructor(readonly host: StreamHost) {}

  open(): Decoder {
    const { Decoder, profile } = this.host;
    const { sample_rate_hz, codec } = profile.audio!;
    if (this.#openCount > 0 && spareBytesOf(this.host) < DECODER_BYTES)
      throw new ActionError("out_of_memory", "this board has no memory for a second stream now");
    try {
      // The ES8311 has one DAC, which plays the left channel.
      const decoder = new Decoder(sample_rate_hz, codec === "es8311");
      this.#openCount++;
      return decoder;
    } catch (cause) {
      throw new ActionError("out_of_memory", "this board cannot start a stream now", { cause });
    }
  }

  /** Tells the decoder what a reply is called, for the formats that have no signature. */
  begin(decoder: Decoder, contentType: string, href: string, entry: number): void {
    const type = contentType.toLowerCase().replace(/["\s]/g, "");
    const rateHz = Number(/;rate=(\d{1,7})/.exec(type)?.[1] ?? 0);
    const channels = Number(/;channels=(\d{1,3})/.exec(type)?.[1] ?? 1);
    decoder.begin(spareBytesOf(this.host), entry, labelOf(type, href), rateHz, channels);
  }

  close(decoder: Decoder): void {
    this.#openCount--;
    decoder.close();
  }
}

function labelOf(type: string, href: string): Label {
  if (type.startsWith("audio/l16")) {
    if (type.includes("endianness=big")) return Label.l16Big;
    return type.includes("endianness=little") ? Label.l16Little : Label.l16;
  }
  if (type.includes("flac")) return Label.flac;
  const queryAt = href.search(/[?#]/);
  const pathEnd = queryAt < 0 ? href.slice(-5) : href.slice(queryAt - 5, queryAt);
  const isPlaylist = /mpegurl|scpls/.test(type) || /\.(m3u8?|pls)$/i.test(pathEnd);
  return isPlaylist ? Label.playlist : Label.none;
}
