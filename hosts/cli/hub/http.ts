import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, isLegacyRequest, type AuthInfo } from "@modelcontextprotocol/server";
import { messageOf } from "../../../drivers/core/errors.js";
import { MAX_HEAD_BYTES, MAX_MESSAGE_BYTES } from "../../../drivers/core/limits.js";
import { PARSE_ERROR } from "../../../mcp/protocol/json-rpc.js";
import { textResponse, type HttpResponse } from "../../../mcp/transport/http-response.js";
import { IDLE_HTTP_MS, INCOMPLETE_REQUEST_MS } from "../../../mcp/transport/timeouts.js";
import { warn } from "../terminal.js";
import type { Admission } from "./access.js";
import type { Caller } from "./board.js";
import type { Directory } from "./directory.js";
import { EarlierRevisions } from "./earlier-revisions.js";
import { parseJson } from "./published.js";
import { createServer } from "./server.js";

const MAX_CONNECTIONS = 4096;

export interface HttpHub {
  readonly port: number;
  close(): Promise<void>;
}

/** Streamable HTTP at `/mcp`, in every revision. */
export async function serveHttp(
  directory: Directory,
  admission: Admission,
  { host, port }: { host: string; port: number },
): Promise<HttpHub> {
  const callerOf = (auth?: AuthInfo): Caller => auth!.extra!.caller as Caller;
  const stateless = createMcpHandler(
    ({ authInfo }) => createServer(directory, callerOf(authInfo), true),
    { legacy: "reject" },
  );
  directory.toolsChanged.add(() => stateless.notify.toolsChanged());
  const earlier = new EarlierRevisions();
  const handle = toNodeHandler(
    {
      async fetch(request, options) {
        const parsedBody = parseJson(await request.text());
        const error = { code: PARSE_ERROR, message: "the message is not valid JSON" };
        if (parsedBody === null) return Response.json({ jsonrpc: "2.0", error }, { status: 400 });
        // As on a board, whatever is sent is taken for JSON.
        request.headers.set("content-type", "application/json");
        if (!(await isLegacyRequest(request, parsedBody)))
          return withLength(await stateless.fetch(request, { ...options, parsedBody }));
        const caller = callerOf(options?.authInfo);
        const server = createServer(directory, caller, false);
        return withLength(await earlier.serve(server, caller.hash ?? "", request, parsedBody));
      },
    },
    { maxRequestBodySize: MAX_MESSAGE_BYTES },
  );

  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const caller = await admission.admit(request);
    if ("status" in caller) return refuse(response, caller);
    if (request.method !== "POST")
      return refuse(response, textResponse(405, "the hub takes only POST", { Allow: "POST" }));
    const auth = { token: "", clientId: caller.name, scopes: [], extra: { caller } };
    await handle(Object.assign(request, { auth }), response);
  };
  const limits = {
    maxHeaderSize: MAX_HEAD_BYTES,
    headersTimeout: INCOMPLETE_REQUEST_MS,
    requestTimeout: INCOMPLETE_REQUEST_MS,
    connectionsCheckingInterval: INCOMPLETE_REQUEST_MS / 5,
    keepAliveTimeout: IDLE_HTTP_MS,
  };
  const server = createHttpServer(limits, (request, response) => {
    serve(request, response).catch((thrown: unknown) => {
      warn(`internal error in a request: ${messageOf(thrown)}`);
      response.destroy();
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, host), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      await stateless.close();
      server.close().closeAllConnections();
    },
  };
}

/** In chunks, an answer would take a second packet, for which its client waits. */
async function withLength(response: Response): Promise<Response> {
  const { status, headers } = response;
  if (!headers.get("content-type")?.startsWith("application/json")) return response;
  const body = await response.arrayBuffer();
  headers.set("content-length", String(body.byteLength));
  return new Response(body, { status, headers });
}

function refuse(response: ServerResponse, { status, headers, body }: HttpResponse): void {
  response.writeHead(status, { ...headers, Connection: "close" }).end(body);
}
