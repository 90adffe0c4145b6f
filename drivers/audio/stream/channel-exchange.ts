import type { HttpExchange, HttpHead } from "./http-client.js";
import { HttpReply, type ByteSource } from "./http-reply.js";

/** A connection that has been given the request to send. `read` throws if it has broken. */
export interface Channel extends ByteSource {
  /** The peer has closed in order, and every byte has been read. */
  readonly isClosed: boolean;
  /** Safe to call more than once. */
  close(): void;
}

/** May throw. `onChange` is for a task of its own, and never after `close`. */
export type OpenChannel = (request: Uint8Array, onChange: () => void) => Channel;

/**
 * One GET over any host's connection. Neither Node's client nor the SDK's takes the reply of an old
 * radio server.
 */
export class ChannelExchange implements HttpExchange {
  readonly #channel: Channel;
  readonly #reply: HttpReply;
  readonly #onChange: () => void;
  #end: HttpExchange["end"];

  constructor(url: URL, onChange: () => void, open: OpenChannel) {
    const request =
      `GET ${url.pathname}${url.search} HTTP/1.1\r\nHost: ${url.host}\r\n` +
      "Accept: */*\r\nUser-Agent: Readback\r\nIcy-MetaData: 1\r\nConnection: close\r\n\r\n";
    this.#onChange = onChange;
    this.#channel = open(new TextEncoder().encode(request), this.advance.bind(this));
    this.#reply = new HttpReply(this.#channel);
  }

  get head(): HttpHead | undefined {
    return this.#reply.head;
  }

  get end(): HttpExchange["end"] {
    return this.#reply.isComplete ? "complete" : this.#end;
  }

  read(maxBytes: number): Uint8Array | undefined {
    if (this.#end) return undefined;
    try {
      const bytes = this.#reply.readBody(maxBytes);
      if (bytes || !this.#channel.isClosed) return bytes;
      if (!this.#reply.endsAtClose) throw new Error("the connection closed");
      this.#end = "complete";
    } catch (thrown) {
      this.fail(thrown);
    }
    return undefined;
  }

  close(): void {
    this.#channel.close();
  }

  private advance(): void {
    try {
      if (!this.head) this.#reply.readFraming();
      if (!this.head && this.#channel.isClosed) throw new Error("the connection closed");
    } catch (thrown) {
      this.fail(thrown);
    }
    this.#onChange();
  }

  private fail(thrown: unknown): void {
    this.#end = thrown instanceof Error ? thrown : new Error(String(thrown));
    this.close();
  }
}

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === "https:" ? 443 : 80));
}
