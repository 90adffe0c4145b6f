import type { Client, Exchange, MirroredHeaders } from "../protocol/exchange.js";
import {
  errorText,
  INVALID_REQUEST,
  notificationText,
  RpcError,
  type Fault,
  type Reply,
} from "../protocol/json-rpc.js";
import { Sequence, type Piece, type Pieces } from "../protocol/pieces.js";
import { TOOLS_CHANGED } from "../protocol/resources.js";
import { INITIALIZE_REVISIONS, STATELESS_REVISION } from "../protocol/revisions.js";
import type { McpServer } from "../protocol/server.js";
import type { Activity } from "./connection.js";
import type { HttpRequest, Responder, Watcher } from "./http-conversation.js";
import { textResponse, type HttpResponse } from "./http-response.js";
import { HttpSessions } from "./http-sessions.js";

const JSON_TYPE = "application/json";
const EVENTS_TYPE = "text/event-stream";
const EVENT_START = "event: message\ndata: ";
const EVENT_END = "\n\n";

/** MCP's Streamable HTTP transport, in both eras. */
export class StreamableHttp {
  readonly #server: McpServer;
  readonly #sessions: HttpSessions;

  constructor(
    server: McpServer,
    randomBytes: (count: number) => Uint8Array,
    private readonly mayHaveNewTools = false,
  ) {
    this.#server = server;
    this.#sessions = new HttpSessions(server, randomBytes);
  }

  serve(request: HttpRequest, responder: Responder): void {
    const { method, headers } = request;
    const version = headers["mcp-protocol-version"];
    const sessionId = version === STATELESS_REVISION ? undefined : headers["mcp-session-id"];
    if (method !== "POST" && (method !== "GET" || sessionId === undefined)) {
      const advice = "this is an MCP endpoint: POST JSON-RPC to it, or open a WebSocket";
      return responder.respond(
        textResponse(405, advice, { Allow: "POST", ...corsHeaders(headers.origin) }),
      );
    }
    let revision = sessionId === undefined ? undefined : this.#sessions.revisionOf(sessionId);
    // Its subscriptions are gone, and a stream that stayed silent would hide that. Calls are still
    // served.
    const isLost =
      method === "GET" && sessionId !== undefined && this.#sessions.wasForgotten(sessionId);
    if (isLost) revision = undefined;
    const isFromBefore =
      this.mayHaveNewTools && revision && this.#sessions.wasForgotten(sessionId!);
    const client = this.#sessions.clientFor(
      revision && sessionId,
      request.remoteAddress,
      request.grant!,
    );
    if (isFromBefore) client.hasOldTools = true;
    const exchange = new HttpExchange(
      request,
      responder,
      client,
      revision,
      this.#server,
      this.#sessions,
    );
    if (sessionId !== undefined && !revision)
      exchange.refuse(404, "no such session; send initialize without one");
    else if (method === "POST") this.#server.receive(request.body.bytes, exchange);
    else if (INITIALIZE_REVISIONS.includes(version ?? revision ?? "")) exchange.becomeStream();
    else exchange.refuse(400, "Unsupported protocol version");
  }
}

/** For a page whose Origin has passed the access check. */
export function corsHeaders(origin: string | undefined): HttpResponse["headers"] {
  if (origin === undefined) return undefined;
  return {
    "Access-Control-Allow-Origin": origin,
    "Access-Control-Expose-Headers": "Mcp-Session-Id",
    Vary: "Origin",
  };
}

/** Answers with plain JSON, unless a notification comes first: then with an event stream. */
class HttpExchange implements Exchange, Watcher {
  headers: MirroredHeaders | undefined;
  readonly #responder: Responder;
  readonly #server: McpServer;
  readonly #sessions: HttpSessions;
  readonly #origin: string | undefined;
  readonly #accepts: "json" | "events" | "both";
  #revision: string | undefined;
  #newSessionId: string | undefined;
  #streaming = false;

