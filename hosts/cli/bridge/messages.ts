/** The messages that the bridge writes itself, while the device cannot. */
import type { Envelope } from "../../../drivers/core/outcome.js";
import { INTERNAL_ERROR, isId, type Id } from "../../../mcp/protocol/json-rpc.js";
import { allRevisions, INITIALIZE_REVISIONS } from "../../../mcp/protocol/revisions.js";
import { STATUSES_EXPLAINED as INSTRUCTIONS } from "../../../mcp/tools/instructions.js";
import { VERSION } from "../version.js";

/** Only what the bridge looks at or adds. The rest is relayed as it is. */
export interface Message {
  readonly jsonrpc: "2.0";
  readonly id?: Id;
  readonly method?: string;
  readonly params?: {
    _meta?: Readonly<Record<string, unknown>>;
    readonly name?: string;
    arguments?: Record<string, unknown>;
    readonly protocolVersion?: string;
    readonly requestId?: Id;
    readonly uri?: string;
    notifications?: { toolsListChanged?: boolean; resourceSubscriptions?: readonly string[] };
  };
  readonly result?: { readonly capabilities?: { tools?: object }; readonly [key: string]: unknown };
  readonly error?: { readonly code: number; readonly message: string };
}

/** One message, or a batch of revision 2025-03-26. */
export type Frame = Message | Message[];

export type Request = Message & { readonly id: Id; readonly method: string };

const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";

export function isRequest(message: Message): message is Request {
  return typeof message.method === "string" && isId(message.id);
}

/**
 * The request that `message` answers. The acknowledgement of a subscription counts as its answer.
 */
export function answeredId(message: Message): Id | undefined {
  if (message.method === undefined) return message.id;
  if (message.method !== "notifications/subscriptions/acknowledged") return undefined;
  return message.params?._meta?.[SUBSCRIPTION_ID] as Id | undefined;
}

/** An id that could not be read is left out: the newest revisions forbid null. */
export function errorReply(id: Id | undefined, message: string, code = INTERNAL_ERROR): Message {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

export function notification(
  method: string,
  params: Message["params"],
  subscriptionId?: Id,
): Message {
  const meta = subscriptionId === undefined ? {} : { _meta: { [SUBSCRIPTION_ID]: subscriptionId } };
  return { jsonrpc: "2.0", method: `notifications/${method}`, params: { ...params, ...meta } };
}

/** For a request that the device may or may not have carried out. */
export function cutOffReply(request: Request, hadRequestId = false): Message {
  const cause =
    "The connection to the device was lost before it answered, so the outcome is unknown.";
  if (request.method !== "tools/call") return standInReply(request, cause);
  const id = JSON.stringify(request.params?.arguments?.request_id);
  const again = hadRequestId
    ? ` Once the device is back, the same call with request_id ${id} gives the outcome, and acts at most once.`
    : "";
  const text = `${cause} The call was not repeated; get_device_status shows the hardware's state.${again}`;
  return toolError(request, "timeout", "connection_lost", text);
}

/** For a request that never left this computer. */
export function unsentReply(request: Request, code: string, reason: string): Message {
  if (request.method !== "tools/call") return errorReply(request.id, reason);
  return toolError(
    request,
    "rejected",
    code,
    `The call was not sent, and nothing was touched. ${reason}`,
  );
}

/** Hosts give up on a server whose start fails, so the bridge opens for a device that is away. */
export function standInReply(request: Request, reason: string): Message {
  const serverInfo = { name: "readback", version: VERSION };
  const opening = {
    capabilities: { tools: { listChanged: true }, resources: { subscribe: true } },
  };
  const uncached = isStateless(request) ? { ttlMs: 0, cacheScope: "private" } : {};
  switch (request.method) {
    case "initialize": {
      const protocolVersion = INITIALIZE_REVISIONS.find(
        (known) => known === request.params?.protocolVersion,
      );
      const agreed = { protocolVersion: protocolVersion ?? INITIALIZE_REVISIONS[0], serverInfo };
      return reply(request, { ...opening, ...agreed, instructions: INSTRUCTIONS });
    }
    case "server/discover": {
      const about = {
        supportedVersions: allRevisions(),
        _meta: { "io.modelcontextprotocol/serverInfo": serverInfo },
      };
      return reply(request, { ...opening, ...about, ...uncached, instructions: INSTRUCTIONS });
    }
    case "tools/list": {
      const description =
        "Reads the device's status. The device could not be reached when this list was made, so its other tools " +
        "are missing. Call this to learn why, or whether it is back.";
      const annotations = { readOnlyHint: true, openWorldHint: false };
      const tool = {
        name: "get_device_status",
        description,
        inputSchema: { type: "object" },
        annotations,
      };
      return reply(request, { tools: [tool], ...uncached });
    }
    case "resources/list":
      return reply(request, { resources: [], ...uncached });
    case "subscriptions/listen": {
      const { toolsListChanged, resourceSubscriptions } = request.params?.notifications ?? {};
      const notifications = { toolsListChanged, resourceSubscriptions };
      return notification("subscriptions/acknowledged", { notifications }, request.id);
    }
    case "ping":
    case "resources/subscribe":
    case "resources/unsubscribe":
      return reply(request, {});
    default:
      return unsentReply(request, "unreachable", reason);
  }
}

function toolError(
  request: Request,
  status: Envelope["status"],
  code: string,
  text: string,
): Message {
  const nothing = { action_id: "", target: null, actual: null, elapsed_ms: 0, evidence: [] };
  const structuredContent: Envelope = {
    status,
    message: text,
    ...nothing,
    error: { code, message: text },
  };
  return reply(request, { content: [{ type: "text", text }], structuredContent, isError: true });
}

function reply(request: Request, result: object): Message {
  return {
    jsonrpc: "2.0",
    id: request.id,
    result: { ...result, ...(isStateless(request) && { resultType: "complete" }) },
  };
}

function isStateless(request: Request): boolean {
  return request.params?._meta?.["io.modelcontextprotocol/protocolVersion"] !== undefined;
}
