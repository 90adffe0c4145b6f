import { randomUUID } from "node:crypto";
import {
  WebStandardStreamableHTTPServerTransport,
  type Server,
} from "@modelcontextprotocol/server";
import { isObject } from "../../../mcp/protocol/json-rpc.js";

const SESSION = "mcp-session-id";

/**
 * HTTP for the revisions that begin with `initialize`, with no session to keep: any hub serves any
 * request. The SDK's own stateless mode takes a dropped connection for a cancellation and a
 * cancellation for nothing, which is the opposite of what these revisions say.
 */
export class EarlierRevisions {
  /** What cancels each call in flight, by its caller, session and id. */
  readonly #calls = new Map<string, () => void>();

  /** `caller` keeps one token from cancelling another's calls. */
  async serve(server: Server, caller: string, request: Request, body: unknown): Promise<Response> {
    const { id, method, params } = isObject(body) ? body : ({} as Record<string, unknown>);
    const { requestId, _meta } = isObject(params) ? params : ({} as Record<string, unknown>);
    const session = request.headers.get(SESSION);
    const keyOf = (id: unknown): string => JSON.stringify([caller, session, id]);
    if (method === "notifications/cancelled") this.#calls.get(keyOf(requestId))?.();

    const wantsProgress = isObject(_meta) && _meta.progressToken !== undefined;
    const takesStream = request.headers.get("accept")?.includes("text/event-stream");
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: !(wantsProgress && takesStream),
    });
    await server.connect(transport);
    const cancelled = new Promise<Response>((resolve) => {
      if (!session || method !== "tools/call") return;
      const key = keyOf(id);
      this.#calls.set(key, () => {
        this.#calls.delete(key);
        void server.close();
        resolve(new Response(null, { status: 202 }));
      });
      const send = transport.send.bind(transport);
      transport.send = (message, options) => {
        if (!("method" in message)) this.#calls.delete(key);
        return send(message, options);
      };
    });
    // The SDK refuses a client that does not name both.
    request.headers.set("accept", "application/json, text/event-stream");
    const handled = transport.handleRequest(request, { parsedBody: body });
    const response = await Promise.race([handled, cancelled]);
    if (response.status !== 200) this.#calls.delete(keyOf(id));
    if (method === "initialize") response.headers.set(SESSION, randomUUID());
    return response;
  }
}
