import type { Grant } from "../../drivers/core/rights.js";
import { Client, type Exchange } from "../protocol/exchange.js";
import type { Reply } from "../protocol/json-rpc.js";
import type { Piece, Pieces } from "../protocol/pieces.js";
import type { McpServer } from "../protocol/server.js";
import type { Pool, Connection, Conversation, CloseReason, Activity } from "./connection.js";
import { REVOKED, type HttpRequest, type Responder } from "./http-conversation.js";
import { listsToken } from "./http-parser.js";
import { textResponse } from "./http-response.js";
import { joinBytes } from "./outbox.js";
import { HEARTBEAT_MS } from "./timeouts.js";
import {
  CLOSE,
  CONTINUATION,
  controlFrame,
  FINAL,
  FrameError,
  FrameParser,
  PING,
  PONG,
  PROTOCOL_ERROR,
  TEXT,
  type FrameListener,
} from "./websocket-frames.js";

const HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

const GOING_AWAY = 1001;
const NOT_UTF8 = 1007;
const POLICY_VIOLATION = 1008;
const TRY_AGAIN_LATER = 1013;

/** The opening handshake. Extensions are declined by naming none. */
export function upgradeToWebSocket(
  { headers, version, grant }: HttpRequest,
  responder: Responder,
  server: McpServer,
  sha1Base64: (text: string) => string,
): void {
  const key = headers["sec-websocket-key"] ?? "";
  if (headers["sec-websocket-version"] !== "13") {
    return responder.respond(
      textResponse(426, "the WebSocket version must be 13", { "Sec-WebSocket-Version": "13" }),
    );
  }
  if (
    !/^[A-Za-z0-9+/]{22}==$/.test(key) ||
    !listsToken(headers.connection, "upgrade") ||
    version !== "HTTP/1.1"
  ) {
    return responder.respond(
      textResponse(400, "a WebSocket needs HTTP/1.1, Connection: Upgrade and a valid key"),
    );
  }
  const agreed = {
    Upgrade: "websocket",
    "Sec-WebSocket-Accept": sha1Base64(key + HANDSHAKE_GUID),
    "Sec-WebSocket-Protocol": listsToken(headers["sec-websocket-protocol"], "mcp")
      ? "mcp"
      : undefined,
  };
  responder.upgrade(agreed, (connection) => new WebSocketConversation(connection, server, grant!));
}

/**
 * MCP over a WebSocket: one JSON-RPC message in each text message, and one client on each
 * connection.
 */
class WebSocketConversation implements Conversation, FrameListener, Exchange {
  readonly client: Client;
  revision: string | undefined;
  readonly #connection: Connection;
  readonly #server: McpServer;
  readonly #parser: FrameParser;
  #pinged = false;
  #paused = false;

  constructor(connection: Connection, server: McpServer, grant: Grant) {
    this.client = new Client(grant);
    this.#connection = connection;
    this.#server = server;
    this.#parser = new FrameParser(connection.inbox, this, connection.pool.scanner);
    this.client.stream = this;
  }

  get activity(): Activity {
    if (this.client.callCount > 0) return "busy";
    return this.#server.hasSubscriptions(this.client) ? "subscribed" : "idle_session";
  }

  get grant(): Grant {
    return this.client.grant;
  }

  get heldBytes(): number {
    return 0;
  }

  get wantsProgress(): boolean {
    return true;
  }

  pause(paused: boolean): void {
    this.#paused = paused;
    if (!paused) this.#connection.resume();
  }

