import type { JsonObject } from "../../drivers/core/outcome.js";
import type { Grant } from "../../drivers/core/rights.js";
import type { Piece, Pieces } from "./pieces.js";

export interface ToolDescription {
  readonly title: string;
  readonly description: string;
  readonly inputSchema: JsonObject;
  readonly outputSchema?: JsonObject;
  readonly annotations?: JsonObject;
}

export interface ToolResult {
  readonly content: readonly JsonObject[];
  readonly structuredContent?: JsonObject;
  readonly isError?: boolean;
}

/**
 * A result whose text and structured content are the same JSON. It may be long, so it is sent in
 * pieces.
 */
export interface JsonResult {
  readonly json: string;
}

/** The same, for JSON that is too long to be held. Each call must give the same pieces again. */
export interface LongResult {
  jsonPieces(): Pieces<string>;
}

/** A result that is JSON text already, which XS makes faster than the objects. */
export interface WrittenResult<Text = string | Pieces<Piece>> {
  /** What is between the result's braces. */
  readonly members: Text;
}

/** One call in progress. No method throws. */
export interface ToolCall {
  /** Read it before the call is answered. */
  readonly grant: Grant;
  /** Set by a client that repeats a call: how long ago it sent the first copy. */
  readonly sentMsAgo?: number;
  /** No other call is in flight from its client, or can be on its connection. */
  readonly alone: boolean;
  /** False if there is no room to keep the call: a stop then answers as with `wait: false`. */
  readonly mayWait: boolean;
  /** Exactly once, possibly before `Tool.call` returns. Ignored after a cancellation. */
  respond(result: ToolResult | JsonResult | LongResult | WrittenResult): undefined;
  /**
   * In place of `respond`, for a client that has the Tasks extension. False, and no answer, for any
   * other.
   */
  respondWithTask(taskId: string): boolean;
  /** Ignored unless the client asked for progress. */
  progress(done: number, total?: number, message?: string): void;
}

/** The work behind a call that has not been answered yet. */
export interface PendingWork {
  /** Set if the work can be followed as a task instead. */
  readonly taskId?: string;
  /** The client no longer wants the work done. */
  cancel(): void;
  /** Nobody waits for the answer any more. */
  leave?(): void;
  /** The call was answered with its task. */
  onTask?(): void;
}

/**
 * A tool as the protocol sees it. Callbacks, because a promise costs XS some twenty slots for each
 * waiting call.
 */
export interface Tool {
  readonly name: string;
  /**
   * Not kept as objects: all descriptions together would fill a third of the chip's heap. `grant`
   * is given for a caller who has only some parts.
   */
  describe(grant?: Grant): ToolDescription;
  /** Why a caller with limited rights may not make this call or, without `args`, any call. */
  forbids?(grant: Grant, args?: JsonObject): string | undefined;
  /** Starts at once, so calls keep their order of arrival. */
  call(args: JsonObject, call: ToolCall): PendingWork | undefined;
  /**
   * Whether this call would only make things safer. No limit refuses such a call. Touches nothing.
   */
  isStop?(args: JsonObject): boolean;
  /** Set if it always answers before `call` returns, and so needs no memory to wait in. */
  readonly immediate?: boolean;
  /** The result of a call that the server does not pass on, such as one past the rate limit. */
  refuse(code: string, message: string, grant: Grant, args?: JsonObject): ToolResult;
}
