import { ActionError } from "../../core/outcome.js";
import type { AudioCore } from "../core.js";
import type { Progress, Source } from "../source.js";
import { Fact, Pumped, WRITE_BYTES, type Decoder } from "./decoder.js";
import type { Decoders } from "./decoders.js";
import { Download } from "./download.js";
import { spareBytesOf } from "./host.js";
import type { HttpHead } from "./http-client.js";
import { Itinerary } from "./itinerary.js";

/** At most 2,048 frames or 16 KiB, and then other work has its turn. */
const PUMPS_A_TURN = 8;
/** Servers give up on a reply that nobody reads, many after 60 s. */
const MAX_UNREAD_MS = 50_000;
/** What the network holds of such a reply, on a chip with no PSRAM. */
const UNREAD_REPLY_BYTES = 8192;

/** One reply, from its request to its end. */
interface Reply {
  readonly download: Download;
  /** Since when it has been asked for bytes in vain or, ahead of its turn, has waited unread. */
  idleSinceMs?: number;
  /** Set once the decoder has begun it. */
  head?: HttpHead;
  hasAudio?: boolean;
  /** Held back until all that had arrived has been decoded. */
  failure?: unknown;
}

/**
 * Plays the replies of an itinerary through one decoder. It reads only what the ring has room for,
 * so memory does not depend on the file. It has no timer: the player asks again at each tick.
 */
export class UrlStream {
  totalMs: number | undefined;
  readonly #decoders: Decoders;
  readonly #itinerary: Itinerary;
  readonly #onChange: () => void;
  #decoder: Decoder | undefined;
  #reply: Reply | undefined;
  #mayFetchAhead = true;

  constructor(decoders: Decoders, href: string, expectsEnd: boolean, onChange: () => void) {
    this.#decoders = decoders;
    this.#itinerary = new Itinerary(href, expectsEnd);
    this.#onChange = onChange;
  }

  get skippedCount(): number | undefined {
    return this.#itinerary.skippedCount;
  }

