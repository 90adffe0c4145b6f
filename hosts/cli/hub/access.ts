import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { HASH_CHARS } from "../../../mcp/admin/tokens.js";
import { hashInTopic } from "../../../mcp/mqtt/topics.js";
import {
  NAMED_TOKEN_PREFIX,
  refuseForeignPage,
  tokensIn,
  type Access,
} from "../../../mcp/transport/access.js";
import { Gatekeeper } from "../../../mcp/transport/gatekeeper.js";
import type { HttpRequest } from "../../../mcp/transport/http-conversation.js";
import { textResponse, type HttpResponse } from "../../../mcp/transport/http-response.js";
import { INCOMPLETE_REQUEST_MS } from "../../../mcp/transport/timeouts.js";
import { createClock } from "../../node/clock.js";
import { warn } from "../terminal.js";
import type { Caller } from "./board.js";
import type { Directory } from "./directory.js";

const ASK_AGAIN_MS = 100;

/** The holder of a board's named token, whom that board knows by its own name for it. */
export function holderOf(token: string): Caller {
  const hash = createHash("sha256").update(token).digest("base64").slice(0, HASH_CHARS);
  return { name: "", hash: hashInTopic(hash), token };
}

/** A board's checks, by a board's own code. A named token is good if a board lists its hash. */
export class Admission {
  readonly #gatekeeper: Gatekeeper;

  constructor(
    private readonly access: Access,
    private readonly directory: Directory,
    private readonly own: Caller,
  ) {
    const find = (token: string) => {
      const holder = holderOf(token);
      const isKnown = directory.boardsOf(holder).length > 0;
      return isKnown ? ({ ...holder, role: "control" } as const) : undefined;
    };
    this.#gatekeeper = new Gatekeeper(access, { find }, createClock(warn));
  }

  async admit(incoming: IncomingMessage): Promise<Caller | HttpResponse> {
    const request = asBoardsRequest(incoming);
    const foreign = refuseForeignPage(request, this.access);
    if (foreign) return foreign;
    if (request.path !== "/mcp" && request.path !== "/mcp/")
      return textResponse(404, "nothing is here, and there is no OAuth: the MCP endpoint is /mcp");
    if (tokensIn(request).some((token) => token.startsWith(NAMED_TOKEN_PREFIX)))
      await this.directory.readTokens();
    for (let waitedMs = 0; waitedMs < INCOMPLETE_REQUEST_MS; waitedMs += ASK_AGAIN_MS) {
      const refusal = this.#gatekeeper.admit(request);
      if (!refusal) return request.grant!.hash ? request.grant! : this.own;
      if (refusal !== "later") return refusal;
      await sleep(ASK_AGAIN_MS);
    }
    return textResponse(429, "too many tokens are being tried", { "Retry-After": "1" });
  }
}

function asBoardsRequest({ url = "", method = "", headers, socket }: IncomingMessage): HttpRequest {
  const [path, ...query] = url.split("?");
  const { host, origin, authorization } = headers;
  return {
    method,
    path,
    query: query.join("?"),
    version: "HTTP/1.1",
    headers: { host, origin, authorization },
    remoteAddress: socket.remoteAddress ?? "",
    body: { bytes: new Uint8Array() },
  };
}
