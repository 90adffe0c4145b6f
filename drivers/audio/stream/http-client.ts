import type { HttpsProfile } from "../profile.js";

/**
 * What a host provides to fetch audio: one GET, with no redirects followed and no credentials
 * added.
 */
export interface HttpClient {
  /**
   * `url` is http or https. Throws, with the reason, if the request cannot be made at all.
   * `onChange` is called in a task of its own whenever the exchange may have more to tell, and
   * never after `close`.
   */
  get(url: URL, onChange: () => void, https?: HttpsProfile): HttpExchange;
}

export interface HttpHead {
  readonly status: number;
  readonly location?: string;
  readonly contentType?: string;
  readonly hasLength?: boolean;
  /** Set if the server is a radio station: its status line or a header begins with ICY. */
  readonly station?: StationHead;
}

export interface StationHead {
  name?: string;
  /** Metadata follows each run of this many bytes of audio. */
  metadataEveryBytes?: number;
}

export interface HttpExchange {
  /** Undefined until the reply's headers have arrived. */
  readonly head: HttpHead | undefined;
  /**
   * Set once `read` will give no more: "complete", or why the exchange broke. An error's message
   * holds nothing of the reply, and of the URL at most its host and port.
   */
  readonly end: "complete" | Error | undefined;
  /**
   * Up to `maxBytes` of the body, valid until the next call, or undefined. Bytes left unread hold
   * the server back.
   */
  read(maxBytes: number): Uint8Array | undefined;
  /** Safe to call more than once. */
  close(): void;
}
