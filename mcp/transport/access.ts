import { consistsOf, DIGITS, HEX_DIGITS } from "./characters.js";
import type { HttpRequest } from "./http-conversation.js";
import { textResponse, type HttpResponse } from "./http-response.js";

/** Named tokens begin so. */
export const NAMED_TOKEN_PREFIX = "rbk_";
export const NOT_LOOPBACK =
  "no token is set, so only loopback peers are served; set one to connect from the network";

const NONE: readonly string[] = Object.freeze([]);

export interface Access {
  /** The owner's, asked for each request. While there is none, loopback peers need no token. */
  token(): string | undefined;
  /** The names by which the device may be addressed, beyond IP addresses and localhost. */
  readonly hostNames: readonly string[];
  /** Web pages that may connect, such as "http://127.0.0.1:8081". */
  readonly origins: readonly string[];
}

/**
 * Keeps web pages out. A page that points its own DNS name at the device gives that name away in
 * Host; a page that calls the device's address gives itself away in Origin.
 */
export function refuseForeignPage(
  { headers }: HttpRequest,
  access: Access,
): HttpResponse | undefined {
  const host = headers.host?.toLowerCase();
  const origin = headers.origin?.toLowerCase();
  if (host !== undefined && !isOwnName(host, access)) {
    const names = ["its IP address", ...access.hostNames].join(" or ");
    return textResponse(403, `the Host header does not name this device; address it by ${names}`);
  }
  if (origin === undefined || origin === `http://${host}` || access.origins.includes(origin))
    return undefined;
  return textResponse(403, "web pages from this Origin may not use the device");
}

/** What may be a request's token. */
export function tokensIn({ headers: { authorization }, query }: HttpRequest): readonly string[] {
  if (!authorization && !query) return NONE;
  const isBearer = authorization?.toLowerCase().startsWith("bearer ");
  const bearer = isBearer ? authorization!.slice("bearer ".length).trim() : "";
  return [bearer, ...queryTokens(query)].filter(Boolean);
}

export function isLoopback(address: string): boolean {
  return address.startsWith("127.") || address.startsWith("::ffff:127.") || address === "::1";
}

function isOwnName(host: string, { hostNames }: Access): boolean {
  const colon = host.lastIndexOf(":");
  const name =
    colon >= 0 && consistsOf(host.slice(colon + 1), DIGITS, 5) ? host.slice(0, colon) : host;
  // No DNS name is in brackets, or has only digits in its last label.
  if (name.startsWith("[") && name.endsWith("]"))
    return consistsOf(name.slice(1, -1), `${HEX_DIGITS}:.`, 45);
  if (consistsOf(name, `${DIGITS}.`, 15)) return true;
  return ["localhost", ...hostNames].some(
    (own) => name === own.toLowerCase() || name === `${own.toLowerCase()}.`,
  );
}

/** A plus sign is a space if a form's encoder wrote it, and itself if the token was pasted. */
function queryTokens(query: string): string[] {
  const pair = query.split("&", 16).find((each) => each.startsWith("token="));
  const encoded = pair?.slice("token=".length);
  try {
    return encoded ? [encoded, encoded.replaceAll("+", " ")].map(decodeURIComponent) : [];
  } catch {
    return [];
  }
}
