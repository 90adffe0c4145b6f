import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, STATUS_CODES, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { messageOf } from "../../drivers/core/errors.js";
import { MAX_MESSAGE_BYTES } from "../../drivers/core/limits.js";
import { packageRoot } from "../node/package-root.js";
import { READBACK_COMMAND } from "../node/readback-command.js";
import {
  json,
  Refusal,
  refuseOtherSites,
  type BenchResponse,
} from "../virtual-board/bench/http.js";
import { pageResponse } from "../workbench/page-response.js";
import type { SetupView } from "../workbench/views.js";
import type { Endpoint } from "./endpoint.js";
import { askBench, findBench, type FoundBench } from "./workbench-bench.js";
import type { Relay } from "./workbench-relay.js";

const MAX_PAGES = 32;
const MAX_CONNECTIONS = 8 * MAX_PAGES;
const TRY_AGAIN_LATER = 1013;

export interface WorkbenchServerOptions {
  readonly endpoint: Endpoint;
  readonly relay: Relay;
  /** Whether to show the physical side too, if the device is a virtual board. */
  readonly showsBench: boolean;
}

/** The page on loopback, with the relay at `/mcp`. */
export class WorkbenchServer {
  readonly #options: WorkbenchServerOptions;
  readonly #id = randomUUID();
  readonly #page = readFileSync(join(packageRoot, "dist/workbench/workbench.html"));
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  readonly #server = createServer((request, response) => {
    void this.#handle(request)
      .catch(refusalOf)
      .then(({ status, headers, body }) => response.writeHead(status, headers).end(body));
  });
  #bench: FoundBench | undefined;
  #hasFreePort = false;

  constructor(options: WorkbenchServerOptions) {
    this.#options = options;
    this.#server.maxConnections = MAX_CONNECTIONS;
    this.#server.on("upgrade", (request, socket, head) => this.#upgrade(request, socket, head));
  }

  /** Gives the page's URL. */
  async listen(port: number): Promise<string> {
    this.#hasFreePort = port === 0;
    await once(this.#server.listen(port, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #handle({ method = "GET", url = "/", headers }: IncomingMessage): Promise<BenchResponse> {
    refuseOtherSites(headers);
    const { pathname, search } = new URL(url, "http://workbench");
    if (pathname === "/") return pageResponse(this.#page);
    if (pathname === "/workbench/setup") return json(await this.#setup(headers.host!));
    if (this.#bench) return askBench(this.#bench.origin, method, pathname + search);
    throw new Refusal(404, "the workbench has no such route");
  }

  async #setup(host: string): Promise<SetupView> {
    const { endpoint, relay, showsBench } = this.#options;
    const websiteUrl = showsBench ? relay.greeting?.serverInfo?.websiteUrl : undefined;
    const found = (this.#bench = await findBench(endpoint, websiteUrl));
    return {
      id: found?.setup.id ?? this.#id,
      endpoint: {
        http: endpoint.http,
        ws: `ws://${host}/mcp`,
        relay: { has_token: endpoint.token !== undefined },
        command: READBACK_COMMAND,
        has_free_port: this.#hasFreePort,
      },
      bench: found?.setup.bench,
    };
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    try {
      refuseOtherSites(request.headers);
      if (request.url !== "/mcp") throw new Refusal(404, "the relay is at /mcp");
    } catch (thrown) {
      const { status } = refusalOf(thrown);
      socket.on("error", () => {});
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () =>
        socket.destroy(),
      );
      return;
    }
    const { relay } = this.#options;
    this.#sockets.handleUpgrade(request, socket, head, (page) => {
      if (relay.pageCount < MAX_PAGES) return relay.accept(page);
      page.on("error", () => {});
      page.close(TRY_AGAIN_LATER, `readback workbench serves ${MAX_PAGES} pages at a time`);
    });
  }
}

function refusalOf(thrown: unknown): BenchResponse {
  return thrown instanceof Refusal
    ? json({ error: thrown.message }, thrown.status)
    : json({ error: messageOf(thrown) }, 500);
}
