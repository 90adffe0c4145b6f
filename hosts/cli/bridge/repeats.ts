import { retryMeta, takesRequestId, withRequestId } from "../retry.js";
import type { Message, Request } from "./messages.js";

export const OWN_LISTING: Request = {
  jsonrpc: "2.0",
  id: "readback-bridge tools",
  method: "tools/list",
};

interface Listed {
  readonly name: string;
  readonly inputSchema?: { properties?: object };
}

/** Gives each call that acts a `request_id`, which makes it safe to send again. */
export class Repeats {
  #tools: readonly string[] = [];
  readonly #sentAtMs = new WeakMap<Request, number>();

  /** From the answer to `OWN_LISTING`. */
  learn({ result }: Message): void {
    const tools = (result?.tools ?? []) as Listed[];
    this.#tools = tools.filter((tool) => takesRequestId(tool.inputSchema)).map(({ name }) => name);
  }

  /** Changes the request, just before it is sent. */
  prepare(request: Request): void {
    const { method, params } = request;
    const args = params?.arguments ?? {};
    const isPlain = typeof args === "object" && !Array.isArray(args);
    if (method !== "tools/call" || !this.#tools.includes(params?.name ?? "") || !isPlain) return;
    const sentAtMs = this.#sentAtMs.get(request);
    if (sentAtMs === undefined) this.#sentAtMs.set(request, performance.now());
    else params!._meta = { ...params!._meta, ...retryMeta(sentAtMs) };
    params!.arguments = withRequestId(args);
  }

  wasSent(request: Request): boolean {
    return this.#sentAtMs.has(request);
  }

  mayRepeat(request: Request): boolean {
    return this.wasSent(request) && this.#tools.includes(request.params?.name ?? "");
  }
}
