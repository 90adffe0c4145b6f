import { ActionError } from "../../core/outcome.js";
import { parseUrl } from "./url.js";

/** A speech server may think for 30 s, at its start or between sentences. */
export const STALL_MS = 35_000;
/** A station never does. */
const STATION_STALL_MS = 10_000;
const RECONNECT_FOR_MS = 45_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 8000;
/** A connection that lasted this long was sound, so the next is made at once. */
const STEADY_MS = 10_000;
const MAX_NESTED_PLAYLISTS = 3;
const MAX_FAILURES_IN_A_ROW = 8;

/** How a reply ended. */
export interface Ending {
  readonly failure: unknown;
  readonly hadAudio: boolean;
  readonly isStation: boolean;
  readonly hadLength: boolean;
}

/**
 * What to fetch next: a playlist's entries in turn, or a station again after a drop. It keeps no
 * playlist, so for each entry it goes back to the first URL.
 */
export class Itinerary {
  href: string;
  notBeforeMs = 0;
  declare skippedCount?: number;
  readonly #firstHref: string;
  readonly #expectsEnd: boolean;
  #entry = 0;
  #depth = 0;
  #hasMoreEntries = false;
  #failuresInARow = 0;
  /** Set once a station has played: when it was last heard. */
  #droppedAtMs: number | undefined;
  #pauseMs = 0;

  /** With `expectsEnd`, a station that closes in order, after a whole frame, has finished. */
  constructor(href: string, expectsEnd: boolean) {
    this.href = this.#firstHref = href;
    this.#expectsEnd = expectsEnd;
  }

  /** The one to take if the reply is a playlist. Of a playlist within another, that is the first. */
  get entry(): number {
    return this.#depth === 0 ? this.#entry : 0;
  }

  get isOneFile(): boolean {
    return this.#entry === 0 && !this.#hasMoreEntries;
  }

  get isReconnecting(): boolean {
    return this.#droppedAtMs !== undefined;
  }

  stallMs(isStation: boolean): number {
    return isStation || this.isReconnecting ? STATION_STALL_MS : STALL_MS;
  }

  /** Goes to a playlist's entry. Returns why it cannot, if so. */
  follow(link: string, base: string, hasMoreEntries: boolean): ActionError | undefined {
    if (this.#depth++ === 0) this.#hasMoreEntries = hasMoreEntries;
    if (this.#depth > MAX_NESTED_PLAYLISTS)
      return new ActionError("bad_playlist", "the playlist leads only to further playlists");
    const url = parseUrl(link, base);
    if (typeof url === "string")
      return new ActionError("bad_playlist", `the playlist's entry ${url}`);
    this.href = url.href;
    return undefined;
  }

  /** After a reply that was no playlist. False if all has been played, and throws if it has failed. */
  goOn(ending: Ending, nowMs: number): boolean {
    const { failure, hadAudio, isStation, hadLength } = ending;
    const hasMore = this.#hasMoreEntries;
    const hasDropped = isStation && (Boolean(failure) || !(hadLength || this.#expectsEnd));
    if (hadAudio) this.#droppedAtMs = hasDropped ? nowMs : undefined;
    this.href = this.#firstHref;
    this.#depth = 0;
    this.#hasMoreEntries = false;
    if (this.#droppedAtMs !== undefined) {
      // The other entries of a station's playlist are its mirrors.
      if (!hadAudio) this.#entry = hasMore ? this.#entry + 1 : 0;
      this.reconnect(failure, nowMs - this.#droppedAtMs, nowMs);
      return true;
    }
    this.#failuresInARow = failure ? this.#failuresInARow + 1 : 0;
    if (failure && (!hasMore || this.#failuresInARow === MAX_FAILURES_IN_A_ROW)) throw failure;
    if (failure) this.skippedCount = (this.skippedCount ?? 0) + 1;
    if (hasMore) this.#entry++;
    return hasMore;
  }

  private reconnect(cause: unknown, silentMs: number, nowMs: number): void {
    if (silentMs >= RECONNECT_FOR_MS) {
      const message = `the station dropped, and did not come back in ${RECONNECT_FOR_MS / 1000} s`;
      throw new ActionError("cut_off", message, { cause });
    }
    if (silentMs === 0 && nowMs - this.notBeforeMs >= STEADY_MS) this.#pauseMs = 0;
    this.notBeforeMs = nowMs + this.#pauseMs;
    this.#pauseMs = Math.min(LONGEST_PAUSE_MS, 2 * this.#pauseMs || FIRST_PAUSE_MS);
  }
}
