import { messageOf } from "../../drivers/core/errors.js";
import { EXIT, Failure, systemCode } from "./failure.js";
import { keepSecret } from "./terminal.js";

/** Where a device is. Neither URL holds the token, so both can be shown. */
export interface Endpoint {
  readonly http: string;
  readonly ws: string;
  readonly transport: "http" | "ws";
  readonly token?: string;
}

/** The scheme and `/mcp` may be left out. A token in the URL counts unless another is given. */
export function parseEndpoint(typed: string, givenToken?: string): Endpoint {
  const text = typed.trim();
  const url = URL.parse(/^[a-z][\w+.-]*:\/\//i.test(text) ? text : `http://${text}`);
  // The text is not repeated, because a token may be in it.
  if (!url || !/^(http|ws)s?:$/.test(url.protocol) || url.username || url.password) {
    throw new Failure(
      "That is not a device's address. Write it like readback.local, 192.168.1.40, [::1]:8080 or " +
        "ws://localhost:8080/mcp, and pass a token with --token.",
      EXIT.usage,
    );
  }
  // The device reads a + as itself, not as a space.
  const query = new URLSearchParams(url.search.replaceAll("+", "%2B"));
  const token = parseToken(givenToken) ?? parseToken(query.get("token") ?? undefined);
  const transport = url.protocol.startsWith("ws") ? "ws" : "http";
  const path = url.pathname.replace(/\/+$/, "") || "/mcp";
  const rest = url.origin.slice(transport.length) + path;
  return { http: `http${rest}`, ws: `ws${rest}`, transport, token };
}

export function parseToken(typed: string | undefined): string | undefined {
  const token = typed?.trim();
  if (!token) return undefined;
  keepSecret(token);
  if (/^[ -~]+$/.test(token)) return token;
  throw new Failure(
    "The token has a line break or a character outside ASCII. Copy it again.",
    EXIT.usage,
  );
}

/** As sockets take them: an IPv6 address has no brackets. */
export function hostAndPort({ http }: Endpoint): { host: string; port: number } {
  const { hostname, port, protocol } = new URL(http);
  return {
    host: hostname.replace(/^\[|]$/g, ""),
    port: Number(port) || (protocol === "https:" ? 443 : 80),
  };
}

export function authorization({ token }: Endpoint): Record<string, string> {
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** The failure to connect, as its likely cause and its fix. */
export function explain(endpoint: Endpoint, thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  const status = httpStatus(thrown);
  if (status !== undefined) return explainStatus(endpoint, status);
  const { host, hostname, port } = new URL(endpoint.http);
  const unreachable = (message: string): Failure => new Failure(message, EXIT.unreachable);
  switch (systemCode(thrown)) {
    case "ENOTFOUND":
    case "EAI_AGAIN":
      return unreachable(
        `The name ${hostname} was not found. Run "readback discover", and use the address it shows.`,
      );
    case "ECONNREFUSED":
      return unreachable(
        `Nothing listens at ${host}. Check the port: a board serves on 80, and "readback sim", once started, on 8080` +
          (port ? "." : ` (write ${hostname}:8080).`),
      );
    default:
      return unreachable(
        `No MCP answer came from ${host} (${messageOf(rootCause(thrown))}). Check that the device is on and on this network; ` +
          `"readback discover" shows its address.`,
      );
  }
}

function explainStatus(endpoint: Endpoint, status: number): Failure {
  const { host } = new URL(endpoint.http);
  switch (status) {
    case 401:
    case 429:
      return new Failure(
        `${host} ${endpoint.token ? "refused the token" : "needs a token"}. Pass the one that it was set up with, ` +
          "as --token or in READBACK_TOKEN.",
        EXIT.refused,
      );
    case 403:
      return new Failure(
        `${host} refused this computer (HTTP 403). A device with no token serves only its own machine, so give it ` +
          "one; and call it by its IP address or its .local name.",
        EXIT.refused,
      );
    case 503:
      return new Failure(
        `${host} has no free connection. Close another client and try again.`,
        EXIT.unreachable,
      );
    default:
      return new Failure(
        `${endpoint.http} is not an MCP endpoint (HTTP ${status}). The path is /mcp, on the device's port and not ` +
          "on the workbench's.",
        EXIT.unreachable,
      );
  }
}

function rootCause(thrown: unknown): unknown {
  return thrown instanceof Error && thrown.cause ? rootCause(thrown.cause) : thrown;
}

function httpStatus(thrown: unknown): number | undefined {
  if (!(thrown instanceof Error)) return undefined;
  return "status" in thrown && typeof thrown.status === "number"
    ? thrown.status
    : httpStatus(thrown.cause);
}