  get station(): Source["station"] {
    const reply = this.#reply;
    if (this.#itinerary.isReconnecting && !reply?.hasAudio) return { reconnecting: true };
    const station = reply?.download.station;
    return station && { station: station.name, title: station.title };
  }

  private get nowMs(): number {
    return this.#decoders.host.clock.nowMs();
  }

  /** Gets as far as the reply's head, which needs no decoder. */
  fetchAhead(): void {
    if (!this.#mayFetchAhead) return;
    if (!this.#reply && spareBytesOf(this.#decoders.host) < UNREAD_REPLY_BYTES) return;
    const reply = (this.#reply ??= this.request());
    const isStale =
      headOf(reply) && this.nowMs - (reply.idleSinceMs ??= this.nowMs) > MAX_UNREAD_MS;
    // There may be memory by its turn.
    const isTooSoon =
      reply.failure instanceof ActionError && reply.failure.code === "out_of_memory";
    if (!isStale && !isTooSoon) return;
    this.#mayFetchAhead = false;
    this.dropReply();
  }

  prepare(): Progress {
    return this.run(undefined);
  }

  write(core: AudioCore): Progress {
    return this.run(core);
  }

  pause(core: AudioCore): Progress {
    if (this.#reply) this.#reply.idleSinceMs = undefined;
    let pumped: Pumped;
    do pumped = this.#decoder?.pause(core) ?? Pumped.ended;
    while (pumped === Pumped.more);
    return pumped === Pumped.ended ? "done" : "waits";
  }

  close(): void {
    this.dropReply();
    if (this.#decoder) this.#decoders.close(this.#decoder);
    this.#decoder = undefined;
  }

  /** Without a core, it stops at the first frames. */
  private run(core: AudioCore | undefined): Progress {
    if (this.#mayFetchAhead && this.#reply) this.#reply.idleSinceMs = undefined;
    this.#mayFetchAhead = false;
    for (let pumps = 0; pumps < PUMPS_A_TURN; pumps++) {
      if (!this.#reply && this.nowMs < this.#itinerary.notBeforeMs) return "waits";
      const reply = (this.#reply ??= this.request());
      const pumped = reply.head ? this.pump(reply, core) : this.begin(reply);
      if (pumped === Pumped.ended && !this.goOn(reply)) return "done";
      if (pumped === Pumped.full) return core ? "waits" : "done";
      if (pumped === Pumped.wantsBytes && !this.isStalled(reply)) return "waits";
    }
    return "more";
  }

  private request(): Reply {
    return { download: new Download(this.#decoders.host, this.#itinerary.href, this.#onChange) };
  }

  private begin(reply: Reply): Pumped {
    const head = headOf(reply);
    if (!head) return reply.failure ? Pumped.ended : Pumped.wantsBytes;
    const decoder = (this.#decoder ??= this.#decoders.open());
    const { entry } = this.#itinerary;
    this.#decoders.begin(decoder, head.contentType ?? "", reply.download.href, entry);
    reply.head = head;
    reply.idleSinceMs = undefined;
    return Pumped.more;
  }

  /** `wantsBytes` only if the server has none. */
  private pump(reply: Reply, core: AudioCore | undefined): Pumped {
    const decoder = this.#decoder!;
    // A file that is known to have broken is no reason to interrupt anything.
    if (!core && reply.failure && !reply.download.station) return Pumped.ended;
    const pumped = core ? decoder.pump(core) : decoder.prepare();
    if (!reply.hasAudio && decoder.fact(Fact.hasAudio)) {
      reply.hasAudio = true;
      reply.download.href = "";
    }
    if (pumped === Pumped.wantsBytes) return supply(reply, decoder) ? Pumped.more : pumped;
    if (pumped !== Pumped.more && this.#itinerary.isOneFile && !reply.download.station)
      this.totalMs = decoder.fact(Fact.durationMs) || undefined;
    return pumped;
  }

  private isStalled(reply: Reply): boolean {
    const { download } = reply;
    const stallMs = this.#itinerary.stallMs(download.station !== undefined);
    if (this.nowMs - (reply.idleSinceMs ??= this.nowMs) < stallMs) return false;
    giveUp(
      reply,
      new ActionError("stalled", `${download.server} sent no audio for ${stallMs / 1000} s`),
    );
    if (reply.head) this.#decoder!.endInput();
    return true;
  }

  /** False once all has been played. */
  private goOn({ download, head, hasAudio = false, failure }: Reply): boolean {
    const decoder = head && this.#decoder;
    failure ??= decoder && problemOf(decoder);
    const link = failure ? undefined : decoder?.link();
    this.dropReply();
    if (link) {
      failure = this.#itinerary.follow(link, download.href, decoder!.fact(Fact.hasMoreLinks) > 0);
      if (!failure) return true;
    }
    const [isStation, hadLength] = [download.station !== undefined, head?.hasLength === true];
    return this.#itinerary.goOn({ failure, hadAudio: hasAudio, isStation, hadLength }, this.nowMs);
  }

  private dropReply(): void {
    this.#reply?.download.close();
    this.#reply = undefined;
  }
}

function headOf(reply: Reply): HttpHead | undefined {
  try {
    return reply.failure ? undefined : reply.download.open();
  } catch (failure) {
    giveUp(reply, failure);
    return undefined;
  }
}

/** False if there is nothing to give the decoder yet. */
function supply(reply: Reply, decoder: Decoder): boolean {
  try {
    const bytes = reply.download.read(WRITE_BYTES);
    if (!bytes) return false;
    if (bytes === "complete") decoder.endInput();
    else decoder.write(bytes);
  } catch (failure) {
    giveUp(reply, failure);
    decoder.endInput();
  }
  reply.idleSinceMs = undefined;
  return true;
}

function problemOf(decoder: Decoder): ActionError | undefined {
  const code = decoder.problemCode();
  const advice = code === "unsupported_format" ? "; convert it to WAV, MP3 or FLAC" : "";
  return code ? new ActionError(code, `${decoder.problemMessage()}${advice}`) : undefined;
}

function giveUp(reply: Reply, failure: unknown): void {
  reply.failure = failure;
  reply.download.close();
}
