import { randomBytes } from "node:crypto";
import type { Tool } from "@modelcontextprotocol/server";
import { MqttClient } from "mqtt";
import { messageOf } from "../../../drivers/core/errors.js";
import type { BrokerSettings } from "../../../mcp/mqtt/settings.js";
import { isName, ONLINE, ROOT, topicOf } from "../../../mcp/mqtt/topics.js";
import { connectToBroker } from "../../node/mqtt.js";
import { EXIT, Failure } from "../failure.js";
import { warn } from "../terminal.js";
import type { Caller } from "./board.js";
import { BrokerBoard, type Publisher } from "./broker-board.js";
import { parseAbout, type ToolStore } from "./published.js";

const MAX_BOARDS = 10_000;
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;
const KEEP_ALIVE_S = 5;
const RECONNECT_MS = 500;
const CONNECT_WITHIN_MS = 5000;
/** Mosquitto drops messages for a client that is 1,000 behind, so boards are read a few at a time. */
const READS_AT_ONCE = 16;
const READ_WITHIN_MS = 2000;
/** How often every retained status is read again, in case a message was dropped. */
const REVIEW_EVERY_MS = 60_000;
/** CONNACK's codes for a wrong user or password, and for no right to connect. */
const REFUSED_CODES: readonly unknown[] = [4, 5];
const STATUS_FILTER = topicOf("+", "status");

export interface BrokerOptions {
  readonly settings: BrokerSettings;
  readonly caller: Caller;
  readonly store: ToolStore;
  /** A board's tools may have changed. */
  readonly onChanged: () => void;
}

/** The boards on a broker, as its retained messages tell of them. */
export class Broker implements Publisher {
  readonly id = randomBytes(8).toString("hex");
  readonly boards = new Map<string, BrokerBoard>();
  problem: string | undefined = "it has not answered yet";
  /** Resolves once the boards that are there have been read, or the first attempt has failed. */
  readonly started: Promise<void>;
  readonly #options: BrokerOptions;
  readonly #client: MqttClient;
  readonly #review: NodeJS.Timeout;
  readonly #toRead = new Set<BrokerBoard>();
  readonly #reads = new Map<BrokerBoard, { tools: Map<string, Tool | undefined>; end(): void }>();
  /** Those whose status has not come since the last review, or since the connection began. */
  readonly #unseen = new Set<BrokerBoard>();
  #onAllRead: (() => void) | undefined;

