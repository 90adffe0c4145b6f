import type { Timer } from "../../drivers/core/clock.js";
import { messageOf } from "../../drivers/core/errors.js";
import type { Exchange } from "./exchange.js";
import {
  errorText,
  INTERNAL_ERROR,
  notificationText,
  resultStart,
  resultText,
  RpcError,
  type Id,
  type Reply,
} from "./json-rpc.js";
import { Escaped, Sequence, Slices } from "./pieces.js";
import type { Tasks } from "./tasks.js";
import type {
  JsonResult,
  LongResult,
  PendingWork,
  ToolCall,
  ToolResult,
  WrittenResult,
} from "./tool.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import type { Grant } from "../../drivers/core/rights.js";

/** What the stateless revision adds to a result. */
export interface ResultShape {
  readonly fields: JsonObject;
  /** Set if the client has the Tasks extension. */
  readonly tasks?: Tasks;
}

export interface CallRequest {
  readonly id: Id;
  readonly progressToken: Id | undefined;
  readonly shape: ResultShape | undefined;
  readonly survivesDisconnect: boolean;
  readonly sentMsAgo?: number;
}

/** Whoever counts the calls in flight. */
export interface CallKeeper {
  ended(call: Call, exchange: Exchange): void;
}

/**
 * One tool call, from its arrival to its one answer. Many may wait, so it has only the fields that
 * it needs.
 */
export class Call implements ToolCall {
  declare readonly id: Id;
  /** Undefined once it has been answered, or nobody is left to answer. */
  declare exchange: Exchange | undefined;
  declare work?: PendingWork;
  declare readonly progressToken?: Id;
  declare readonly shape?: ResultShape;
  declare readonly survivesDisconnect?: true;
  declare readonly sentMsAgo?: number;
  /** Set while it is counted as in flight: the heap that its id and token take. */
  declare textBytes?: number;
  /** For a stop that is past a limit: whether it may still wait for its answer. */
  declare extra?: "waits" | "answers_at_once";
  declare taskTimer?: Timer;
  declare private done?: number;

  constructor(
    private readonly keeper: CallKeeper,
    { id, progressToken, shape, survivesDisconnect, sentMsAgo }: CallRequest,
    exchange: Exchange,
  ) {
    this.id = id;
    this.exchange = exchange;
    if (progressToken !== undefined && exchange.wantsProgress) this.progressToken = progressToken;
    if (shape) this.shape = shape;
    if (survivesDisconnect) this.survivesDisconnect = true;
    if (sentMsAgo !== undefined) this.sentMsAgo = sentMsAgo;
  }

  get grant(): Grant {
    return this.exchange!.client.grant;
  }

  get alone(): boolean {
    const { exchange } = this;
    return exchange?.client.callCount === 1 || exchange?.ownsConnection === true;
  }

  get mayWait(): boolean {
    return this.extra !== "answers_at_once";
  }

  respond(result: ToolResult | JsonResult | LongResult | WrittenResult): undefined {
    if (!this.exchange) return;
    try {
      const fields = this.shape?.fields;
      if ("members" in result) {
        const end = fields ? `,${JSON.stringify(fields).slice(1)}}` : "}}";
        const { members } = result;
        if (typeof members === "string") this.finish(`${resultStart(this.id)}{${members}${end}`);
        else this.finish(new Sequence([`${resultStart(this.id)}{`, members, end]));
      } else if ("json" in result || "jsonPieces" in result)
        this.finish(jsonReply(this.id, result, fields));
      else this.finish(resultText(this.id, fields ? { ...result, ...fields } : result));
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  respondWithTask(taskId: string): boolean {
    const { shape } = this;
    if (!shape?.tasks) return false;
    try {
      this.work?.leave?.();
      this.work?.onTask?.();
      this.finish(resultText(this.id, { ...shape.fields, ...shape.tasks.create(taskId) }));
    } catch (thrown) {
      this.fail(thrown);
    }
    return true;
  }

  progress(progress: number, total?: number, message?: string): void {
    const { progressToken } = this;
    // The protocol demands that progress rises.
    if (
      progressToken === undefined ||
      !Number.isFinite(progress) ||
      progress <= (this.done ?? -Infinity)
    )
      return;
    this.done = progress;
    this.exchange?.notify(
      notificationText("notifications/progress", { progressToken, progress, total, message }),
    );
  }

  fail(thrown: unknown): void {
    const cause = thrown instanceof RpcError ? thrown.message : messageOf(thrown);
    this.finish(
      errorText(
        this.id,
        new RpcError(INTERNAL_ERROR, `the tool broke, and its outcome is unknown: ${cause}`),
      ),
    );
  }

  /** Ends the call with no answer. The work goes on unless it is `unwanted`. */
  drop(unwanted: boolean): void {
    if (!this.exchange) return;
    this.finish(undefined, "cancelled");
    this.work?.leave?.();
    if (unwanted) this.work?.cancel();
  }

  private finish(reply: Reply | undefined, fault?: "cancelled"): void {
    const { exchange } = this;
    if (!exchange) return;
    this.exchange = undefined;
    this.taskTimer?.cancel();
    this.keeper.ended(this, exchange);
    exchange.finish(reply, fault);
  }
}

function jsonReply(id: Id, result: JsonResult | LongResult, fields: JsonObject | undefined): Reply {
  const start = `${resultStart(id)}{"content":[{"type":"text","text":"`;
  const middle = '"}],"structuredContent":';
  const end = `,${JSON.stringify({ isError: false, ...fields }).slice(1)}}`;
  if ("jsonPieces" in result)
    return new Sequence([
      start,
      new Escaped(result.jsonPieces()),
      middle,
      result.jsonPieces(),
      end,
    ]);
  const { json } = result;
  if (json.length <= Slices.CHARS) return start + Slices.escape(json) + middle + json + end;
  return new Sequence([start, new Slices(json, true), middle, new Slices(json, false), end], json);
}
