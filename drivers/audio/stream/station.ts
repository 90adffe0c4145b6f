import type { HttpExchange, StationHead } from "./http-client.js";

const METADATA_UNIT_BYTES = 16;
/** The title comes first. The rest of a block, up to 4 KiB, is dropped. */
const KEPT_BYTES = 256;
const MAX_TEXT_CHARS = 120;

/** Takes the blocks of metadata out of a station's stream, and keeps the newest title. */
export class Station {
  title: string | undefined;
  readonly name: string | undefined;
  readonly #everyBytes: number;
  #audioLeftBytes: number;
  /** Undefined until the byte that gives a block's length has come. */
  #blockLeftBytes: number | undefined;
  #kept: Uint8Array | undefined;

  constructor({ name, metadataEveryBytes }: StationHead) {
    this.name = name && printable(name);
    this.#audioLeftBytes = this.#everyBytes = metadataEveryBytes ?? Infinity;
  }

  /** As `HttpExchange.read`. */
  read(exchange: HttpExchange, maxBytes: number): Uint8Array | undefined {
    while (this.#audioLeftBytes === 0) if (!this.readMetadata(exchange)) return undefined;
    const bytes = exchange.read(Math.min(maxBytes, this.#audioLeftBytes));
    this.#audioLeftBytes -= bytes?.length ?? 0;
    return bytes;
  }

  private readMetadata(exchange: HttpExchange): boolean {
    const leftBytes = this.#blockLeftBytes;
    const bytes = exchange.read(Math.min(leftBytes ?? 1, KEPT_BYTES));
    if (!bytes) return false;
    if (leftBytes !== undefined) this.keep(bytes);
    this.#blockLeftBytes =
      leftBytes === undefined ? METADATA_UNIT_BYTES * bytes[0] : leftBytes - bytes.length;
    if (this.#blockLeftBytes > 0) return true;
    const title = this.#kept && /StreamTitle='(.*?)(';|'?$)/is.exec(textOf(this.#kept))?.[1];
    if (title !== undefined) this.title = printable(title);
    this.#kept = this.#blockLeftBytes = undefined;
    this.#audioLeftBytes = this.#everyBytes;
    return true;
  }

  private keep(bytes: Uint8Array): void {
    const keptBytes = this.#kept?.length ?? 0;
    const kept = new Uint8Array(Math.min(KEPT_BYTES, keptBytes + bytes.length));
    if (this.#kept) kept.set(this.#kept);
    kept.set(bytes.subarray(0, kept.length - keptBytes), keptBytes);
    this.#kept = kept;
  }
}

/** Stations send UTF-8 or Latin-1, and do not say which. */
function textOf(padded: Uint8Array): string {
  const bytes = padded.includes(0) ? padded.subarray(0, padded.indexOf(0)) : padded;
  // The cut may have split the last character.
  const text = new TextDecoder().decode(bytes, { stream: true });
  if (!text.includes("\ufffd")) return text;
  return bytes.reduce((latin, byte) => latin + String.fromCharCode(byte), "");
}

/** A model reads it, so it is one short line. */
function printable(text: string): string | undefined {
  const line = text.slice(0, MAX_TEXT_CHARS).replace(/[^ -~\u00a0-\uffff]+/g, " ");
  return line.replace(/[\ud800-\udbff]$/, "").trim() || undefined;
}
