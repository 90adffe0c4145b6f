import type { Progress } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../../drivers/core/outcome.js";
import { INTERNAL_ERROR, isObject } from "../../../mcp/protocol/json-rpc.js";
import type { Answer, Question } from "./board.js";

interface Entry<Detail> {
  readonly detail: Detail;
  readonly question: Question;
  readonly resolve: (answer: Answer) => void;
}

/** No id is used twice, so a late answer is never taken for that of another request. */
let lastId = 0;

/**
 * The requests that wait for one board's answers. They are in the revision without `initialize`, in
 * which an action outlives a lost connection. The SDK's client cannot tell which of them was lost.
 */
export class Waiting<Detail> {
  readonly #entries = new Map<number, Entry<Detail>>();

  get size(): number {
    return this.#entries.size;
  }

  /** `send` is called for the request, and again if it is cancelled. */
  ask(question: Question, detail: Detail, send: (message: JsonObject) => void): Promise<Answer> {
    const { method, params = {}, signal, onProgress } = question;
    const id = ++lastId;
    const _meta = onProgress ? { ...(params._meta as object), progressToken: id } : params._meta;
    const cancel = (): void => {
      send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
      this.settle(id, { type: "lost", cause: "the call was cancelled" });
    };
    return new Promise((resolve) => {
      this.#entries.set(id, { detail, question, resolve });
      signal?.addEventListener("abort", cancel, { once: true });
      send({ jsonrpc: "2.0", id, method, params: { ...params, _meta } });
    });
  }

  idsWith(matches: (detail: Detail) => boolean): number[] {
    return [...this.#entries].flatMap(([id, { detail }]) => (matches(detail) ? id : []));
  }

  details(): Detail[] {
    return Array.from(this.#entries.values(), ({ detail }) => detail);
  }

  receive({ id, method, params, result, error }: JsonObject): void {
    if (method === "notifications/progress" && isObject(params)) {
      const { progressToken, progress, total, message } = params;
      const { onProgress } = this.#entries.get(progressToken as number)?.question ?? {};
      if (typeof progress === "number") onProgress?.({ progress, total, message } as Progress);
    } else if (isObject(result)) this.settle(id as number, { type: "result", result });
    else if (isObject(error)) {
      const code = Number.isInteger(error.code) ? (error.code as number) : INTERNAL_ERROR;
      this.settle(id as number, { type: "error", code, message: String(error.message) });
    }
  }

  settle(id: number, answer: Answer): void {
    this.#entries.get(id)?.resolve(answer);
    this.#entries.delete(id);
  }

  loseAll(cause: string): void {
    for (const id of this.#entries.keys()) this.settle(id, { type: "lost", cause });
  }
}