  constructor(
    { headers }: HttpRequest,
    responder: Responder,
    readonly client: Client,
    revision: string | undefined,
    server: McpServer,
    sessions: HttpSessions,
  ) {
    const accept = headers.accept?.toLowerCase() ?? "*/*";
    const events = accept.includes(EVENTS_TYPE);
    const json = accept.includes(JSON_TYPE);
    this.#accepts = accept.includes("*/*") || events === json ? "both" : events ? "events" : "json";
    this.headers = headers;
    this.#origin = headers.origin;
    this.#responder = responder;
    this.#revision = revision;
    this.#server = server;
    this.#sessions = sessions;
    responder.watcher = this;
  }

  get revision(): string | undefined {
    return this.#revision;
  }

  set revision(agreed: string | undefined) {
    this.#revision = agreed;
    this.#newSessionId = agreed && this.#sessions.newId(agreed, this.client.grant);
  }

  /** Many clients open the GET stream and never subscribe. */
  get activity(): Activity {
    if (this.client.stream === this)
      return this.#server.hasSubscriptions(this.client) ? "subscribed" : "idle_stream";
    return this.#server.isListening(this) ? "subscribed" : "busy";
  }

  /** The GET stream. A session has one: an older one is most likely dead. */
  becomeStream(): void {
    const older = this.client.stream;
    if (older instanceof HttpExchange) older.finish();
    this.client.stream = this;
    this.headers = undefined;
    this.beginEvents();
    this.quiet();
  }

  refuse(status: number, message: string): void {
    this.answer(status, errorText(undefined, new RpcError(INVALID_REQUEST, message)));
  }

  notify(text: string): boolean {
    if (this.#streaming && this.#responder.congested) return false;
    this.beginEvents();
    this.#responder.write(EVENT_START + text + EVENT_END);
    return true;
  }

  announce(text: string): void {
    if (this.client.stream === this) this.notify(text);
  }

  sendEarly(reply: Reply): void {
    this.beginEvents();
    this.#responder.write(asEvent(reply));
  }

  finish(reply?: Reply, fault?: Fault | "cancelled"): void {
    // A session outlives a restart, and hears of it with its first reply.
    if (this.client.hasOldTools && reply && !fault && this.wantsProgress)
      this.client.hasOldTools = !this.notify(notificationText(TOOLS_CHANGED, {}));
    // A request must get JSON or a stream, and a cancelled one no reply: so it gets an empty
    // stream.
    if (fault === "cancelled" || (reply && !fault && this.#accepts === "events"))
      this.beginEvents();
    if (this.#streaming) this.#responder.end(asEvent(reply));
    else if (reply) this.answer(fault === "no_such_method" ? 404 : fault ? 400 : 200, reply);
    else this.#responder.respond({ status: 202, headers: corsHeaders(this.#origin) });
  }

  get ownsConnection(): boolean {
    return true;
  }

  get wantsProgress(): boolean {
    return this.#accepts !== "json";
  }

  /** A comment keeps proxies from closing the stream, and lets TCP find a peer that is gone. */
  quiet(): void {
    if (this.#streaming) this.#responder.write(":\n\n");
  }

  aborted(): void {
    if (this.client.stream === this) this.client.stream = undefined;
    this.#server.abandon(this);
  }

  private beginEvents(): void {
    if (this.#streaming) return;
    this.#streaming = true;
    const headers = {
      ...this.headersFor(EVENTS_TYPE),
      "Cache-Control": "no-cache",
      "X-Accel-Buffering": "no",
    };
    this.#responder.begin({ status: 200, headers });
  }

  private answer(status: number, body: Reply): void {
    this.#responder.respond({ status, headers: this.headersFor(JSON_TYPE), body });
  }

  private headersFor(type: string): HttpResponse["headers"] {
    return {
      "Content-Type": type,
      "Mcp-Session-Id": this.#newSessionId,
      ...corsHeaders(this.#origin),
    };
  }
}

function asEvent(reply: Reply | undefined): Pieces<Piece> {
  if (typeof reply === "object") return new Sequence([EVENT_START, reply, EVENT_END]);
  return new Sequence(reply ? [EVENT_START + reply + EVENT_END] : []);
}
