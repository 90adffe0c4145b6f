import type { Client, Exchange, MirroredHeaders } from "./exchange.js";
import type { Reply } from "./json-rpc.js";
import { Sequence } from "./pieces.js";

/** Collects the replies to the messages of a batch, and sends them as one. */
export class Batch implements Exchange {
  readonly client: Client;
  readonly headers: MirroredHeaders | undefined;
  readonly wantsProgress: boolean;
  revision: string | undefined;
  readonly #parts: Reply[] = [];
  #unfinished: number;
  #cancelled = false;

  constructor(
    readonly exchange: Exchange,
    messageCount: number,
  ) {
    this.client = exchange.client;
    this.headers = exchange.headers;
    this.wantsProgress = exchange.wantsProgress;
    this.#unfinished = messageCount;
  }

  /** Until its last reply has been handed to the connection. */
  get open(): boolean {
    return this.#unfinished > 0 || this.#parts.length > 0;
  }

  notify(text: string): boolean {
    return this.exchange.notify(text);
  }

  finish(reply?: Reply, fault?: string): void {
    if (reply) this.#parts.push(this.#parts.length === 0 ? "[" : ",", reply);
    this.#cancelled ||= fault === "cancelled";
    if (--this.#unfinished > 0) return;
    if (this.#parts.length === 0) return this.exchange.finish(undefined, this.#cancelled ? "cancelled" : undefined);
    this.#parts.push("]");
    this.exchange.finish(new Sequence(this.#parts));
  }
}
