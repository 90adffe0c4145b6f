import { MAX_ID_CHARS } from "../../drivers/core/limits.js";
import type { ResultShape } from "./call.js";
import type { Exchange } from "./exchange.js";
import {
  echo,
  INVALID_PARAMS,
  INVALID_REQUEST,
  isId,
  isObject,
  METHOD_NOT_FOUND,
  RESOURCE_NOT_FOUND,
  resultText,
  RpcError,
  type Id,
} from "./json-rpc.js";
import { SENT_MS_AGO } from "./message-parser.js";
import { Sequence, Slices } from "./pieces.js";
import type { Resource, Subscriptions } from "./resources.js";
import { allRevisions, INITIALIZE_REVISIONS, isTaskMethod } from "./revisions.js";
import { declaresTasks, requireTasks, TASKS_EXTENSION, type Tasks } from "./tasks.js";
import type { ToolCalls } from "./tool-calls.js";
import { ToolListing } from "./tool-listing.js";
import type { Tool } from "./tool.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import type { Grant } from "../../drivers/core/rights.js";

/** Lists change only with the firmware or the board profile. */
const LIST_TTL_MS = 60_000;

/** What a server has for its clients. */
export interface Offer {
  readonly info: { readonly name: string; readonly title?: string; readonly version: string };
  /** Made when it is asked for, so that it takes no heap meanwhile. */
  instructions(grant: Grant): string;
  readonly tools: readonly Tool[];
  /** Those whose descriptions never change, if there is system memory to keep them in. */
  readonly fixedTools?: readonly Tool[];
  readonly resources: readonly Resource[];
  readonly tasks?: Tasks;
  /** Web pages that work with this device. The first is its website: a virtual board's bench. */
  readonly pages?: readonly string[];
}

/** One request, and its way back. */
interface Asked {
  readonly id: Id;
  readonly params: JsonObject;
  readonly stateless: boolean;
  readonly exchange: Exchange;
}

/** What each request does, in either era. */
export class Methods {
  readonly #offer: Offer;
  readonly #calls: ToolCalls;
  readonly #subscriptions: Subscriptions;
  readonly #listing: ToolListing;
  readonly #readOnlyTools: readonly Tool[];
  readonly #statelessFields: JsonObject;
  readonly #statelessShape: ResultShape;
  readonly #taskShape: ResultShape;

  constructor(offer: Offer, calls: ToolCalls, subscriptions: Subscriptions) {
    this.#offer = offer;
    this.#calls = calls;
    this.#subscriptions = subscriptions;
    this.#listing = new ToolListing(offer.tools, offer.fixedTools);
    this.#readOnlyTools = offer.tools.filter((tool) => tool.describe().annotations?.readOnlyHint);
    const _meta = { "io.modelcontextprotocol/serverInfo": { ...offer.info } };
    this.#statelessFields = { resultType: "complete", _meta };
    this.#statelessShape = { fields: this.#statelessFields };
    this.#taskShape = { fields: this.#statelessFields, tasks: offer.tasks };
  }

  /** Finishes the exchange, now or later, or throws an `RpcError`. */
  run(method: string, asked: Asked): void {
    const { stateless } = asked;
    if (method === "tools/call") return this.callTool(asked);
    if (method === "tools/list") return this.listTools(asked);
    if (method === "resources/list") return this.listResources(asked);
    if (method === "resources/templates/list")
      return this.answer(asked, { resourceTemplates: [] }, LIST_TTL_MS);
    if (method === "resources/read") return this.readResource(asked);
    if (stateless) {
      if (method === "server/discover") return this.discover(asked);
      if (method === "subscriptions/listen") return this.listen(asked);
      const { tasks } = this.#offer;
      if (tasks && isTaskMethod(method))
        return this.answer(asked, tasks.run(method, asked.params, asked.exchange.client.grant));
    } else {
      if (method === "initialize") return this.initialize(asked);
      if (method === "ping") return this.answer(asked, {});
      if (method === "resources/subscribe") return this.subscribe(asked);
      if (method === "resources/unsubscribe") return this.unsubscribe(asked);
    }
    const fault = stateless ? "no_such_method" : undefined;
    throw new RpcError(METHOD_NOT_FOUND, `Method not found: ${echo(method)}`, { fault });
  }

