import type { JSONRPCMessage, Tool } from "@modelcontextprotocol/server";
import { isObject } from "../../../mcp/protocol/json-rpc.js";
import type { JsonObject } from "../../../drivers/core/outcome.js";
import { ABOUT_FORMAT, type About } from "../../../mcp/mqtt/topics.js";
import { STATUSES_EXPLAINED } from "../../../mcp/tools/instructions.js";
import { askAdmin } from "../admin-client.js";
import { DeviceSocket, PATIENCE_MS } from "../device-socket.js";
import { explain, type Endpoint } from "../endpoint.js";
import { EXIT } from "../failure.js";
import { VERSION } from "../version.js";
import { notRun, type Answer, type Board, type Caller, type Question } from "./board.js";
import { parseAbout, type ToolStore } from "./published.js";
import { Waiting } from "./waiting.js";

const RECONNECT_MS = 2000;
/** How long the list of a board's tokens is believed. */
const TOKENS_KEEP_MS = 1000;
const REVISION = "2025-11-25";

/** One WebSocket, with one token. */
interface Line {
  readonly socket: DeviceSocket;
  readonly waiting: Waiting<undefined>;
  /** With the answer for every call, if it could not be opened. */
  readonly opened: Promise<Answer | undefined>;
  userCount: number;
}

/** A board that the hub calls itself, with no broker. */
export class UrlBoard implements Board {
  about: About | undefined;
  tools: readonly Tool[] = [];
  problem: string | undefined = "the board has not answered yet";
  /** By the caller's token. The hub's own stays open, and shows that the board is there. */
  readonly #lines = new Map<string | undefined, Line>();
  #aboutRead: { atMs: number; done: Promise<void> } | undefined;
  #retry: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly givenName: string | undefined,
    private readonly store: ToolStore,
    private readonly onChanged: () => void,
  ) {}

  get name(): string {
    return this.givenName ?? this.about?.board ?? new URL(this.endpoint.http).host;
  }

  get isOnline(): boolean {
    return this.problem === undefined;
  }

  /** Never rejects. */
  async start(): Promise<void> {
    await this.#lineFor(undefined).opened;
  }

  async ask({ token }: Caller, question: Question): Promise<Answer> {
    const line = this.#lineFor(token);
    line.userCount++;
    try {
      const refusal = await line.opened;
      if (question.signal?.aborted) return notRun("cancelled", "the call was cancelled");
      if (this.#lines.get(token) !== line)
        return refusal ?? notRun("offline", "the board has gone");
      return await askOn(line, question);
    } finally {
      if (--line.userCount === 0 && token !== undefined) this.#drop(token, line);
    }
  }

  /** Needs an admin token. Without one, the board's other tokens do not work through the hub. */
  readAbout(): Promise<void> {
    if (performance.now() - (this.#aboutRead?.atMs ?? -Infinity) >= TOKENS_KEEP_MS) {
      const done = askAdmin(this.endpoint, { path: "fleet/about" }).then(
        (answer) => void (this.about = parseAbout(JSON.stringify(answer)) ?? this.about),
        () => {},
      );
      this.#aboutRead = { atMs: performance.now(), done };
    }
    return this.#aboutRead!.done;
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#retry);
    for (const [token, line] of this.#lines) this.#drop(token, line);
  }

  #lineFor(token: string | undefined): Line {
    const known = this.#lines.get(token);
    if (known) return known;
    const endpoint = { ...this.endpoint, token: token ?? this.endpoint.token };
    const socket = new DeviceSocket(endpoint);
    const waiting = new Waiting<undefined>();
    const end = (cause: string): void => {
      waiting.loseAll(cause);
      if (token === undefined && this.#lines.get(token) === line) this.#onGone(cause);
      this.#drop(token, line);
    };
    socket.onmessage = (message) => waiting.receive(isObject(message) ? message : {});
    socket.onclose = () => end("the connection to the board was lost");
    const opened = socket
      .start()
      .then(() => (token === undefined ? this.#introduce(line) : undefined))
      .then(undefined, (thrown: unknown) => {
        const { message, exitCode } = explain(endpoint, thrown);
        const cause = message.replace(/\.$/, "");
        end(cause);
        return notRun(exitCode === EXIT.refused ? "forbidden" : "offline", cause);
      });
    const line: Line = { socket, waiting, opened, userCount: 0 };
    this.#lines.set(token, line);
    return line;
  }

  #drop(token: string | undefined, line: Line): void {
    if (this.#lines.get(token) === line) this.#lines.delete(token);
    void line.socket.close();
  }

  #onGone(cause: string): void {
    this.problem = cause;
    clearTimeout(this.#retry);
    if (!this.#isClosed) this.#retry = setTimeout(() => void this.start(), RECONNECT_MS);
  }

  async #introduce(line: Line): Promise<undefined> {
    const resultOf = async (method: string, params?: JsonObject): Promise<JsonObject> => {
      const answer = await askOn(line, {
        method,
        params,
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      if (answer.type === "result") return answer.result;
      throw new Error(`${method} failed`);
    };
    const clientInfo = { name: "readback-hub", version: VERSION };
    const [greeting, listing] = await Promise.all([
      resultOf("initialize", { protocolVersion: REVISION, capabilities: {}, clientInfo }),
      resultOf("tools/list"),
    ]);
    this.tools = this.store.parseAll(listing.tools);
    this.about = aboutIn(greeting, this.tools);
    this.#aboutRead = undefined;
    await this.readAbout();
    this.problem = undefined;
    this.onChanged();
  }
}

function askOn({ socket, waiting }: Line, question: Question): Promise<Answer> {
  return waiting.ask(question, undefined, (message) => void socket.send(message as JSONRPCMessage));
}

/** As much as any token may know. */
function aboutIn({ serverInfo, instructions }: JsonObject, tools: readonly Tool[]): About {
  const { name = "", version = "" } = serverInfo as { name?: string; version?: string };
  const parts = tools.flatMap(({ inputSchema: { properties } }) => {
    const choices = (properties?.name as { enum?: unknown } | undefined)?.enum;
    return Array.isArray(choices) ? choices.map((choice) => String(choice).split(".")[0]) : [];
  });
  const text = typeof instructions === "string" ? instructions : "";
  return {
    format: ABOUT_FORMAT,
    name: String(name),
    board: String(name),
    description: text.replace(STATUSES_EXPLAINED, "").trim(),
    firmware: String(version),
    parts: [...new Set(parts)],
    notes: "",
    tools: tools.map((tool) => tool.name),
    tokens: [],
  };
}
