import type { Progress, Tool } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../../drivers/core/outcome.js";
import type { About } from "../../../mcp/mqtt/topics.js";

/** Who calls: the hub's own user, or the holder of one board's named token. */
export interface Caller {
  readonly name: string;
  /** As a board's `About` lists it. */
  readonly hash?: string;
  readonly token?: string;
}

export interface Question {
  readonly method: string;
  readonly params?: JsonObject;
  /** Cancels the request, even one whose answer has been given up. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export type Answer =
  | { readonly type: "result"; readonly result: JsonObject }
  | { readonly type: "error"; readonly code: number; readonly message: string }
  /** It may have run. */
  | { readonly type: "lost"; readonly cause: string }
  /** It has not run, and never will. */
  | { readonly type: "not_run"; readonly code: string; readonly cause: string };

/** One board, however the hub reaches it. */
export interface Board {
  readonly name: string;
  /** It has answered this hub, and nothing has shown since that it is gone. */
  readonly isOnline: boolean;
  /** Why it is not, if that is known. */
  readonly problem: string | undefined;
  readonly about: About | undefined;
  /** Equal tools of different boards are one object. */
  readonly tools: readonly Tool[];
  /** Never rejects. */
  ask(caller: Caller, question: Question): Promise<Answer>;
}

export function notRun(code: string, cause: string): Answer {
  return { type: "not_run", code, cause };
}
