import type { Clock } from "../../drivers/core/clock.js";
import { messageOf, type Log } from "../../drivers/core/errors.js";
import { MAX_BATCH_MESSAGES, type Cost } from "../../drivers/core/limits.js";
import type { Memory } from "../../drivers/core/memory.js";
import type { Scanner } from "../scanner/scanner.js";
import { Batch } from "./batch.js";
import type { Client, Exchange } from "./exchange.js";
import {
  asRequest,
  badRequest,
  errorText,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isId,
  isObject,
  RpcError,
  type Id,
} from "./json-rpc.js";
import { MessageParser } from "./message-parser.js";
import { Methods, type Offer } from "./methods.js";
import { Subscriptions } from "./resources.js";
import { BATCH_REVISION, checkRevision, isStateless } from "./revisions.js";
import { ToolCalls } from "./tool-calls.js";

/** What a client asks before it can call a tool. */
const HANDSHAKE_METHODS: readonly unknown[] = ["initialize", "server/discover", "tools/list"];

export interface McpServerOptions extends Offer {
  readonly clock: Clock;
  readonly log: Log;
  readonly memory: Memory;
  readonly scanner: Scanner;
}

/**
 * Every revision of MCP, for any number of clients. Messages in, replies out: it knows no socket
 * and no hardware.
 */
export class McpServer {
  readonly #log: Log;
  readonly #parser: MessageParser;
  readonly #calls: ToolCalls;
  readonly #subscriptions: Subscriptions;
  readonly #methods: Methods;
  readonly #memory: Memory;
  readonly #tools: Offer["tools"];

  constructor(options: McpServerOptions) {
    this.#log = options.log;
    this.#memory = options.memory;
    this.#tools = options.tools;
    this.#calls = new ToolCalls(options.clock, options.memory);
    this.#subscriptions = new Subscriptions(options.resources, options.clock, options.memory);
    this.#methods = new Methods(options, this.#calls, this.#subscriptions);
    this.#parser = new MessageParser(
      options.scanner,
      options.memory,
      inputSchemasOf(options.tools),
    );
  }

  /** Handles one message, whose bytes it does not keep. Never throws. */
  receive(bytes: Uint8Array, exchange: Exchange): void {
    let extraCost: Cost | undefined;
    try {
      const value = this.#parser.parse(bytes);
      extraCost = this.#parser.extraCost;
      if (extraCost) this.#memory.take(extraCost);
      if (!Array.isArray(value)) return this.handle(value, exchange);
      const batch = this.openBatch(value.length, exchange);
      for (const message of value) this.handle(message, batch);
    } catch (thrown) {
      this.refuse(thrown, undefined, exchange);
    } finally {
      if (extraCost) this.#memory.give(extraCost);
    }
  }

  /**
   * Whether the message is a stop, or a step that a client takes before it can send one. Touches
   * nothing.
   */
  isOnTheWayToAStop(bytes: Uint8Array): boolean {
    try {
      return [this.#parser.parse(bytes)].flat().some((message) => {
        const { id, method, params } = asRequest(message)!;
        if (id === undefined || method === "tasks/cancel" || HANDSHAKE_METHODS.includes(method))
          return true;
        const tool =
          method === "tools/call"
            ? this.#tools.find(({ name }) => name === params.name)
            : undefined;
        return tool?.isStop?.(isObject(params.arguments) ? params.arguments : {});
      });
    } catch {
      return false;
    }
  }

  /**
   * The way back is gone. That cancels a stateless call; an earlier revision's action runs to its
   * end.
   */
  abandon(exchange: Exchange): void {
    this.#subscriptions.abandon(exchange);
    this.#calls.abandon(exchange);
  }

  /** The client will not be back. */
  forget(client: Client): void {
    this.#subscriptions.forget(client);
  }

  /** For the transport whose clients outlast their connections. */
  whenShortOfMemory(forgetAbsent: (asker: Client) => boolean): void {
    this.#subscriptions.forgetAbsent = forgetAbsent;
  }

  /** Of its tool calls that have yet to be answered. */
  idsInFlight(client: Client): Id[] {
    return this.#calls.idsOf(client);
  }

  hasSubscriptions(client: Client): boolean {
    return this.#subscriptions.countFor(client) > 0;
  }

  /** Whether the exchange is an open `subscriptions/listen`. */
  isListening(exchange: Exchange): boolean {
    return this.#subscriptions.isListening(exchange);
  }

  /** Tells the clients that have asked for it with `subscriptions/listen`. */
  announceNewTools(): void {
    this.#subscriptions.announceNewTools();
  }

  /** Tells listening clients that no more will come. */
  endSubscriptions(): void {
    this.#subscriptions.endAll();
  }

  private openBatch(messageCount: number, exchange: Exchange): Batch {
    const revision =
      exchange.headers?.["mcp-protocol-version"] ?? exchange.revision ?? BATCH_REVISION;
    checkRevision(revision);
    if (revision !== BATCH_REVISION)
      throw badRequest(INVALID_REQUEST, `revision ${revision} has no batches`);
    if (messageCount === 0 || messageCount > MAX_BATCH_MESSAGES) {
      throw badRequest(INVALID_REQUEST, `a batch must hold 1 to ${MAX_BATCH_MESSAGES} messages`);
    }
    return new Batch(exchange, messageCount, this.#memory);
  }

  private handle(message: unknown, exchange: Exchange): void {
    try {
      const request = asRequest(message);
      if (request?.id === undefined) {
        checkRevision(exchange.headers?.["mcp-protocol-version"]);
        if (request?.method === "notifications/cancelled")
          this.cancel(exchange.client, request.params.requestId);
        return exchange.finish();
      }
      const { id, method, params } = request;
      const stateless = isStateless(request, exchange.headers);
      if (exchange instanceof Batch && (stateless || method === "initialize")) {
        throw badRequest(INVALID_REQUEST, "this request cannot be part of a batch");
      }
      this.#methods.run(method, { id, params, stateless, exchange });
    } catch (thrown) {
      const { id, method } = isObject(message) ? message : { id: undefined, method: undefined };
      this.refuse(
        thrown,
        isId(id) ? id : undefined,
        exchange,
        id === undefined && typeof method === "string",
      );
    }
  }

  private cancel(client: Client, id: unknown): void {
    if (client.anonymous) return;
    this.#subscriptions.cancel(client, id);
    this.#calls.find(client, id)?.drop(true);
  }

  private refuse(
    thrown: unknown,
    id: Id | undefined,
    exchange: Exchange,
    isNotification = false,
  ): void {
    const error =
      thrown instanceof RpcError ? thrown : new RpcError(INTERNAL_ERROR, messageOf(thrown));
    if (error !== thrown) this.#log(`internal error in a request: ${error.message}`);
    exchange.finish(
      errorText(id ?? error.details.id, error),
      isNotification ? "bad_notification" : error.details.fault,
    );
  }
}

/** One at a time, since all descriptions together would fill a third of the chip's heap. */
function* inputSchemasOf(tools: Offer["tools"]): Iterable<object> {
  for (const tool of tools) yield tool.describe().inputSchema;
}
