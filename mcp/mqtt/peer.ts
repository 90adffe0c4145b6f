import type { Grant } from "../../drivers/core/rights.js";
import { Client, type Exchange } from "../protocol/exchange.js";
import type { Reply } from "../protocol/json-rpc.js";
import type { Replies } from "./replies.js";

/** One client beyond the broker. To the server it is like a WebSocket. */
export class Peer implements Exchange {
  readonly client: Client;
  revision: string | undefined;
  /** The time in the topic of its last message. The next must have a later one. */
  sentMs = -Infinity;

  constructor(
    private readonly replies: Replies,
    readonly replyTopic: string,
    grant: Grant,
  ) {
    this.client = new Client(grant);
    this.client.stream = this;
  }

  get wantsProgress(): boolean {
    return true;
  }

  pause(paused: boolean): void {
    this.replies.connection.pause(paused);
  }

  notify(text: string): boolean {
    if (this.replies.connection.isBehind) return false;
    this.finish(text);
    return true;
  }

  sendEarly(reply: Reply): void {
    this.finish(reply);
  }

  finish(reply?: Reply, fault?: string): void {
    if (reply && fault !== "bad_notification") this.replies.send(this.replyTopic, reply);
  }
}
