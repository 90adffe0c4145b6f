import type { Clock } from "../../drivers/clock.js";
import { messageOf } from "../../drivers/errors.js";
import { BURST_CALLS, CALLS_PER_SECOND, type Client, type Exchange } from "./exchange.js";
import { errorText, INTERNAL_ERROR, notificationText, resultText, RpcError, type Id } from "./json-rpc.js";
import type { JsonObject, Tool, ToolCall, ToolResult } from "./tool.js";

export const MAX_CALLS_PER_CLIENT = 24;
/** Past this, only a client with no call in flight may start one: busy clients cannot lock out a `stop_audio`. */
const MAX_SHARED_CALLS = 32;
const MAX_CALLS = 44;

export interface CallRequest {
  readonly id: Id;
  readonly progressToken: Id | undefined;
  /** The fields that the stateless revision adds to a result. */
  readonly resultFields: JsonObject | undefined;
  readonly survivesDisconnect: boolean;
}

/** The tool calls in flight, of all clients. */
export class ToolCalls {
  readonly #clock: Clock;
  readonly #calls: Call[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  start(tool: Tool, args: JsonObject, request: CallRequest, exchange: Exchange): void {
    const refusal = this.refusal(tool, exchange.client);
    const call = new Call(this.#calls, request, exchange);
    try {
      if (refusal) call.respond(refusal);
      else call.onCancel = tool.call(args, call);
    } catch (thrown) {
      call.fail(thrown);
    }
  }

  find(client: Client, id: unknown): Call | undefined {
    return client.anonymous ? undefined : this.#calls.find((call) => call.client === client && call.request.id === id);
  }

  countFor(client: Client): number {
    return this.#calls.reduce((count, call) => count + Number(call.client === client), 0);
  }

  abandon(exchange: Exchange): void {
    for (const call of this.#calls.filter((each) => each.exchange === exchange)) {
      call.exchange = undefined;
      if (!call.request.survivesDisconnect) call.cancel();
    }
  }

  private refusal(tool: Tool, client: Client): ToolResult | undefined {
    if (!client.mayCall(this.#clock.nowMs())) {
      const limit = `${CALLS_PER_SECOND} tool calls a second, in bursts of ${BURST_CALLS}`;
      return tool.refuse("rate_limit", `the rate limit is ${limit}; wait a moment and call again`);
    }
    const own = this.countFor(client);
    if (own < MAX_CALLS_PER_CLIENT && this.#calls.length < (own === 0 ? MAX_CALLS : MAX_SHARED_CALLS)) return undefined;
    return tool.refuse("too_many_calls", "too many calls are waiting for an answer; call again when one has ended");
  }
}

class Call implements ToolCall {
  readonly client: Client;
  /** Undefined once nobody is left to answer. */
  exchange: Exchange | undefined;
  onCancel: (() => void) | undefined;
  readonly #inFlight: Call[];
  #progress = -Infinity;

  constructor(
    inFlight: Call[],
    readonly request: CallRequest,
    exchange: Exchange,
  ) {
    this.client = exchange.client;
    this.exchange = exchange;
    this.#inFlight = inFlight;
    inFlight.push(this);
  }

  respond(result: ToolResult): void {
    try {
      const { id, resultFields } = this.request;
      const text = resultText(id, resultFields ? { ...result, ...resultFields } : result);
      this.leave()?.finish(text);
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  progress(progress: number, total?: number, message?: string): void {
    const { progressToken } = this.request;
    // The protocol demands that progress rises.
    if (progressToken === undefined || !Number.isFinite(progress) || progress <= this.#progress) return;
    this.#progress = progress;
    if (!this.exchange?.wantsProgress) return;
    this.exchange.notify(notificationText("notifications/progress", { progressToken, progress, total, message }));
  }

  fail(thrown: unknown): void {
    const error = new RpcError(INTERNAL_ERROR, `the tool broke, and its outcome is unknown: ${messageOf(thrown)}`);
    this.leave()?.finish(errorText(this.request.id, error));
  }

  cancel(): void {
    if (!this.#inFlight.includes(this)) return;
    this.leave()?.finish(undefined, "cancelled");
    this.onCancel?.();
  }

  private leave(): Exchange | undefined {
    const { exchange } = this;
    const index = this.#inFlight.indexOf(this);
    if (index >= 0) this.#inFlight.splice(index, 1);
    this.exchange = undefined;
    return exchange;
  }
}
