import type { Clock } from "../../drivers/core/clock.js";
import {
  BURST_CALLS,
  CALL,
  CALLS_PER_SECOND,
  MAX_CALLS,
  MAX_CALLS_PER_CLIENT,
  MAX_EXTRA_STOPS,
  MAX_SHARED_CALLS,
  ROOM_FOR_OTHERS,
  NOTHING,
  TASK_TIMER,
} from "../../drivers/core/limits.js";
import { textBytesOf, type Memory } from "../../drivers/core/memory.js";
import { removeFrom } from "../../drivers/core/remove-from.js";
import { isLimited } from "../../drivers/core/rights.js";
import { Call, type CallKeeper, type CallRequest } from "./call.js";
import type { Client, Exchange } from "./exchange.js";
import type { Id } from "./json-rpc.js";
import { TASK_AFTER_MS } from "./tasks.js";
import type { Tool } from "./tool.js";
import type { JsonObject } from "../../drivers/core/outcome.js";

/** The id of a call in the stops' reserve. A UUID fits. */
const RESERVED_ID_BYTES = 64;

/** The tool calls in flight, of all clients, and the limits on them. A stop passes every limit. */
export class ToolCalls implements CallKeeper {
  readonly #clock: Clock;
  readonly #memory: Memory;
  readonly #calls: Call[] = [];
  /** The stops among them that are past a limit. */
  #extraCount = 0;

  constructor(clock: Clock, memory: Memory) {
    this.#clock = clock;
    this.#memory = memory;
  }

  start(tool: Tool, args: JsonObject, request: CallRequest, exchange: Exchange): void {
    const { id, progressToken } = request;
    const hasText = typeof id === "string" || typeof progressToken === "string";
    const textBytes = hasText ? textBytesOf(id) + textBytesOf(progressToken) : 0;
    const { client } = exchange;
    const { grant } = client;
    const refusal = this.refusal(tool, exchange, textBytes);
    try {
      const forbidden = grant.hash && isLimited(grant) && tool.forbids?.(grant, args);
      if (forbidden)
        new Call(this, request, exchange).respond(tool.refuse("forbidden", forbidden, grant, args));
      else if (!refusal) this.run(tool, args, new Call(this, request, exchange), textBytes);
      else if (tool.isStop?.(args)) this.runExtraStop(tool, args, request, exchange);
      else new Call(this, request, exchange).respond(tool.refuse(...refusal, grant, args));
    } catch (thrown) {
      new Call(this, request, exchange).fail(thrown);
    }
  }

  find(client: Client, id: unknown): Call | undefined {
    if (client.anonymous || client.callCount === 0) return undefined;
    return this.#calls.find((call) => call.id === id && call.exchange?.client === client);
  }

  idsOf(client: Client): Id[] {
    return this.#calls.filter((call) => call.exchange?.client === client).map(({ id }) => id);
  }

  /** Nobody is left to answer, so the calls no longer count against any limit. */
  abandon(exchange: Exchange): void {
    for (const call of this.#calls.filter((each) => outermost(each.exchange) === exchange)) {
      call.drop(!call.survivesDisconnect);
    }
  }

  ended(call: Call, exchange: Exchange): void {
    if (call.textBytes === undefined) return;
    removeFrom(this.#calls, call);
    exchange.client.callCount--;
    this.#memory.give(CALL, call.textBytes);
    if (call.taskTimer) this.#memory.give(TASK_TIMER);
    if (!call.extra) return;
    this.#extraCount--;
    if (call.extra === "waits") outermost(exchange)?.pause?.(false);
  }

  private run(tool: Tool, args: JsonObject, call: Call, textBytes: number): void {
    call.textBytes = textBytes;
    this.#memory.take(CALL, textBytes);
    this.#calls.push(call);
    call.exchange!.client.callCount++;
    try {
      const work = tool.call(args, call);
      if (!work || !call.exchange) return;
      call.work = work;
      if (call.shape?.tasks && work.taskId) this.becomeTaskLater(call, work.taskId);
    } catch (thrown) {
      call.fail(thrown);
    }
  }

  private becomeTaskLater(call: Call, taskId: string): void {
    if (!this.#memory.fits(TASK_TIMER, 0, ROOM_FOR_OTHERS)) return;
    this.#memory.take(TASK_TIMER);
    call.taskTimer = this.#clock.after(TASK_AFTER_MS, call.respondWithTask.bind(call, taskId));
  }

  /**
   * The reserve holds one call for each thing that can be stopped, and one more for each
   * connection. A connection that uses its own is read no further until that call has ended, so a
   * flood of stops holds up only its sender.
   */
  private runExtraStop(
    tool: Tool,
    args: JsonObject,
    request: CallRequest,
    exchange: Exchange,
  ): void {
    const textBytes = textBytesOf(request.id);
    const inReserve = this.#extraCount < this.#memory.stopCount && textBytes <= RESERVED_ID_BYTES;
    const hasPlace =
      inReserve ||
      (this.#extraCount < MAX_EXTRA_STOPS && this.#memory.fits(CALL, textBytes, ROOM_FOR_OTHERS));
    const call = new Call(this, { ...request, progressToken: undefined }, exchange);
    // A batch has been read whole, so there is nothing to hold back.
    call.extra = hasPlace || !exchange.outer ? "waits" : "answers_at_once";
    this.#extraCount++;
    this.run(tool, args, call, textBytes);
    if (!hasPlace && call.exchange) exchange.pause?.(true);
  }

  private refusal(
    tool: Tool,
    exchange: Exchange,
    textBytes: number,
  ): [code: string, message: string] | undefined {
    const { client } = exchange;
    if (!client.mayCall(this.#clock.nowMs())) {
      const limit = `${CALLS_PER_SECOND} tool calls a second, in bursts of ${BURST_CALLS}`;
      return ["rate_limit", `the rate limit is ${limit}; wait a moment and call again`];
    }
    if (tool.immediate) return undefined;
    const own = client.callCount;
    const all = this.#calls.length - this.#extraCount;
    if (own >= MAX_CALLS_PER_CLIENT || all >= (own === 0 ? MAX_CALLS : MAX_SHARED_CALLS)) {
      return [
        "too_many_calls",
        "too many calls are waiting for an answer; call again when one has ended",
      ];
    }
    const leaving = own === 0 || exchange.ownsConnection ? NOTHING : ROOM_FOR_OTHERS;
    if (this.#memory.fits(CALL, textBytes, leaving)) return undefined;
    return ["out_of_memory", "the device has no memory for another call until some have ended"];
  }
}

function outermost(exchange: Exchange | undefined): Exchange | undefined {
  return exchange?.outer ?? exchange;
}
