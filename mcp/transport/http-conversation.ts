import { messageOf } from "../../drivers/core/errors.js";
import { MAX_CONNECTIONS } from "../../drivers/core/limits.js";
import type { Grant } from "../../drivers/core/rights.js";
import type { Piece, Pieces } from "../protocol/pieces.js";
import type { Connection, Conversation, CloseReason, Activity } from "./connection.js";
import { HttpError, HttpParser, listsToken, type RequestHead } from "./http-parser.js";
import {
  Chunks,
  encodeChunk,
  encodeResponse,
  headText,
  LAST_CHUNK,
  textResponse,
  type Framing,
  type HttpResponse,
} from "./http-response.js";
import type { Output } from "./outbox.js";
import { HEARTBEAT_MS, IDLE_HTTP_MS, INCOMPLETE_REQUEST_MS } from "./timeouts.js";

export const REVOKED = "the token was revoked";
const LAST_WORDS: Framing = { keepAlive: false, chunked: false, headOnly: false };

export interface HttpRequest extends RequestHead {
  readonly remoteAddress: string;
  /** Set as it is admitted. */
  grant?: Grant;
  /** Valid until the handler returns. */
  readonly body: { readonly bytes: Uint8Array };
}

export interface HttpService {
  /**
   * Sees a request before its body is read. A response refuses it, and closes the connection. After
   * "later", it is asked again several times a second.
   */
  readonly admit?: (request: HttpRequest) => HttpResponse | "later" | undefined;
  /** Whether a request with this body is served although every place is taken. */
  readonly needsNoPlace?: (body: Uint8Array) => boolean;
  /** Returns the response, or nothing if it answers through `responder`. */
  readonly handler: (
    request: HttpRequest,
    responder: Responder,
  ) => HttpResponse | Promise<HttpResponse> | undefined;
}

/** HTTP on one connection: one request at a time, so that pipelined ones are answered in order. */
export class HttpConversation implements Conversation {
  readonly #connection: Connection;
  readonly #service: HttpService;
  #parser: HttpParser | undefined;
  #request: HttpRequest | undefined;
  #responder: Responder | undefined;
  #admitted = false;
  grant: Grant | undefined;

  constructor(connection: Connection, service: HttpService) {
    this.#connection = connection;
    this.#service = service;
  }