  private initialize(asked: Asked): void {
    const wanted = textParam(asked, "protocolVersion");
    const protocolVersion =
      INITIALIZE_REVISIONS.find((revision) => revision === wanted) ?? INITIALIZE_REVISIONS[0];
    asked.exchange.revision = protocolVersion;
    this.answer(asked, {
      protocolVersion,
      serverInfo: { ...this.#offer.info, websiteUrl: this.#offer.pages?.[0] },
      ...this.introduction(asked),
    });
  }

  private discover(asked: Asked): void {
    const extensions = this.#offer.tasks && { [TASKS_EXTENSION]: {} };
    this.answer(
      asked,
      { supportedVersions: allRevisions(), ...this.introduction(asked, extensions) },
      LIST_TTL_MS,
    );
  }

  private introduction({ exchange }: Asked, extensions?: JsonObject): JsonObject {
    const resources = this.#offer.resources.length > 0 ? { subscribe: true } : undefined;
    return {
      capabilities: { tools: { listChanged: true }, resources, extensions },
      instructions: this.#offer.instructions(exchange.client.grant),
    };
  }

  private listTools(asked: Asked): void {
    refuseCursor(asked);
    const emptyList = this.resultText(asked, { tools: [] }, LIST_TTL_MS);
    asked.exchange.finish(this.#listing.fill(emptyList, asked.exchange.client.grant));
  }

  private callTool(asked: Asked): void {
    const { id, params, stateless, exchange } = asked;
    const name = textParam(asked, "name");
    const tool = toolNamed(this.#offer.tools, name);
    if (!tool) throw new RpcError(INVALID_PARAMS, `Unknown tool: ${echo(name)}`);
    const args = params.arguments ?? {};
    if (!isObject(args)) throw new RpcError(INVALID_PARAMS, "arguments must be an object");
    const meta = params._meta && isObject(params._meta) ? params._meta : undefined;
    const progressToken = meta?.progressToken ?? undefined;
    const ago = meta?.[SENT_MS_AGO];
    const sentMsAgo = typeof ago === "number" ? ago : undefined;
    if (progressToken !== undefined && !isId(progressToken)) {
      throw new RpcError(
        INVALID_PARAMS,
        `progressToken must be an integer or at most ${MAX_ID_CHARS} characters`,
      );
    }
    if (this.#calls.find(exchange.client, id))
      throw new RpcError(INVALID_REQUEST, "a call with this id is in flight");
    const shape = stateless
      ? declaresTasks(params)
        ? this.#taskShape
        : this.#statelessShape
      : undefined;
    // A call that only reads has no end worth running to.
    const survivesDisconnect = !stateless && !this.#readOnlyTools.includes(tool);
    this.#calls.start(
      tool,
      args,
      { id, progressToken, shape, survivesDisconnect, sentMsAgo },
      exchange,
    );
  }

  private listResources(asked: Asked): void {
    refuseCursor(asked);
    const resources = this.#offer.resources.map(({ uri, name, title, description, mimeType }) => {
      return { uri, name, title, description, mimeType };
    });
    this.answer(asked, { resources }, LIST_TTL_MS);
  }

  private readResource(asked: Asked): void {
    const resource = this.resourceFor(asked);
    const { uri, mimeType, binary } = resource;
    const empty = this.resultText(
      asked,
      { contents: [{ uri, mimeType, [binary ? "blob" : "text"]: "" }] },
      0,
    );
    const end = '"}]}}';
    const start = empty.slice(0, -end.length);
    const text = resource.read(asked.exchange.client.grant);
    if (text.length <= Slices.CHARS) asked.exchange.finish(start + Slices.escape(text) + end);
    else asked.exchange.finish(new Sequence([start, new Slices(text, true), end], text));
  }

  private subscribe(asked: Asked): void {
    const { client } = asked.exchange;
    if (client.anonymous)
      throw new RpcError(
        INVALID_REQUEST,
        "a subscription needs the Mcp-Session-Id from initialize",
      );
    const { uri, changed } = this.resourceFor(asked);
    if (!changed) throw new RpcError(INVALID_PARAMS, `${uri} has no subscription; read it instead`);
    this.#subscriptions.subscribe(client, uri);
    this.answer(asked, {});
  }

  private unsubscribe(asked: Asked): void {
    this.#subscriptions.unsubscribe(asked.exchange.client, textParam(asked, "uri"));
    this.answer(asked, {});
  }

  private listen({ id, params, exchange }: Asked): void {
    const wanted =
      isObject(params.notifications) && (params.notifications.resourceSubscriptions ?? []);
    if (!Array.isArray(wanted)) {
      throw new RpcError(
        INVALID_PARAMS,
        "notifications must be an object, and its resourceSubscriptions a list",
      );
    }
    // Tasks are polled: the acknowledgement leaves them out, which tells the client so.
    if (isObject(params.notifications) && params.notifications.taskIds) requireTasks(params);
    const uris = this.#offer.resources
      .filter(({ uri, changed }) => changed && wanted.includes(uri))
      .map(({ uri }) => uri);
    const tools = (params.notifications as JsonObject).toolsListChanged === true || undefined;
    this.#subscriptions.listen(id, uris, exchange, tools);
  }

  private resourceFor(asked: Asked): Resource {
    const uri = textParam(asked, "uri");
    const resource = this.#offer.resources.find((each) => each.uri === uri);
    if (resource) return resource;
    const code = asked.stateless ? INVALID_PARAMS : RESOURCE_NOT_FOUND;
    throw new RpcError(code, "Resource not found", { data: { uri: echo(uri) } });
  }

  private answer(asked: Asked, result: JsonObject, ttlMs?: number): void {
    asked.exchange.finish(this.resultText(asked, result, ttlMs));
  }

  private resultText({ id, stateless }: Asked, result: JsonObject, ttlMs?: number): string {
    const caching = ttlMs === undefined ? undefined : { ttlMs, cacheScope: "private" };
    return resultText(id, stateless ? { ...this.#statelessFields, ...caching, ...result } : result);
  }
}

function textParam({ params }: Asked, name: string): string {
  const value = params[name];
  if (typeof value !== "string")
    throw new RpcError(INVALID_PARAMS, `params.${name} must be a string`);
  return value;
}

function refuseCursor({ params }: Asked): void {
  if (params.cursor) throw new RpcError(INVALID_PARAMS, "Invalid cursor: every list has one page");
}

/** By index, because a callback takes XS several times as long. */
function toolNamed(tools: readonly Tool[], name: string): Tool | undefined {
  for (let index = 0; index < tools.length; index++)
    if (tools[index].name === name) return tools[index];
  return undefined;
}
