import { notificationText } from "../protocol/json-rpc.js";
import { TOOLS_CHANGED } from "../protocol/resources.js";
import type { McpServer } from "../protocol/server.js";
import { ADMIN_PATH, serveAdmin, type AdminRoutes } from "../admin/admin.js";
import { refuseForeignPage, type Access } from "./access.js";
import type { PoolOptions } from "./connection-pool.js";
import { Gatekeeper, type NamedTokens } from "./gatekeeper.js";
import type { HttpRequest } from "./http-conversation.js";
import { listsToken } from "./http-parser.js";
import { textResponse, type HttpResponse } from "./http-response.js";
import { HttpServer } from "./http-server.js";
import { corsHeaders, StreamableHttp } from "./streamable-http.js";
import { upgradeToWebSocket } from "./websocket.js";

/**
 * A host that gets 401 looks for OAuth next, and shows its user this text instead of that of the
 * 401.
 */
const NOT_FOUND =
  "nothing is here, and there is no OAuth: the MCP endpoint is /mcp, and if the device has a token, send it as " +
  '"Authorization: Bearer TOKEN"';

export interface EndpointOptions extends PoolOptions {
  readonly server: McpServer;
  readonly access: Access;
  readonly tokens?: NamedTokens;
  /** The last run may have had other tools. */
  readonly mayHaveNewTools?: boolean;
  /** By the name after `/admin/`. */
  readonly admin?: Readonly<Record<string, AdminRoutes | undefined>>;
  /** Hears of each request that is refused for who or where it is from. */
  readonly onRefused?: (request: HttpRequest, status: number) => void;
  readonly sha1Base64: (text: string) => string;
  readonly randomBytes: (count: number) => Uint8Array;
}

/** `/mcp`, over WebSocket and Streamable HTTP, and `/admin/`, for those who may use it. */
export class Endpoint extends HttpServer {
  readonly #server: McpServer;

  constructor(options: EndpointOptions) {
    const { server, access, sha1Base64, admin = {}, onRefused } = options;
    const gatekeeper = new Gatekeeper(access, options.tokens, options.clock);
    const http = new StreamableHttp(server, options.randomBytes, options.mayHaveNewTools);
    let goodHost: string | undefined;
    super({
      ...options,
      admit(request) {
        const { host, origin } = request.headers;
        // Most requests name the device as the last one did.
        const foreign =
          host === goodHost && origin === undefined
            ? undefined
            : refuseForeignPage(request, access);
        if (!foreign) goodHost = host;
        const refusal = foreign ?? admit(request, gatekeeper);
        if (typeof refusal === "object" && refusal.status > 400 && refusal.status !== 404)
          onRefused?.(request, refusal.status);
        return refusal;
      },
      needsNoPlace: (body) => server.isOnTheWayToAStop(body),
      handler(request, responder) {
        if (request.path.length > "/mcp/".length) return serveAdmin(admin, request);
        const upgrade =
          request.method === "GET" && listsToken(request.headers.upgrade, "websocket");
        if (upgrade) upgradeToWebSocket(request, responder, server, sha1Base64);
        else http.serve(request, responder);
        return undefined;
      },
    });
    this.#server = server;
  }

  announceNewTools(): void {
    this.#server.announceNewTools();
    this.announce(notificationText(TOOLS_CHANGED, {}));
  }

  override close(): void {
    this.#server.endSubscriptions();
    super.close();
  }
}

function admit(request: HttpRequest, gatekeeper: Gatekeeper): HttpResponse | "later" | undefined {
  const { method, path, headers } = request;
  const isMcp = path === "/mcp" || path === "/mcp/";
  // Before the token: a host that probes /.well-known takes anything but 404 for an offer of OAuth.
  if (!isMcp && !path.startsWith(ADMIN_PATH)) return textResponse(404, NOT_FOUND);
  const refusal = method === "OPTIONS" ? preflight() : gatekeeper.admit(request);
  if (!refusal && !isMcp && request.grant!.role !== "admin")
    return textResponse(403, `forbidden: the token ${request.grant!.name} is no admin token`);
  if (typeof refusal !== "object") return refusal;
  return { ...refusal, headers: { ...refusal.headers, ...corsHeaders(headers.origin) } };
}

/** A browser asks this without the token. */
function preflight(): HttpResponse {
  const allowed =
    "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Session-Id, Mcp-Method, Mcp-Name";
  return {
    status: 204,
    headers: { "Access-Control-Allow-Headers": allowed, "Access-Control-Max-Age": "600" },
  };
}