  get activity(): Activity {
    if (!this.#admitted) return "stranger";
    if (!this.#responder?.open) return this.#request ? "busy" : "idle";
    return this.#responder.watcher?.activity ?? "busy";
  }

  get heldBytes(): number {
    return this.#parser?.heldBytes ?? 0;
  }

  consume(bytes: Uint8Array): number {
    if (this.#responder?.open || this.#connection.awaitedPlace) return 0;
    const connection = this.#connection;
    const parser = (this.#parser ??= new HttpParser(connection.inbox, connection.pool));
    if (parser.stage === "admission") return 0;
    return this.advance(parser, bytes);
  }

  announce(text: string): void {
    this.#responder?.watcher?.announce(text);
  }

  placed(): void {
    if (this.#request) this.serve(this.#request);
  }

  tick(inputQuietMs: number, outputQuietMs: number): void {
    if (this.#parser?.stage === "admission") {
      this.advance(this.#parser, undefined);
      this.#connection.resume();
    } else if (this.#responder?.open) {
      if (outputQuietMs >= HEARTBEAT_MS) this.#responder.watcher?.quiet();
    } else if (Math.min(inputQuietMs, outputQuietMs) >= IDLE_HTTP_MS) this.#connection.close();
  }

  lastWords(reason: CloseReason): Output | undefined {
    const { pool } = this.#connection;
    // A stream that ends is opened again in silence; one that breaks is reported as an error.
    const isStream = this.activity === "idle_stream" || this.activity === "subscribed";
    if (isStream && this.#responder?.chunked) return pool.encode(LAST_CHUNK);
    if (reason === "revoked" && (this.#request ?? this.#responder?.isSilent))
      return encodeResponse(textResponse(401, REVOKED), LAST_WORDS, pool)[0];
    if (
      reason === "revoked" ||
      reason === "shutdown" ||
      (reason === "crowded" && this.#admitted && !this.#request)
    )
      return undefined;
    const response =
      reason === "crowded"
        ? textResponse(
            503,
            `the device has no room for another connection (at most ${MAX_CONNECTIONS}); try again`,
            {
              "Retry-After": "1",
            },
          )
        : textResponse(408, `a request must be complete within ${INCOMPLETE_REQUEST_MS / 1000} s`);
    return encodeResponse(response, LAST_WORDS, pool)[0];
  }

  ended(): void {
    this.#responder?.abort();
  }

  /** Reads these bytes, or without any goes on from an admission that was put off. */
  private advance(parser: HttpParser, bytes: Uint8Array | undefined): number {
    try {
      const used = bytes ? parser.consume(bytes) : 0;
      if (parser.stage === "admission" && parser.head) this.admit(parser, parser.head);
      if (parser.stage === "done" && this.#request) this.serveOrWait(this.#request);
      // Some clients send an empty line after a body. It starts no request.
      else if (parser.heldBytes > 0) this.#connection.requestBegan();
      return used;
    } catch (thrown) {
      if (!(thrown instanceof HttpError)) throw thrown;
      this.turnDown(textResponse(thrown.status, thrown.message));
      return bytes?.length ?? 0;
    }
  }

  private admit(parser: HttpParser, head: RequestHead): void {
    const connection = this.#connection;
    const { expect, host } = head.headers;
    if (host === undefined && head.version === "HTTP/1.1")
      throw new HttpError(400, "the Host header is missing");
    const request: HttpRequest = Object.assign(head, {
      remoteAddress: connection.remoteAddress,
      body: connection.inbox,
    });
    const refusal = this.#service.admit?.(request);
    if (refusal) return refusal === "later" ? undefined : this.turnDown(refusal);
    this.grant = request.grant;
    this.#admitted = true;
    this.#request = request;
    parser.expectBody(head);
    if (expect && listsToken(expect, "100-continue") && head.version === "HTTP/1.1") {
      connection.send(connection.pool.encode("HTTP/1.1 100 Continue\r\n\r\n"));
    }
  }

  private serveOrWait(request: HttpRequest): void {
    const connection = this.#connection;
    const { inbox, pool } = connection;
    const isServed =
      connection.hasPlace ||
      pool.places.tryToPlace(connection) ||
      this.#service.needsNoPlace?.(inbox.bytes);
    if (isServed) return this.serve(request);
    connection.requestEnded();
    connection.awaitedPlace = listsToken(request.headers.upgrade, "websocket")
      ? "to_stay"
      : "to_ask";
  }

  private serve(request: HttpRequest): void {
    const connection = this.#connection;
    const responder = (this.#responder = new Responder(connection, request));
    this.#parser = this.#request = undefined;
    connection.requestEnded();
    try {
      const response = this.#service.handler(request, responder);
      if (response instanceof Promise) {
        response
          .then((value) => responder.respond(value))
          .catch((thrown: unknown) => responder.fail(thrown));
      } else if (response) responder.respond(response);
    } catch (thrown) {
      responder.fail(thrown);
    }
    connection.inbox.clear();
  }

  private turnDown(response: HttpResponse): void {
    const framing = { ...LAST_WORDS, headOnly: this.#parser?.head?.method === "HEAD" };
    this.#connection.refuse(...encodeResponse(response, framing, this.#connection.pool));
  }
}

/** Follows a response that takes time. */
export interface Watcher {
  readonly activity: Activity;
  announce(text: string): void;
  /** Nothing has been sent for `HEARTBEAT_MS`. */
  quiet(): void;
  /** The connection ended before the whole response had left. */
  aborted(): void;
}

/**
 * Answers one request: at once, bit by bit, or by changing protocol. Once it has ended, its methods
 * do nothing.
 */
export class Responder implements Framing {
  keepAlive: boolean;
  readonly chunked: boolean;
  readonly headOnly: boolean;
  watcher: Watcher | undefined;
  declare private hasBegun?: true;
  #connection: Connection | undefined;

  constructor(connection: Connection, { method, version, headers }: RequestHead) {
    this.#connection = connection;
    this.chunked = version === "HTTP/1.1";
    this.keepAlive = this.chunked && !listsToken(headers.connection, "close");
    this.headOnly = method === "HEAD";
  }

  get open(): boolean {
    return this.#connection !== undefined;
  }

  /** Whether the peer still waits for the first byte. */
  get isSilent(): boolean {
    return this.open && !this.hasBegun;
  }

  get congested(): boolean {
    return this.#connection?.congested ?? true;
  }

  respond(response: HttpResponse): void {
    this.yieldPlace();
    const connection = this.#connection;
    if (!connection) return;
    const [start, rest] = encodeResponse(response, this, connection.pool);
    connection.send(start);
    if (rest) connection.send(rest);
    this.complete();
  }

  fail(thrown: unknown): void {
    this.#connection?.pool.log(`internal error in a request: ${messageOf(thrown)}`);
    this.respond(textResponse(500, messageOf(thrown)));
  }

  /** Sends the head of a response whose body follows through `write` and `end`. */
  begin(response: HttpResponse): void {
    this.hasBegun = true;
    this.yieldPlace();
    this.#connection?.send(this.#connection.pool.encode(headText(response, this)));
  }

  write(text: string | Pieces<Piece>): void {
    const connection = this.#connection;
    if (typeof text === "string") connection?.send(encodeChunk(text, this, connection.pool));
    else connection?.send(new Chunks(text, this, connection.pool, false));
  }

  end(pieces: Pieces<Piece>): void {
    this.#connection?.send(new Chunks(pieces, this, this.#connection.pool));
    this.complete();
  }

  upgrade(
    headers: HttpResponse["headers"],
    converse: (connection: Connection) => Conversation,
  ): void {
    this.begin({ status: 101, headers });
    if (this.#connection) this.#connection.conversation = converse(this.#connection);
  }

  abort(): void {
    const { watcher } = this;
    this.#connection = this.watcher = undefined;
    watcher?.aborted();
  }

  /** A client that is told of the close loses no request to it. */
  private yieldPlace(): void {
    const connection = this.#connection;
    if (connection && (!connection.hasPlace || connection.pool.places.contested))
      this.keepAlive = false;
  }

  private complete(): void {
    const connection = this.#connection;
    this.#connection = undefined;
    if (!connection?.congested) this.watcher = undefined;
    if (this.keepAlive) connection?.resume();
    else connection?.closeWhenSent();
  }
}
