import type { MirroredHeaders } from "./exchange.js";
import {
  badRequest,
  echo,
  HEADER_MISMATCH,
  INVALID_PARAMS,
  isObject,
  UNSUPPORTED_VERSION,
  type Request,
  type RpcError,
} from "./json-rpc.js";

export const STATELESS_REVISION = "2026-07-28";
/** Newest first. */
export const INITIALIZE_REVISIONS: readonly string[] = [
  "2025-11-25",
  "2025-06-18",
  "2025-03-26",
  "2024-11-05",
];
/** The only one with batches, and the one to assume of a client that names none. */
export const BATCH_REVISION = "2025-03-26";

const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";
const BASE64_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

export function allRevisions(): string[] {
  return [STATELESS_REVISION, ...INITIALIZE_REVISIONS];
}

/**
 * Which era a request belongs to. Throws an `RpcError` if it breaks that era's rules for versions
 * and headers.
 */
export function isStateless(request: Request, headers: MirroredHeaders | undefined): boolean {
  if (!headers && request.params._meta === undefined && request.method !== "server/discover")
    return false;
  const meta = isObject(request.params._meta) ? request.params._meta : {};
  const version = meta[VERSION_KEY];
  const headerVersion = headers?.["mcp-protocol-version"];
  if (version === undefined) {
    const { method } = request;
    if (
      method === "initialize" ||
      (headerVersion !== STATELESS_REVISION && method !== "server/discover")
    ) {
      checkRevision(headerVersion);
      return false;
    }
  }
  if (typeof version !== "string") throw missing(VERSION_KEY);
  if (headers && headerVersion !== version) throw mismatch("MCP-Protocol-Version", headerVersion);
  checkRevision(version);
  if (version !== STATELESS_REVISION) return false;
  if (!isObject(meta[CAPABILITIES_KEY])) throw missing(CAPABILITIES_KEY);
  if (headers) checkMirrors(request, headers);
  return true;
}

export function checkRevision(version: string | undefined): void {
  if (
    version === undefined ||
    version === STATELESS_REVISION ||
    INITIALIZE_REVISIONS.includes(version)
  )
    return;
  const data = { supported: allRevisions(), requested: echo(version) };
  throw badRequest(UNSUPPORTED_VERSION, "Unsupported protocol version", data);
}

function checkMirrors({ method, params }: Request, headers: MirroredHeaders): void {
  if (headers["mcp-method"] !== method) throw mismatch("Mcp-Method", headers["mcp-method"]);
  const name = namedBy(method, params);
  const header = headers["mcp-name"];
  if (typeof name === "string" && (header === undefined || decodeHeader(header) !== name)) {
    throw mismatch("Mcp-Name", header);
  }
}

/** What the Mcp-Name header repeats. */
function namedBy(method: string, params: Request["params"]): unknown {
  if (method === "tools/call") return params.name;
  if (method === "resources/read") return params.uri;
  return isTaskMethod(method) ? params.taskId : undefined;
}

export function isTaskMethod(method: string): boolean {
  return method === "tasks/get" || method === "tasks/update" || method === "tasks/cancel";
}

/** The extensions that a stateless request declares. */
export function extensionsOf(params: Request["params"]): Request["params"] | undefined {
  const capabilities = isObject(params._meta) ? params._meta[CAPABILITIES_KEY] : undefined;
  return isObject(capabilities) && isObject(capabilities.extensions)
    ? capabilities.extensions
    : undefined;
}

/** A name may travel as `=?base64?…?=`. Undefined if that is damaged. */
function decodeHeader(value: string): string | undefined {
  if (!value.startsWith("=?base64?") || !value.endsWith("?=")) return value;
  const digits = value.slice(9, -2);
  if (digits.length % 4 !== 0) return undefined;
  const bytes: number[] = [];
  let bits = 0;
  let bitCount = 0;
  for (const digit of digits.replace(/==?$/, "")) {
    if (!BASE64_DIGITS.includes(digit) || bytes.length > 255) return undefined;
    bits = (bits << 6) | BASE64_DIGITS.indexOf(digit);
    bitCount += 6;
    if (bitCount >= 8) bytes.push((bits >> (bitCount -= 8)) & 0xff);
  }
  return new TextDecoder().decode(Uint8Array.from(bytes));
}

function missing(key: string): RpcError {
  return badRequest(
    INVALID_PARAMS,
    `revision ${STATELESS_REVISION} needs params._meta["${key}"] in every request`,
  );
}

function mismatch(name: string, value: string | undefined): RpcError {
  return badRequest(
    HEADER_MISMATCH,
    `the ${name} header ${value === undefined ? "is missing" : "differs from the body"}`,
  );
}
