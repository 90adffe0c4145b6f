import { setTimeout as sleep } from "node:timers/promises";
import { ProtocolError, type CallToolResult, type Tool } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../../drivers/core/outcome.js";
import { isObject } from "../../../mcp/protocol/json-rpc.js";
import {
  RETRY_EVERY_MS,
  RETRY_FOR_MS,
  retryMeta,
  takesRequestId,
  withRequestId,
} from "../retry.js";
import type { Answer, Board, Caller, Question } from "./board.js";
import { outcomeUnknown, rejected } from "./results.js";

const MAX_LOST_ANSWERS = 5;
/** A stale call is sent again at once this often, each time with the board's clock read anew. */
const QUICK_RETRIES = 2;
/** Refusals that pass. */
const BUSY: readonly unknown[] = ["out_of_memory", "too_many_calls", "rate_limit", "queue_full"];
/** How a board ends the sentence of a replay. */
const TOUCHED_NOTHING = "; this call touched nothing.";
const REPLAY = ` That is the outcome of the first call with this request_id${TOUCHED_NOTHING}`;

export interface Call extends Pick<Question, "signal" | "onProgress"> {
  readonly args: JsonObject;
  /** Set by a client that is itself repeating the call. */
  readonly sentMsAgo?: number;
}

/**
 * Gives the board's own answer, or else says that there is none. A call that acts gets a
 * `request_id`, and is repeated with it while its caller waits.
 */
export async function forward(
  board: Board,
  caller: Caller,
  tool: Tool,
  { args: given, sentMsAgo, signal, onProgress }: Call,
): Promise<CallToolResult> {
  const hasId = takesRequestId(tool.inputSchema);
  const args = hasId ? withRequestId(given) : given;
  const isOwnId = args !== given;
  const mayRepeat = hasId || tool.annotations?.readOnlyHint === true;
  const firstSentAtMs = performance.now() - (sentMsAgo ?? 0);
  let giveUpAtMs = performance.now() + RETRY_FOR_MS;
  let lostCount = 0;
  for (let attempt = 0; ; attempt++) {
    const isRepeat = lostCount > 0 || sentMsAgo !== undefined;
    const _meta = isRepeat ? retryMeta(firstSentAtMs) : undefined;
    const params = { name: tool.name, arguments: args, _meta };
    const answer = await board.ask(caller, { method: "tools/call", params, signal, onProgress });
    const unknown = (cause: string): CallToolResult =>
      outcomeUnknown(cause, hasId ? args.request_id : undefined);
    if (answer.type === "result" || answer.type === "error") {
      const refusal = lostCount > 0 && hasId ? refusalIn(answer) : undefined;
      if (refusal && isBusy(answer) && !signal?.aborted && performance.now() < giveUpAtMs) {
        await sleep(RETRY_EVERY_MS);
        continue;
      }
      if (refusal) return unknown(`an answer was lost, and the repeat was refused (${refusal})`);
      if (answer.type === "error") throw new ProtocolError(answer.code, answer.message);
      return (
        lostCount > 0 ? asFirstAnswer(answer.result, isOwnId) : answer.result
      ) as CallToolResult;
    }
    if (answer.type === "lost") {
      if (!mayRepeat || ++lostCount > MAX_LOST_ANSWERS) return unknown(answer.cause);
      giveUpAtMs = performance.now() + RETRY_FOR_MS;
    }
    const isStale = answer.type === "not_run" && answer.code === "stale";
    const isOver = signal?.aborted || performance.now() >= giveUpAtMs;
    if (answer.type === "not_run" && lostCount === 0 && (isOver || !isStale)) {
      if (isRepeat) return unknown(answer.cause);
      const earlier =
        hasId && !isOwnId ? " An earlier call with this request_id may have run." : "";
      return rejected(answer.code, answer.cause, earlier);
    }
    if (isOver) return unknown(answer.cause);
    if (attempt >= QUICK_RETRIES || !isStale) await sleep(RETRY_EVERY_MS);
  }
}

/** A refusal of the repeat says nothing of the first copy, unless it is that one's outcome. */
function refusalIn(answer: Answer & { type: "result" | "error" }): string | undefined {
  if (answer.type === "error") return answer.message;
  const content = answer.result.structuredContent;
  if (!isObject(content) || content.status !== "rejected" || content.replayed) return undefined;
  return isObject(content.error) ? String(content.error.message) : "rejected";
}

function isBusy(answer: Answer): boolean {
  const content = answer.type === "result" && answer.result.structuredContent;
  return isObject(content) && isObject(content.error) && BUSY.includes(content.error.code);
}

/** The copy that acted was the hub's own, so to its caller this call did touch something. */
function asFirstAnswer(result: JsonObject, isOwnId: boolean): JsonObject {
  const { structuredContent: envelope, content } = result;
  if (!isObject(envelope) || !envelope.replayed || typeof envelope.message !== "string")
    return result;
  const message = isOwnId
    ? envelope.message.replace(REPLAY, "")
    : envelope.message.replace(TOUCHED_NOTHING, ".");
  return {
    ...result,
    content: [{ type: "text", text: message }, ...(Array.isArray(content) ? content.slice(1) : [])],
    structuredContent: { ...envelope, message, replayed: isOwnId ? undefined : true },
  };
}
