import type { Clock } from "../../drivers/clock.js";
import { messageOf, type Log } from "../../drivers/errors.js";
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
import { MessageParser, type MessageSource } from "./message-parser.js";
import { Methods, type Offer } from "./methods.js";
import { Subscriptions } from "./resources.js";
import { BATCH_REVISION, checkRevision, isStateless } from "./revisions.js";
import { ToolCalls } from "./tool-calls.js";
import { UNKNOWN_ARGUMENT } from "./tool.js";

export const MAX_BATCH_MESSAGES = 10;

export interface McpServerOptions extends Offer {
  readonly clock: Clock;
  readonly log: Log;
}

/** Every revision of MCP, for any number of clients. Messages in, replies out: it knows no socket and no hardware. */
export class McpServer {
  readonly #log: Log;
  readonly #parser = new MessageParser();
  readonly #calls: ToolCalls;
  readonly #subscriptions: Subscriptions;
  readonly #methods: Methods;
  /** One at a time, because its replies stay on the heap until the last has come. */
  #batch: Batch | undefined;

  constructor(options: McpServerOptions) {
    this.#log = options.log;
    this.#calls = new ToolCalls(options.clock);
    this.#subscriptions = new Subscriptions(options.resources, options.clock);
    this.#methods = new Methods(options, this.#calls, this.#subscriptions);
    for (const tool of options.tools) this.#parser.allowNamesIn(tool.describe().inputSchema);
  }

  /** Handles one message. Never throws. */
  receive(source: MessageSource, exchange: Exchange): void {
    try {
      const { value, unknownArguments } = this.#parser.parse(source);
      if (!Array.isArray(value)) return this.handle(value, unknownArguments[0], exchange);
      const batch = this.openBatch(value.length, exchange);
      value.forEach((message, index) => this.handle(message, unknownArguments[index], batch));
    } catch (thrown) {
      this.refuse(thrown, undefined, exchange);
    }
  }

  /** The way back is gone. That cancels a stateless call; an earlier revision's action runs to its end. */
  abandon(exchange: Exchange): void {
    const batch = this.#batch;
    if (batch?.exchange === exchange) {
      this.#batch = undefined;
      this.abandon(batch);
    }
    this.#subscriptions.abandon(exchange);
    this.#calls.abandon(exchange);
  }

  /** The client will not be back. */
  forget(client: Client): void {
    this.#subscriptions.forget(client);
  }

  hasCalls(client: Client): boolean {
    return this.#calls.countFor(client) > 0;
  }

  hasSubscriptions(client: Client): boolean {
    return this.#subscriptions.countFor(client) > 0;
  }

  /** Tells listening clients that no more will come. */
  endSubscriptions(): void {
    this.#subscriptions.endAll();
  }

  private openBatch(messageCount: number, exchange: Exchange): Batch {
    const revision = exchange.headers?.["mcp-protocol-version"] ?? exchange.revision ?? BATCH_REVISION;
    checkRevision(revision);
    if (revision !== BATCH_REVISION) throw badRequest(INVALID_REQUEST, `revision ${revision} has no batches`);
    if (messageCount === 0 || messageCount > MAX_BATCH_MESSAGES) {
      throw badRequest(INVALID_REQUEST, `a batch must hold 1 to ${MAX_BATCH_MESSAGES} messages`);
    }
    if (this.#batch?.open) throw badRequest(INVALID_REQUEST, "another batch is running; send these messages singly");
    return (this.#batch = new Batch(exchange, messageCount));
  }

  private handle(message: unknown, unknownArgument: string | undefined, exchange: Exchange): void {
    try {
      const request = asRequest(message);
      if (request?.id === undefined) {
        checkRevision(exchange.headers?.["mcp-protocol-version"]);
        if (request?.method === "notifications/cancelled") this.cancel(exchange.client, request.params.requestId);
        return exchange.finish();
      }
      const { id, method, params } = request;
      const stateless = isStateless(request, exchange.headers);
      if (exchange instanceof Batch && (stateless || method === "initialize")) {
        throw badRequest(INVALID_REQUEST, "this request cannot be part of a batch");
      }
      if (unknownArgument !== undefined && isObject(params.arguments)) {
        Object.assign(params.arguments, { [UNKNOWN_ARGUMENT]: unknownArgument });
      }
      this.#methods.run(method, { id, params, stateless, exchange });
    } catch (thrown) {
      this.refuse(thrown, isObject(message) && isId(message.id) ? message.id : undefined, exchange);
    }
  }

  private cancel(client: Client, id: unknown): void {
    if (client.anonymous) return;
    this.#subscriptions.cancel(client, id);
    this.#calls.find(client, id)?.cancel();
  }

  private refuse(thrown: unknown, id: Id | undefined, exchange: Exchange): void {
    const error = thrown instanceof RpcError ? thrown : new RpcError(INTERNAL_ERROR, messageOf(thrown));
    if (error !== thrown) this.#log(`internal error in a request: ${error.message}`);
    exchange.finish(errorText(id ?? error.details.id, error), error.details.fault);
  }
}
