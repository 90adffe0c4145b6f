import { hexOf } from "../../drivers/core/hex.js";
import type { Grant } from "../../drivers/core/rights.js";
import { Client } from "../protocol/exchange.js";
import { INITIALIZE_REVISIONS } from "../protocol/revisions.js";
import type { McpServer } from "../protocol/server.js";
import { consistsOf, HEX_DIGITS } from "./characters.js";
import { MAX_SESSIONS } from "../../drivers/core/limits.js";

const RANDOM_BYTES = 12;

/**
 * Tells HTTP clients apart. A session id carries its revision, so it stays good after the device
 * has forgotten it or restarted: many hosts do not recover from a 404. It grants nothing, as every
 * request needs the token.
 */
export class HttpSessions {
  readonly #server: McpServer;
  readonly #randomBytes: (count: number) => Uint8Array;
  /** By session id or address, the least recently used first. */
  readonly #known: { readonly key: string; readonly client: Client }[] = [];

  constructor(server: McpServer, randomBytes: (count: number) => Uint8Array) {
    this.#server = server;
    this.#randomBytes = randomBytes;
    server.whenShortOfMemory(this.forgetAbsentSubscriber.bind(this));
  }

  newId(revision: string, grant: Grant): string {
    const id = `${hexOf(this.#randomBytes(RANDOM_BYTES))}-${revision}`;
    this.clientFor(id, "", grant);
    return id;
  }

  /** Dropped to make room, or from before a restart, and not used for a request since. */
  wasForgotten(sessionId: string): boolean {
    return !this.#known.some((each) => each.key === sessionId);
  }

  /** Undefined if no device of this kind could have issued the id. */
  revisionOf(sessionId: string): string | undefined {
    const newest = this.#known.at(-1);
    if (newest?.key === sessionId && !newest.client.anonymous)
      return sessionId.slice(2 * RANDOM_BYTES + 1);
    const digits = sessionId.slice(0, 2 * RANDOM_BYTES);
    if (!consistsOf(digits, HEX_DIGITS, digits.length)) return undefined;
    return INITIALIZE_REVISIONS.find((revision) => sessionId === `${digits}-${revision}`);
  }

  /** Two tokens never share a client, so neither can cancel or hear the other's calls. */
  clientFor(sessionId: string | undefined, address: string, grant: Grant): Client {
    const key = sessionId ?? address;
    const newest = this.#known.at(-1);
    if (newest?.key === key && newest.client.grant === grant) return newest.client;
    const index = this.#known.findIndex((each) => each.key === key && each.client.grant === grant);
    if (index < 0 && this.#known.length >= MAX_SESSIONS) this.forgetOne();
    const entry =
      index < 0
        ? { key, client: new Client(grant, sessionId === undefined) }
        : this.#known.splice(index, 1)[0];
    this.#known.push(entry);
    return entry.client;
  }

  private forgetAbsentSubscriber(asker: Client): boolean {
    const index = this.#known.findIndex(
      ({ client }) =>
        client !== asker &&
        !client.stream &&
        client.callCount === 0 &&
        !client.anonymous &&
        this.#server.hasSubscriptions(client),
    );
    if (index >= 0) this.#server.forget(this.#known.splice(index, 1)[0].client);
    return index >= 0;
  }

  private forgetOne(): void {
    let index = this.#known.findIndex(({ client }) => !client.stream && client.callCount === 0);
    // Streams need connections, and those are fewer than sessions.
    if (index < 0) index = this.#known.findIndex(({ client }) => !client.stream);
    this.#server.forget(this.#known.splice(index, 1)[0].client);
  }
}
