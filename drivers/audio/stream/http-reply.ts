import type { HttpHead, StationHead } from "./http-client.js";
import { MAX_URL_CHARS } from "./url.js";

/** Of all the lines between one piece of the body and the next: headers, or a chunk's size. */
const MAX_FRAMING_BYTES = 16_384;
/** The rest of a longer line is dropped. A Location that is cut stays too long to be followed. */
const MAX_LINE_CHARS = MAX_URL_CHARS + 32;
const MAX_VALUE_CHARS = 120;
const LOOK_AHEAD_BYTES = 256;
const LINE_FEED = 10;

export interface ByteSource {
  /** Up to `maxBytes`, or undefined if none have arrived. May throw. */
  read(maxBytes: number): Uint8Array | undefined;
}

/**
 * Parses a reply of HTTP/1.1, or of an old radio server, in constant memory. Its errors repeat
 * nothing of the reply.
 */
export class HttpReply {
  head: HttpHead | undefined;
  readonly #source: ByteSource;
  #text: InstanceType<typeof TextDecoder> | undefined;
  #place: "status" | "headers" | "chunk size" | "body" | "end" = "status";
  #ahead: Uint8Array | undefined;
  #line = "";
  #framingBytes = 0;
  #draft: { -readonly [Key in keyof HttpHead]: HttpHead[Key] } = { status: 0 };
  #chunked = false;
  /** Of the body or the chunk. */
  #leftBytes = Infinity;

  constructor(source: ByteSource) {
    this.#source = source;
  }

  get isComplete(): boolean {
    return this.#place === "end";
  }

  /** Whether the connection's end is the body's end. */
  get endsAtClose(): boolean {
    return this.#place === "body" && this.#leftBytes === Infinity;
  }

  /** Reads on until body comes next or nothing more has arrived. */
  readFraming(): void {
    while (this.#place !== "body" && this.#place !== "end") {
      const line = this.readLine();
      if (line === undefined) return;
      if (this.#place === "status") this.onStatus(line);
      else if (this.#place === "chunk size") this.onChunkSize(line);
      else if (line) this.onHeader(line);
      else this.onHeadersEnd();
    }
  }

  readBody(maxBytes: number): Uint8Array | undefined {
    this.readFraming();
    const bytes =
      this.#place === "body" ? this.take(Math.min(maxBytes, this.#leftBytes)) : undefined;
    if (!bytes) return undefined;
    this.#framingBytes = 0;
    this.#leftBytes -= bytes.length;
    if (this.#leftBytes === 0) this.#place = this.#chunked ? "chunk size" : "end";
    return bytes;
  }

  private take(maxBytes: number): Uint8Array | undefined {
    const ahead = this.#ahead;
    if (!ahead) return this.#source.read(maxBytes);
    this.#ahead = ahead.length > maxBytes ? ahead.subarray(maxBytes) : undefined;
    return ahead.subarray(0, maxBytes);
  }

  private readLine(): string | undefined {
    while ((this.#ahead ??= this.#source.read(LOOK_AHEAD_BYTES))) {
      const end = this.#ahead.indexOf(LINE_FEED) + 1;
      const piece = this.take(end || LOOK_AHEAD_BYTES)!;
      this.#framingBytes += piece.length;
      if (this.#framingBytes > MAX_FRAMING_BYTES) throw new Error("its headers are over 16 KiB");
      const text = (this.#text ??= new TextDecoder()).decode(piece, { stream: true });
      const line = (this.#line + text).slice(0, MAX_LINE_CHARS);
      this.#line = end ? "" : line;
      if (!end) continue;
      this.#text = undefined;
      return line.trim();
    }
    return undefined;
  }

  private onStatus(line: string): void {
    const status = Number(/^(?:HTTP\/1\.\d|ICY) +(\d{3})/.exec(line)?.[1]);
    if (!status) throw new Error("its reply is not HTTP");
    this.#draft = line.startsWith("ICY") ? { status, station: {} } : { status };
    this.#place = "headers";
  }

  private onHeader(line: string): void {
    const colon = line.indexOf(":");
    const name = line.slice(0, colon).toLowerCase();
    const value = line.slice(colon + 1).trim();
    if (name === "location") this.#draft.location = value;
    if (name === "content-type") this.#draft.contentType = value.slice(0, MAX_VALUE_CHARS);
    if (name.startsWith("icy-")) describeStation((this.#draft.station ??= {}), name, value);
    if (name === "transfer-encoding") this.#chunked = value.toLowerCase() === "chunked";
    if (name !== "content-length") return;
    if (!/^\d{1,15}$/.test(value)) throw new Error("its Content-Length is not a number");
    this.#leftBytes = Number(value);
    this.#draft.hasLength = true;
  }

  private onHeadersEnd(): void {
    // An interim reply, such as 103 Early Hints, comes before the real one.
    if (this.#draft.status < 200) return void (this.#place = "status");
    this.head = this.#draft;
    this.#place = this.#chunked ? "chunk size" : this.#leftBytes ? "body" : "end";
  }

  private onChunkSize(line: string): void {
    // The empty line ends the chunk before. Trailers need not be read, as the connection is not
    // used again.
    if (!line) return;
    if (!/^[\da-f]{1,12}\s*(;|$)/i.test(line)) throw new Error("a chunk's size is not a number");
    this.#leftBytes = parseInt(line, 16);
    this.#place = this.#leftBytes ? "body" : "end";
  }
}

function describeStation(station: StationHead, name: string, value: string): void {
  if (name === "icy-name") station.name = value.slice(0, MAX_VALUE_CHARS);
  if (name === "icy-metaint" && /^0*[1-9]\d{0,8}$/.test(value))
    station.metadataEveryBytes = Number(value);
}
