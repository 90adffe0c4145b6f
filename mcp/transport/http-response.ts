import type { Piece, Pieces } from "../protocol/pieces.js";
import type { Pool } from "./connection.js";
import { joinBytes, MAX_COPIED_BYTES, type Output } from "./outbox.js";

export interface HttpResponse {
  readonly status: number;
  /**
   * Without Content-Length, Transfer-Encoding and Connection. A value must not hold a line break.
   */
  readonly headers?: Readonly<Record<string, string | undefined>>;
  /** Large bytes are not copied. Pieces are asked for one by one, as the socket takes them. */
  readonly body?: Piece | Iterable<Piece> | Pieces<Piece>;
}

/** How a response is put on the wire. */
export interface Framing {
  readonly keepAlive: boolean;
  /** False for HTTP/1.0, where the close marks the end of a body of unknown length. */
  readonly chunked: boolean;
  readonly headOnly: boolean;
}

export const LAST_CHUNK = "0\r\n\r\n";

const REASONS: Readonly<Record<number, string>> = {
  101: "Switching Protocols",
  200: "OK",
  202: "Accepted",
  204: "No Content",
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  405: "Method Not Allowed",
  408: "Request Timeout",
  409: "Conflict",
  413: "Content Too Large",
  414: "URI Too Long",
  426: "Upgrade Required",
  429: "Too Many Requests",
  431: "Request Header Fields Too Large",
  500: "Internal Server Error",
  501: "Not Implemented",
  503: "Service Unavailable",
  505: "HTTP Version Not Supported",
  507: "Insufficient Storage",
};

export function textResponse(
  status: number,
  text: string,
  headers?: HttpResponse["headers"],
): HttpResponse {
  return {
    status,
    headers: { "Content-Type": "text/plain; charset=utf-8", ...headers },
    body: `${text}\n`,
  };
}

/** The status line and the headers. Without a length, the body is to follow in pieces. */
export function headText(
  { status, headers }: HttpResponse,
  framing: Framing,
  bodyBytes?: number,
): string {
  let head = `HTTP/1.1 ${status} ${REASONS[status] ?? ""}\r\n`;
  for (const name in headers)
    if (headers[name] !== undefined) head += `${name}: ${headers[name]}\r\n`;
  if (status === 101) return `${head}Connection: Upgrade\r\n\r\n`;
  if (bodyBytes === undefined) head += framing.chunked ? "Transfer-Encoding: chunked\r\n" : "";
  else if (status !== 204 && status !== 304) head += `Content-Length: ${bodyBytes}\r\n`;
  return `${head}${framing.keepAlive ? "" : "Connection: close\r\n"}\r\n`;
}

/** In the order in which they are to be sent. */
export function encodeResponse(response: HttpResponse, framing: Framing, pool: Pool): Output[] {
  const { body = "" } = response;
  const content = typeof body === "string" ? pool.encode(body) : body;
  const whole = content instanceof Uint8Array;
  const head = pool.encode(headText(response, framing, whole ? content.length : undefined));
  if (framing.headOnly) return [head];
  if (whole)
    return content.length <= MAX_COPIED_BYTES ? [joinBytes(head, content)] : [head, content];
  return [head, new Chunks("pull" in content ? content : piecesOf(content), framing, pool)];
}

function piecesOf(iterable: Iterable<Piece>): Pieces<Piece> {
  const iterator: Iterator<Piece, undefined> = iterable[Symbol.iterator]();
  return { pull: () => iterator.next().value };
}

/** More of a body, and usually its end. */
export class Chunks implements Pieces<Uint8Array> {
  readonly heldBytes: number | undefined;
  #pieces: Pieces<Piece> | undefined;

  constructor(
    pieces: Pieces<Piece>,
    readonly framing: Framing,
    readonly pool: Pool,
    readonly endsBody = true,
  ) {
    this.#pieces = pieces;
    this.heldBytes = pieces.heldBytes;
  }

  pull(hurries?: boolean): Uint8Array | null | undefined {
    if (!this.#pieces) return undefined;
    const piece = this.#pieces.pull(hurries);
    if (piece === null) return null;
    if (piece !== undefined) return encodeChunk(piece, this.framing, this.pool);
    this.#pieces = undefined;
    return this.framing.chunked && this.endsBody ? this.pool.encode(LAST_CHUNK) : undefined;
  }
}

export function encodeChunk(piece: Piece, framing: Framing, pool: Pool): Uint8Array {
  const bytes = typeof piece === "string" ? pool.encode(piece) : piece;
  if (!framing.chunked || bytes.length === 0) return bytes;
  return joinBytes(pool.encode(`${bytes.length.toString(16)}\r\n`), bytes, pool.encode("\r\n"));
}
