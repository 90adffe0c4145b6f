/** What a board and a hub agree on. docs/reference/mqtt.md describes it for other clients. */

export const ROOT = "readback";
export const ABOUT_FORMAT = 1;
export const ONLINE = "online";
export const OFFLINE = "offline";

/** A request is run only if it arrives this soon after it was sent. */
export const FRESH_FOR_MS = 3000;
/** How far a client's estimate of the board's clock may be ahead. */
export const MAX_AHEAD_MS = 500;
/** In place of a link's id, it asks for a `Notice` and nothing else. */
export const NO_LINK = "-";
export const NOTICE_METHOD = "readback/notRun";
/** Begins the caller of a request that is made for a named token. Its `hashInTopic` follows. */
export const TOKEN_CALLER = "token:";

/** The `params` of the answer to a message that never reached the server. */
export type Notice = {
  readonly reason: "stale" | "too_large" | "busy" | "unknown_token";
  /** As the message's topic had it. */
  readonly sent_ms: number;
  /** New for each connection to the broker. */
  readonly link: string;
  readonly now_ms: number;
  /** The whole-number ids of this client's calls that have yet to be answered. */
  readonly waiting: readonly number[];
  /** A long reply to this client is under way. Its id is no longer in `waiting`. */
  readonly sending: boolean;
};

/** The retained message that says what a board is. */
export type About = {
  readonly format: number;
  readonly name: string;
  /** The profile's name. */
  readonly board: string;
  readonly description: string;
  readonly firmware: string;
  readonly parts: readonly string[];
  /** The parts that have a description, with it. */
  readonly notes: string;
  readonly tools: readonly string[];
  readonly tokens: readonly { readonly hash: string; readonly only?: readonly string[] }[];
};

export function topicOf(board: string, rest: string): string {
  return `${ROOT}/${board}/${rest}`;
}

/** For a board, a caller or a client. Home Assistant allows no other characters in a node's id. */
export function isName(text: string): boolean {
  return /^[\w-]{1,40}$/.test(text);
}

/** Base64 has two characters that mean something in a topic. */
export function hashInTopic(hash: string): string {
  return hash.replaceAll("+", "-").replaceAll("/", "_");
}
