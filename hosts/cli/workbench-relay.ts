import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import type { WebSocket } from "ws";
import { DeviceSocket, PATIENCE_MS } from "./device-socket.js";
import { explain, type Endpoint } from "./endpoint.js";
import { EXIT, Failure } from "./failure.js";
import { printable } from "./terminal.js";
import { VERSION } from "./version.js";

const REVISION = "2025-11-25";
const RELAYED = ["tools/list", "tools/call", "resources/list", "resources/read", "ping"];
const MAX_PENDING = 256;
const MAX_UNSENT_BYTES = 1024 * 1024;
/** A failure to connect stands for this long, however many pages ask. */
const RETRY_AFTER_MS = 500;
/** Longer after a refusal, since the device writes each one in its journal. */
const RETRY_REFUSED_AFTER_MS = 10_000;
const INTERNAL_ERROR = -32603;
const SERVICE_RESTART = 1012;

interface Message {
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: object;
  readonly result?: object;
  readonly error?: { readonly code: number; readonly message: string };
}

interface Greeting {
  readonly serverInfo?: { readonly name?: string; readonly websiteUrl?: string };
}

/**
 * Carries the requests of every open page over one connection, because a device has few. It holds
 * that connection only while a page is open.
 */
export class Relay {
  /** The device's latest answer to `initialize`. */
  greeting: Greeting | undefined;
  readonly #endpoint: Endpoint;
  readonly #pages = new Set<WebSocket>();
  readonly #pending = new Map<Message["id"], (answer: Message) => void>();
  #socket: DeviceSocket | undefined;
  #connecting: Promise<Greeting> | undefined;
  #lastId = 0;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  get pageCount(): number {
    return this.#pages.size;
  }

  /** Rejects with advice unless the device answers. */
  async check(): Promise<void> {
    await this.#connect();
    this.#releaseIfUnused();
  }

  accept(page: WebSocket): void {
    this.#pages.add(page);
    page.on("message", (data: Buffer) => this.#onRequest(page, data.toString()));
    // "close" follows every error.
    page.on("error", () => {});
    page.on("close", () => {
      this.#pages.delete(page);
      this.#releaseIfUnused();
    });
  }

  close(): void {
    for (const page of this.#pages) page.terminate();
    this.#release();
  }

  #onRequest(page: WebSocket, text: string): void {
    const request = parse(text);
    if (!request) return page.close(1007, "that is not JSON-RPC");
    const { id, method = "", params } = request;
    if (id === undefined) return;
    const reply = ({ result, error }: Message): void => {
      if (page.bufferedAmount > MAX_UNSENT_BYTES) page.terminate();
      else page.send(JSON.stringify({ jsonrpc: "2.0", id, result, error }));
    };
    const refuse = (message: string): void => reply({ error: { code: INTERNAL_ERROR, message } });
    if (method === "initialize")
      this.#connect()
        .then(
          (result) => reply({ result }),
          (failure: Failure) => refuse(printable(failure.message)),
        )
        .finally(() => this.#releaseIfUnused())
        .catch(() => page.terminate());
    else if (!RELAYED.includes(method)) refuse(`the workbench relays only ${RELAYED.join(", ")}`);
    else if (!this.#socket) refuse("send initialize first");
    else if (this.#pending.size >= MAX_PENDING) refuse("too many requests wait for the device");
    else this.#send(this.#socket, method, params, reply);
  }

  #connect(): Promise<Greeting> {
    return (this.#connecting ??= this.#open().catch((thrown: unknown) => {
      const failure = explain(this.#endpoint, thrown);
      const waitMs = failure.exitCode === EXIT.refused ? RETRY_REFUSED_AFTER_MS : RETRY_AFTER_MS;
      setTimeout(() => (this.#connecting = undefined), waitMs).unref();
      throw failure;
    }));
  }

  async #open(): Promise<Greeting> {
    const socket = new DeviceSocket(this.#endpoint);
    socket.onmessage = (message) => this.#onAnswer(message as Message);
    await socket.start();
    try {
      this.greeting = await this.#initialize(socket);
    } catch (thrown) {
      this.#pending.clear();
      await socket.close();
      throw thrown;
    }
    await socket.send({ jsonrpc: "2.0", method: "notifications/initialized" });
    this.#socket = socket;
    socket.onclose = () => {
      if (this.#socket !== socket) return;
      this.#release();
      // Each page then connects again, and repeats the calls that have a request id.
      for (const page of this.#pages) page.close(SERVICE_RESTART);
    };
    return this.greeting;
  }

  #initialize(socket: DeviceSocket): Promise<Greeting> {
    const clientInfo = { name: "readback-workbench", version: VERSION };
    const params = { protocolVersion: REVISION, capabilities: {}, clientInfo };
    return new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`silence for ${PATIENCE_MS} ms`)), PATIENCE_MS).unref();
      socket.onclose = () => reject(new Error("it closed the connection"));
      this.#send(socket, "initialize", params, ({ result, error }) =>
        result ? resolve(result) : reject(new Failure(`The device refused: ${error?.message}`)),
      );
    });
  }

  #send(
    socket: DeviceSocket,
    method: string,
    params: object | undefined,
    onAnswer: (answer: Message) => void,
  ): void {
    const id = ++this.#lastId;
    this.#pending.set(id, onAnswer);
    void socket.send({ jsonrpc: "2.0", id, method, params } as JSONRPCMessage);
  }

  #onAnswer(answer: Message): void {
    const onAnswer = this.#pending.get(answer.id);
    this.#pending.delete(answer.id);
    onAnswer?.(answer);
  }

  #releaseIfUnused(): void {
    if (this.#pages.size === 0) this.#release();
  }

  #release(): void {
    const socket = this.#socket;
    if (!socket) return;
    this.#socket = this.#connecting = undefined;
    this.#pending.clear();
    void socket.close();
  }
}

function parse(text: string): Message | undefined {
  try {
    const message: unknown = JSON.parse(text);
    return typeof message === "object" && message !== null ? message : undefined;
  } catch {
    return undefined;
  }
}
