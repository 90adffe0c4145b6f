import type { Clock } from "../../core/clock.js";
import type { AudioValues } from "../profile.js";
import type { DecoderClass } from "./decoder.js";
import type { HttpClient } from "./http-client.js";

/** What streaming needs of a host. */
export interface StreamHost {
  readonly profile: AudioValues;
  readonly clock: Clock;
  readonly http: HttpClient;
  readonly Decoder: DecoderClass;
  /** The largest piece of the system's memory that audio may take now. Without it, any. */
  readonly spareBytes?: () => number;
}

export function spareBytesOf(host: Pick<StreamHost, "spareBytes">): number {
  return Math.min(host.spareBytes?.() ?? Infinity, 2 ** 31 - 1);
}
