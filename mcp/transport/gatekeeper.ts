import type { Clock } from "../../drivers/core/clock.js";
import { LOCAL, OWNER, type Grant } from "../../drivers/core/rights.js";
import { isLoopback, NAMED_TOKEN_PREFIX, NOT_LOOPBACK, tokensIn, type Access } from "./access.js";
import type { HttpRequest } from "./http-conversation.js";
import { textResponse, type HttpResponse } from "./http-response.js";

/** Wrong tokens from all peers together: so many at once, and then one a second. */
const BURST_WRONG = 10;
const MS_PER_WRONG = 1000;
/** From this length on, the owner's token is taken to be beyond guessing. */
const LONG_TOKEN_CHARS = 32;
const GUESS_EVERY_MS = 200;
const ADVICE =
  'the token is missing or wrong; send it as "Authorization: Bearer TOKEN" or as ?token=TOKEN';

export interface NamedTokens {
  find(token: string): Grant | undefined;
}

/** Decides who a request is from. A right token is never refused, however many wrong ones came. */
export class Gatekeeper {
  /** Wrong tokens are throttled until then. */
  #throttledUntilMs = -Infinity;
  #nextGuessAtMs = -Infinity;
  #ownersAddress: string | undefined;

  constructor(
    private readonly access: Access,
    private readonly named: NamedTokens | undefined,
    private readonly clock: Clock,
  ) {}

  /** Sets the request's `grant`, or refuses it. "later": ask again in a moment. */
  admit(request: HttpRequest): HttpResponse | "later" | undefined {
    const { remoteAddress } = request;
    const ownersToken = this.access.token();
    const given = tokensIn(request);
    const named = given.length > 0 && given.find(isNamed);
    if (named && (request.grant = this.named?.find(named))) return undefined;
    if (!ownersToken) {
      // A revoked token must not turn into the rights of having none.
      if (named) return this.refuseWrong();
      if (!isLoopback(remoteAddress)) return textResponse(403, NOT_LOOPBACK);
      request.grant = LOCAL;
      return undefined;
    }
    if (given.length === 0) return unauthorized();
    const mayBeGuess = given.some((token) => isNamed(token) === isNamed(ownersToken));
    if (mayBeGuess && this.mustWait(ownersToken, remoteAddress)) return "later";
    if (!given.some((token) => isSameSecret(token, ownersToken))) return this.refuseWrong();
    this.#ownersAddress = remoteAddress;
    request.grant = OWNER;
    return undefined;
  }

  /** A quick refusal would not slow the guessing of a short token, so guesses take turns. */
  private mustWait(ownersToken: string, address: string): boolean {
    if (ownersToken.length >= LONG_TOKEN_CHARS || address === this.#ownersAddress) return false;
    const nowMs = this.clock.nowMs();
    if (nowMs >= this.#throttledUntilMs) return false;
    if (nowMs < this.#nextGuessAtMs) return true;
    this.#nextGuessAtMs = nowMs + GUESS_EVERY_MS;
    return false;
  }

  private refuseWrong(): HttpResponse {
    const nowMs = this.clock.nowMs();
    const isThrottled = nowMs < this.#throttledUntilMs;
    const sinceMs = Math.max(this.#throttledUntilMs, nowMs - (BURST_WRONG - 1) * MS_PER_WRONG);
    this.#throttledUntilMs = Math.min(sinceMs, nowMs) + MS_PER_WRONG;
    if (!isThrottled) return unauthorized();
    return textResponse(429, `too many wrong tokens have come: ${ADVICE}`, { "Retry-After": "1" });
  }
}

function isNamed(token: string): boolean {
  return token.startsWith(NAMED_TOKEN_PREFIX);
}

function unauthorized(): HttpResponse {
  return textResponse(401, ADVICE, { "WWW-Authenticate": 'Bearer realm="readback"' });
}

/** Takes the same steps wherever the first difference is. */
function isSameSecret(given: string, secret: string): boolean {
  let difference = given.length ^ secret.length;
  for (let index = 0, { length } = secret; index < length; index++) {
    difference |= given.charCodeAt(index) ^ secret.charCodeAt(index);
  }
  return difference === 0;
}