  constructor(options: BrokerOptions) {
    const { settings } = options;
    this.#options = options;
    this.#client = new MqttClient(() => connectToBroker(settings), {
      protocolVersion: 4,
      clientId: `${ROOT}-hub-${this.id}`,
      username: settings.user,
      password: settings.password,
      keepalive: KEEP_ALIVE_S,
      reconnectPeriod: RECONNECT_MS,
      connectTimeout: CONNECT_WITHIN_MS,
      reconnectOnConnackError: true,
      resubscribe: false,
      // A call must never wait here for a connection to come back.
      queueQoSZero: false,
      writeCache: false,
    });
    this.#review = setInterval(() => this.#reviewAll(), REVIEW_EVERY_MS).unref();
    this.#client.on("message", (topic, payload, { retain }) => {
      this.#receive(topic, payload, retain);
    });
    this.started = new Promise((resolve, reject) => {
      let cause: string | undefined;
      this.#client.on("connect", () => {
        cause = undefined;
        this.#onConnected().then(resolve, () => resolve());
      });
      this.#client.on("error", (error) => {
        cause = messageOf(error);
        if (REFUSED_CODES.includes((error as { code?: unknown }).code))
          reject(new Failure(`${settings.url} refused the user and password.`, EXIT.refused));
      });
      this.#client.on("close", () => {
        this.#onClosed(cause ?? "the connection closed");
        resolve();
      });
    });
  }

  get url(): string {
    return this.#options.settings.url;
  }

  publish(topic: string, payload: string): void {
    const { stream, connected } = this.#client;
    if ((stream.writableLength ?? 0) > MAX_UNSENT_BYTES) stream.destroy();
    else if (connected) this.#client.publish(topic, payload);
  }

  async close(): Promise<void> {
    clearInterval(this.#review);
    this.#client.removeAllListeners("close");
    await this.#client.endAsync(!this.#client.connected);
  }

  async #onConnected(): Promise<void> {
    this.problem = undefined;
    warn(`Connected to ${this.url}.`);
    this.#review.refresh();
    for (const board of this.boards.values()) this.#unseen.add(board);
    const replies = topicOf("+", `reply/+/${this.id}/#`);
    await this.#client.subscribeAsync([replies, STATUS_FILTER]);
    // Nothing marks the end of the retained messages, but they come before the next answer.
    await this.#client.subscribeAsync(replies);
    if (this.#reads.size > 0) await new Promise<void>((resolve) => (this.#onAllRead = resolve));
  }

  #onClosed(cause: string): void {
    if (cause !== this.problem) warn(`Not connected to ${this.url}: ${cause}. Still trying.`);
    this.problem = cause;
    this.#toRead.clear();
    for (const read of this.#reads.values()) read.end();
    for (const board of this.boards.values()) board.disconnect("the hub has lost the broker");
  }

  #receive(topic: string, payload: Buffer, isRetained: boolean): void {
    const [, name, leaf, ...levels] = topic.split("/");
    if (leaf === "status") return this.#onStatus(name, payload.toString(), isRetained);
    const board = this.boards.get(name);
    if (!board) return;
    if (leaf === "reply") return isRetained ? undefined : board.receive(payload, levels.slice(2));
    const read = this.#reads.get(board);
    if (leaf === "about") board.about = parseAbout(payload.toString());
    else read?.tools.set(levels[0], this.#options.store.parse(payload.toString()));
    if (read && board.about?.tools.every((tool) => read.tools.has(tool))) read.end();
  }

  #onStatus(name: string, status: string, isRetained: boolean): void {
    const known = this.boards.get(name);
    if (status === "") return known && this.#remove(known);
    if (!isName(name) || (!known && this.boards.size >= MAX_BOARDS)) return;
    const board = known ?? new BrokerBoard(name, this);
    const isOnline = status === ONLINE;
    this.boards.set(name, board);
    this.#unseen.delete(board);
    const isNews = !isRetained || isOnline !== board.saysOnline || !known;
    if (isNews)
      board.disconnect(isOnline ? "the board has reconnected" : "the board is offline", isOnline);
    const isUnread = board.tools.length !== board.about?.tools.length;
    if (isUnread || (isOnline && !board.isOnline)) this.#toRead.add(board);
    this.#readMore();
  }

  #readMore(): void {
    for (const board of this.#toRead) {
      if (this.#reads.size >= READS_AT_ONCE) return;
      if (this.#reads.has(board)) continue;
      this.#toRead.delete(board);
      this.#read(board);
    }
    if (this.#reads.size === 0) this.#onAllRead?.();
  }

  /** `about` stays subscribed, for the tokens. It is asked for first, so it comes first. */
  #read(board: BrokerBoard): void {
    const toolsFilter = topicOf(board.name, "tools/+");
    const tools = new Map<string, Tool | undefined>();
    const end = (): void => {
      clearTimeout(timer);
      this.#reads.delete(board);
      if (this.#client.connected) this.#client.unsubscribe(toolsFilter);
      const listed = board.about?.tools.flatMap((name) => tools.get(name) ?? []) ?? [];
      if (listed.length > 0) this.#setTools(board, listed);
      if (board.saysOnline) void board.greet(this.#options.caller);
      this.#readMore();
    };
    const timer = setTimeout(end, READ_WITHIN_MS);
    this.#reads.set(board, { tools, end });
    this.#client.subscribe([topicOf(board.name, "about"), toolsFilter]);
  }

  #setTools(board: BrokerBoard, tools: readonly Tool[]): void {
    const before = board.tools;
    board.tools = tools;
    if (tools.length !== before.length || tools.some((tool, index) => tool !== before[index]))
      this.#options.onChanged();
  }

  /** A board that the broker has forgotten is forgotten here too. */
  #reviewAll(): void {
    if (!this.#client.connected) return;
    for (const board of this.#unseen) this.#remove(board);
    for (const board of this.boards.values()) this.#unseen.add(board);
    this.#client.subscribe(STATUS_FILTER);
  }

  #remove(board: BrokerBoard): void {
    board.disconnect("the board has been removed from the broker");
    this.boards.delete(board.name);
    this.#unseen.delete(board);
    this.#toRead.delete(board);
    this.#client.unsubscribe(topicOf(board.name, "about"));
    this.#setTools(board, []);
  }
}
