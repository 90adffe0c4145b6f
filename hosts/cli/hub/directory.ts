import type { Tool } from "@modelcontextprotocol/server";
import { Listeners } from "../../../drivers/core/listeners.js";
import type { BrokerSettings } from "../../../mcp/mqtt/settings.js";
import type { Endpoint } from "../endpoint.js";
import type { Board, Caller } from "./board.js";
import { Broker } from "./broker.js";
import { mergeTools } from "./merge-tools.js";
import { ToolStore } from "./published.js";
import { UrlBoard } from "./url-board.js";

/** Boards come in crowds, and a host lists all tools again at each notice. */
const CHANGES_GATHER_MS = 200;

export interface DirectoryOptions {
  readonly broker: BrokerSettings | undefined;
  readonly urls: readonly { readonly name?: string; readonly endpoint: Endpoint }[];
  /** The hub's own user. */
  readonly caller: Caller;
}

/** Every board that the hub reaches, and which of them a caller may use. */
export class Directory {
  readonly toolsChanged = new Listeners();
  readonly #store = new ToolStore();
  readonly #broker: Broker | undefined;
  readonly #byUrl: readonly UrlBoard[];
  #merged: readonly Tool[] | undefined;
  #announced = "[]";
  #timer: NodeJS.Timeout | undefined;

  constructor({ broker: settings, urls, caller }: DirectoryOptions) {
    const store = this.#store;
    const onChanged = (): void => this.#onChanged();
    this.#broker = settings && new Broker({ settings, caller, store, onChanged });
    this.#byUrl = urls.map(({ name, endpoint }) => new UrlBoard(endpoint, name, store, onChanged));
  }

  /** Resolves once each source has been asked. Rejects if the broker refuses the login. */
  async start(): Promise<void> {
    await Promise.all([this.#broker?.started, ...this.#byUrl.map((board) => board.start())]);
  }

  /** One that was given by its URL hides one of the same name on the broker. */
  boardsOf(caller: Caller): Board[] {
    const taken = new Set(this.#byUrl.map(({ name }) => name));
    const behindBroker = [...(this.#broker?.boards.values() ?? [])];
    return [...this.#byUrl, ...behindBroker.filter(({ name }) => !taken.has(name))].filter(
      (board) => admits(board, caller),
    );
  }

  named(name: string, caller: Caller): Board[] {
    const byUrl = this.#byUrl.filter((board) => board.name === name);
    const boards = byUrl.length > 0 ? byUrl : [this.#broker?.boards.get(name) ?? []].flat();
    return boards.filter((board) => admits(board, caller));
  }

  /** Before a named token is looked for. Boards on a broker tell of changes by themselves. */
  async readTokens(): Promise<void> {
    await Promise.all(this.#byUrl.map(async (board) => board.isOnline && board.readAbout()));
  }

  /** Only the board knows what a named token may use. */
  async toolsOf(board: Board, caller: Caller): Promise<readonly Tool[]> {
    if (!caller.hash) return board.tools;
    const answer = await board.ask(caller, { method: "tools/list" });
    return answer.type === "result" ? this.#store.parseAll(answer.result.tools) : [];
  }

  async mergedTools(caller: Caller): Promise<readonly Tool[]> {
    const boards = this.boardsOf(caller);
    if (!caller.hash) return (this.#merged ??= mergeTools(boards.flatMap(({ tools }) => tools)));
    const lists = await Promise.all(boards.map((board) => this.toolsOf(board, caller)));
    return mergeTools(lists.flat());
  }

  warnings(): string[] {
    const broker = this.#broker;
    return broker?.problem ? [`The broker ${broker.url} is not connected: ${broker.problem}.`] : [];
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    for (const board of this.#byUrl) board.close();
    await this.#broker?.close();
  }

  #onChanged(): void {
    this.#merged = undefined;
    this.#timer ??= setTimeout(() => void this.#announce(), CHANGES_GATHER_MS).unref();
  }

  async #announce(): Promise<void> {
    this.#timer = undefined;
    const text = JSON.stringify(await this.mergedTools({ name: "" }));
    if (text !== this.#announced) this.toolsChanged.notify();
    this.#announced = text;
  }
}

function admits({ about }: Board, { hash }: Caller): boolean {
  return hash === undefined || about?.tokens.some((token) => token.hash === hash) === true;
}