  consume(bytes: Uint8Array): number {
    if (this.#paused) return 0;
    this.#pinged = false;
    const frameBytes = this.#parser.partial ? 0 : this.#connection.pool.scanner.openFrame(bytes);
    if (frameBytes > 0) {
      this.#server.receive(
        frameBytes === bytes.length ? bytes : bytes.subarray(0, frameBytes),
        this,
      );
      return frameBytes;
    }
    try {
      const used = this.#parser.consume(bytes);
      if (this.#parser.partial) this.#connection.requestBegan();
      else this.#connection.requestEnded();
      return used;
    } catch (thrown) {
      if (!(thrown instanceof FrameError)) throw thrown;
      this.#connection.refuse(this.closeFrame(thrown.code, thrown.message));
      return bytes.length;
    }
  }

  onMessage(): void {
    const { inbox } = this.#connection;
    this.#server.receive(inbox.bytes, this);
    inbox.clear();
  }

  onControl(opcode: number, payload: Uint8Array): void {
    if (opcode === PING) this.#connection.send(controlFrame(PONG, payload));
    if (opcode !== CLOSE) return;
    checkClose(payload);
    this.#connection.send(controlFrame(CLOSE, payload.subarray(0, 2)));
    this.#connection.closeWhenSent();
  }

  notify(text: string): boolean {
    if (this.#connection.congested) return false;
    this.finish(text);
    return true;
  }

  announce(text: string): void {
    if (this.revision) this.notify(text);
  }

  sendEarly(reply: Reply): void {
    this.finish(reply);
  }

  finish(reply?: Reply, fault?: string): void {
    if (fault === "bad_notification") return;
    if (fault === "not_utf8")
      this.#connection.refuse(this.closeFrame(NOT_UTF8, "text must be UTF-8"));
    else if (typeof reply === "string")
      this.#connection.send(this.#connection.pool.scanner.frame(FINAL | TEXT, reply));
    else if (reply) this.#connection.send(new Fragments(reply, this.#connection.pool));
  }

  tick(inputQuietMs: number): void {
    if (inputQuietMs >= 2 * HEARTBEAT_MS)
      this.#connection.refuse(this.closeFrame(GOING_AWAY, "no answer to a ping"));
    else if (inputQuietMs >= HEARTBEAT_MS && !this.#pinged) {
      this.#pinged = true;
      this.#connection.send(controlFrame(PING, new Uint8Array(0)));
    }
  }

  lastWords(reason: CloseReason): Uint8Array {
    if (reason === "incomplete")
      return this.closeFrame(POLICY_VIOLATION, "a message stayed incomplete");
    if (reason === "revoked") return this.closeFrame(POLICY_VIOLATION, REVOKED);
    if (reason === "crowded")
      return this.closeFrame(TRY_AGAIN_LATER, "idle, and another client needed the place");
    return this.closeFrame(GOING_AWAY, "the device is shutting down");
  }

  ended(): void {
    this.client.stream = undefined;
    this.#server.forget(this.client);
    this.#server.abandon(this);
  }

  private closeFrame(code: number, reason: string): Uint8Array {
    return controlFrame(
      CLOSE,
      joinBytes(Uint8Array.of(code >> 8, code), this.#connection.pool.encode(reason)),
    );
  }
}

/** One frame for each piece, and an empty one that ends the message. */
class Fragments implements Pieces<Uint8Array> {
  #opcode: number | undefined = TEXT;

  constructor(
    readonly pieces: Pieces<Piece>,
    readonly pool: Pool,
  ) {}

  get heldBytes(): number | undefined {
    return this.pieces.heldBytes;
  }

  pull(hurries?: boolean): Uint8Array | null | undefined {
    const opcode = this.#opcode;
    if (opcode === undefined) return undefined;
    const piece = this.pieces.pull(hurries);
    if (piece === null) return null;
    this.#opcode = piece === undefined ? undefined : CONTINUATION;
    return this.pool.scanner.frame(piece === undefined ? FINAL | opcode : opcode, piece ?? "");
  }
}

function checkClose(payload: Uint8Array): void {
  if (payload.length === 0) return;
  const code = payload.length < 2 ? 0 : (payload[0] << 8) | payload[1];
  const defined =
    (code >= 1000 && code <= 1003) ||
    (code >= 1007 && code <= 1014) ||
    (code >= 3000 && code <= 4999);
  if (!defined) throw new FrameError(PROTOCOL_ERROR, "invalid close code");
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(payload.subarray(2));
  } catch {
    throw new FrameError(NOT_UTF8, "a close reason must be UTF-8");
  }
}
