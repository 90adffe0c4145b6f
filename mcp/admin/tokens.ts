import { StoredRecord } from "../../drivers/config/stored-record.js";
import { TOKENS_KEY } from "../../drivers/config/settings.js";
import type { Clock } from "../../drivers/core/clock.js";
import { hexOf } from "../../drivers/core/hex.js";
import { MAX_TOKENS, ROOM_FOR_OTHERS, TOKEN } from "../../drivers/core/limits.js";
import type { Memory } from "../../drivers/core/memory.js";
import { ROLES, type Grant, type Role } from "../../drivers/core/rights.js";
import type { Storage } from "../../drivers/io/io.js";
import { NAMED_TOKEN_PREFIX } from "../transport/access.js";
import { Refusal } from "./refusal.js";

const SECRET_BYTES = 16;
/** 132 bits of SHA-256. A token is random, so its hash needs neither salt nor slowness. */
export const HASH_CHARS = 22;
const MAX_STORED_BYTES = 2000;
const RETRY_MS = 2000;
/** What a list takes for each of its cells, and a string beside its text. */
const PART_BYTES = 56;

export interface TokensHost {
  readonly storage: Storage;
  readonly clock: Clock;
  readonly memory: Memory;
  readonly randomBytes: (count: number) => Uint8Array;
  readonly sha256Base64: (text: string) => string;
}

type Stored = { tokens: readonly Grant[] };

/** The named tokens. Only their hashes are kept. */
export class Tokens {
  list: readonly Grant[];
  declare onChanged?: () => void;
  /** Why the flash does not have the list. */
  #problem: string | undefined;
  #isRetrying = false;

  constructor(private readonly host: TokensHost) {
    const { value, unreadable } = this.open();
    this.list = value.tokens ?? [];
    this.#problem =
      unreadable &&
      `The stored tokens are unreadable (${unreadable}), so none of them works. Reset the settings: readback provision --reset, or on a desktop a new --state folder.`;
  }

  find(token: string): Grant | undefined {
    const hash = this.hashOf(token);
    return this.list.find((grant) => grant.hash === hash);
  }

  /** Returns the token, once it is stored. Throws a `Refusal`. */
  add(name: string, role: Role, parts: readonly string[] | undefined): string {
    const { memory, randomBytes } = this.host;
    if (this.list.some((grant) => grant.name === name))
      throw new Refusal(409, `there already is a token named ${name}; revoke it first`);
    const token = NAMED_TOKEN_PREFIX + hexOf(randomBytes(SECRET_BYTES));
    const grant = { name, role, parts, hash: this.hashOf(token) };
    const tokens = [...this.list, grant];
    const fits = memory.fits(TOKEN, textBytesOf(grant), ROOM_FOR_OTHERS);
    if (tokens.length > MAX_TOKENS || JSON.stringify(tokens).length > MAX_STORED_BYTES || !fits)
      throw new Refusal(
        507,
        `there is no room for another token (at most ${MAX_TOKENS}, and fewer with long lists of parts); revoke one`,
      );
    const failure = this.store(tokens);
    if (failure) {
      // It may have reached the flash all the same. Nobody knows its secret.
      throw new Refusal(507, `the token could not be stored: ${failure}`);
    }
    memory.take(TOKEN, textBytesOf(grant));
    this.list = tokens;
    this.onChanged?.();
    return token;
  }

  /** It stops working at once. Returns why a restart would bring it back, if it would. */
  revoke(grant: Grant): string | undefined {
    this.list = this.list.filter((other) => other !== grant);
    this.host.memory.give(TOKEN, textBytesOf(grant));
    this.onChanged?.();
    return this.insist();
  }

  warning(): string | undefined {
    return this.#problem;
  }

  private insist(): string | undefined {
    const failure = this.store(this.list);
    this.#problem =
      failure &&
      `Storage is failing (${failure}): a restart would bring a revoked token back. Still trying.`;
    if (!failure || this.#isRetrying) return failure;
    this.#isRetrying = true;
    this.host.clock.after(RETRY_MS, () => {
      this.#isRetrying = false;
      this.insist();
    });
    return failure;
  }

  private store(tokens: readonly Grant[]): string | undefined {
    const record = this.open();
    record.value = { tokens };
    record.save();
    return record.unreadable ?? record.failure;
  }

  /** Not kept, since it holds a second copy of the list. */
  private open(): StoredRecord<Stored> {
    return new StoredRecord<Stored>(this.host.storage, TOKENS_KEY, parse);
  }

  private hashOf(token: string): string {
    return this.host.sha256Base64(token).slice(0, HASH_CHARS);
  }
}

function textBytesOf({ name, parts = [] }: Grant): number {
  return name.length + parts.reduce((sum, part) => sum + PART_BYTES + part.length, 0);
}

function parse({ tokens = [] }: Record<string, unknown>): Stored | undefined {
  const isText = (value: unknown): boolean => typeof value === "string";
  const isGrant = ({ name, role, parts = [], hash }: Grant): boolean =>
    isText(name) &&
    isText(hash) &&
    ROLES.includes(role) &&
    Array.isArray(parts) &&
    parts.every(isText);
  return Array.isArray(tokens) && tokens.every((each) => isGrant(Object(each)))
    ? { tokens }
    : undefined;
}
