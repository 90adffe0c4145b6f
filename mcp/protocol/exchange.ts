import { BURST_CALLS, CALLS_PER_SECOND } from "../../drivers/core/limits.js";
import type { Grant } from "../../drivers/core/rights.js";
import type { Fault, Reply } from "./json-rpc.js";

/**
 * One client, as far as its transport can tell: a WebSocket, an HTTP session, or else an address.
 */
export class Client {
  /** Where notifications go that belong to no request. */
  stream: Pick<Exchange, "notify"> | undefined;
  /** Set while it may know the tools of an earlier run, and has not been told. */
  declare hasOldTools?: boolean;
  /** Its tool calls in flight. */
  callCount = 0;
  #allowance = BURST_CALLS;
  #lastCallMs = 0;

  /**
   * @param anonymous Several programs may be behind it, so a request id does not name one request.
   */
  constructor(
    readonly grant: Grant,
    readonly anonymous = false,
  ) {}

  /** Counts a tool call, unless it is past the rate limit. */
  mayCall(nowMs: number): boolean {
    const earned = ((nowMs - this.#lastCallMs) * CALLS_PER_SECOND) / 1000;
    this.#allowance = Math.min(BURST_CALLS, this.#allowance + earned);
    this.#lastCallMs = nowMs;
    if (this.#allowance < 1) return false;
    this.#allowance--;
    return true;
  }
}

/** The HTTP headers that repeat parts of a request. */
export interface MirroredHeaders {
  readonly "mcp-protocol-version"?: string;
  readonly "mcp-method"?: string;
  readonly "mcp-name"?: string;
}

/** The way back for a message. A WebSocket uses one for all its messages. No method throws. */
export interface Exchange {
  readonly client: Client;
  /** For a message within a batch: the exchange that brought the batch. */
  readonly outer?: Exchange;
  /** Only over HTTP. */
  readonly headers?: MirroredHeaders;
  /** Its connection can carry no other call until this one has ended, as over HTTP. */
  readonly ownsConnection?: boolean;
  /** False if the client accepts nothing but one JSON reply. */
  readonly wantsProgress: boolean;
  /** The revision that `initialize` agreed, which the server sets. */
  revision: string | undefined;
  /** False if the notification was not sent, because the client is behind with its reading. */
  notify(text: string): boolean;
  /** Sends replies of a batch ahead of the rest. */
  sendEarly(reply: Reply): void;
  /**
   * For a transport that can bring more than one message at a time: whether to stop reading them.
   */
  pause?(paused: boolean): void;
  /**
   * Once for each message, unless it is abandoned. No reply: it was a notification, or was
   * cancelled.
   */
  finish(reply?: Reply, fault?: Fault | "cancelled"): void;
}
