import { ActionError } from "../../core/outcome.js";
import type { StreamHost } from "./host.js";
import type { HttpExchange, HttpHead } from "./http-client.js";
import { Station } from "./station.js";
import { parseUrl } from "./url.js";

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/**
 * The body at a URL, after redirects. Its methods throw an ActionError once the body cannot go on.
 */
export class Download {
  /** Where the reply came from. Clear it once no link will be relative to it. */
  href: string;
  /** Names the server in a message. */
  server = "";
  declare station?: Station;
  readonly #host: StreamHost;
  readonly #onChange: () => void;
  #exchange: HttpExchange | undefined;
  #redirects = 0;

  /** The first `open` connects. */
  constructor(host: StreamHost, href: string, onChange: () => void) {
    this.#host = host;
    this.href = href;
    this.#onChange = onChange;
  }

  /** The head of the reply that has the body, or undefined until `onChange`. */
  open(): HttpHead | undefined {
    const { head, end } = (this.#exchange ??= this.connect());
    if (!head && end instanceof Error) throw this.unreachable(end);
    if (head && head.status !== 200) {
      this.redirect(head);
      return this.open();
    }
    if (head?.station) this.station ??= new Station(head.station);
    return head;
  }

  /** After `open`: the next bytes, or undefined until `onChange`. */
  read(maxBytes: number): Uint8Array | "complete" | undefined {
    const exchange = this.#exchange!;
    const bytes = this.station ? this.station.read(exchange, maxBytes) : exchange.read(maxBytes);
    if (bytes) return bytes;
    const { end } = exchange;
    if (!(end instanceof Error)) return end;
    throw new ActionError("cut_off", `the reply from ${this.server} broke off`, { cause: end });
  }

  close(): void {
    this.#exchange?.close();
    this.#exchange = undefined;
  }

  private connect(): HttpExchange {
    const { http, profile } = this.#host;
    const url = new URL(this.href);
    this.server = url.host;
    try {
      return http.get(url, this.#onChange, profile.audio?.https);
    } catch (cause) {
      throw this.unreachable(cause);
    }
  }

  private unreachable(cause: unknown): ActionError {
    const code = cause instanceof ActionError ? cause.code : "unreachable";
    return new ActionError(code, `the device could not fetch from ${this.server}`, { cause });
  }

  private redirect({ status, location }: HttpHead): void {
    if (!REDIRECTS.includes(status) || !location) {
      throw new ActionError("http_status", `${this.server} answered with HTTP ${status}`);
    }
    if (++this.#redirects > MAX_REDIRECTS) {
      throw new ActionError("bad_redirect", `there were more than ${MAX_REDIRECTS} redirects`);
    }
    this.close();
    const url = parseUrl(location, this.href);
    if (typeof url === "string")
      throw new ActionError("bad_redirect", `the redirect from ${this.server} ${url}`);
    this.href = url.href;
  }
}
