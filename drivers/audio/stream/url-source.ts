import type { AudioCore } from "../core.js";
import type { Progress, Source } from "../source.js";
import type { Decoders } from "./decoders.js";
import { STALL_MS } from "./itinerary.js";
import { UrlStream } from "./url-stream.js";

/**
 * What is at a URL. Sixteen may wait in the queue, so until it is fetched it is little more than
 * the URL's text.
 */
export class UrlSource implements Source {
  readonly #decoders: Decoders;
  readonly #href: string;
  readonly #expectsEnd: boolean;
  #stream: UrlStream | undefined;
  declare private closed: Pick<Source, "totalMs" | "skippedCount"> | undefined;

  constructor(decoders: Decoders, href: string, expectsEnd: boolean) {
    this.#decoders = decoders;
    this.#href = href;
    this.#expectsEnd = expectsEnd;
  }

  get name(): string {
    return "the audio";
  }

  /** Bounds a server that keeps sending, too slowly to make a sound. */
  get patienceMs(): number {
    return 2 * STALL_MS;
  }

  get totalMs(): number | undefined {
    return (this.#stream ?? this.closed)?.totalMs;
  }

  get skippedCount(): number | undefined {
    return (this.#stream ?? this.closed)?.skippedCount;
  }

  get station(): Source["station"] {
    return this.#stream?.station;
  }

  fetch(isWanted: boolean, onChange: () => void): void {
    if (!isWanted) {
      this.#stream?.close();
      this.#stream = undefined;
      return;
    }
    this.#stream ??= new UrlStream(this.#decoders, this.#href, this.#expectsEnd, onChange);
    this.#stream.fetchAhead();
  }

  prepare(): Progress {
    return this.#stream!.prepare();
  }

  begin(core: AudioCore, playedFrames: number): number {
    return core.beginStream(playedFrames > 0);
  }

  write(core: AudioCore): Progress {
    return this.#stream!.write(core);
  }

  pause(core: AudioCore): Progress {
    return this.#stream!.pause(core);
  }

  close(): void {
    if (!this.#stream) return;
    const { totalMs, skippedCount } = this.#stream;
    this.closed = { totalMs, skippedCount };
    this.#stream.close();
    this.#stream = undefined;
  }
}
