import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import type { Id } from "../../../mcp/protocol/json-rpc.js";
import { RETRY_EVERY_MS, RETRY_FOR_MS } from "../retry.js";
import { DeviceSocket } from "../device-socket.js";
import { explain, type Endpoint } from "../endpoint.js";
import { EXIT, type Failure } from "../failure.js";
import { printable, warn } from "../terminal.js";
import {
  answeredId,
  cutOffReply,
  isRequest,
  standInReply,
  unsentReply,
  type Frame,
  type Message,
  type Request,
} from "./messages.js";
import { OWN_LISTING, Repeats } from "./repeats.js";
import { Session } from "./session.js";

const RETRY_MS = 1000;
/** Requests without an answer, and subscriptions. Far more than a device would queue. */
const MAX_OPEN = 512;

/**
 * Passes messages of either protocol era between a host and a device that comes and goes. A call is
 * sent again only with its `request_id`. It always uses a WebSocket: like stdio, that is one channel, and it keeps
 * calls in order.
 */
export class Forwarder {
  readonly #endpoint: Endpoint;
  readonly #write: (frame: Frame) => void;
  readonly #session = new Session();
  readonly #pending = new Map<Id, Request>();
  /** Messages wait here for one attempt to connect, so nothing acts long after it was asked for. */
  #held: Frame[] = [];
  readonly #repeats = new Repeats();
  /** Calls whose answers were lost, with the timer that gives each up. They stay in `#pending`. */
  readonly #toRepeat = new Map<Request, NodeJS.Timeout>();
  #socket?: DeviceSocket;
  #connecting = false;
  #retry?: NodeJS.Timeout;
  /** Why the device is away, so that the log says it once. */
  #absence?: string;

  constructor(endpoint: Endpoint, write: (frame: Frame) => void) {
    this.#endpoint = endpoint;
    this.#write = write;
  }

  get idle(): boolean {
    return this.#pending.size + this.#held.length === 0;
  }

  fromHost(frame: Frame): void {
    if (this.#cancel(frame)) return this.#send(frame);
    if (this.#pending.size + this.#held.length + this.#session.subscriptions >= MAX_OPEN) {
      return this.refuse(
        frame,
        "busy",
        `${MAX_OPEN} requests are already open. Wait for their answers.`,
      );
    }
    if (this.#socket) return this.#send(frame);
    this.#held.push(frame);
    void this.#connect();
  }

  refuse(frame: Frame, code: string, reason: string): void {
    for (const request of requestsIn(frame)) this.#write(unsentReply(request, code, reason));
  }

  /** Answers what is still open. The process is about to end, which closes the connection. */
  abandon(): void {
    for (const frame of this.#held.splice(0))
      this.refuse(frame, "unreachable", "The bridge was closed.");
    for (const request of this.#pending.values()) this.#cutOff(request);
  }

  /** Whether `frame` is a cancellation. A call that is still held is then never sent. */
  #cancel(frame: Frame): boolean {
    if (Array.isArray(frame) || frame.method !== "notifications/cancelled") return false;
    const id = frame.params?.requestId;
    if (id === undefined) return true;
    this.#pending.delete(id);
    this.#session.endListening(id);
    this.#held = this.#held.filter((held) => Array.isArray(held) || held.id !== id);
    return true;
  }

  #send(frame: Frame): void {
    for (const request of requestsIn(frame)) {
      this.#pending.set(request.id, request);
      this.#repeats.prepare(request);
    }
    void this.#socket?.send(frame as JSONRPCMessage);
  }

  async #connect(): Promise<void> {
    if (this.#connecting) return;
    this.#connecting = true;
    clearTimeout(this.#retry);
    const socket = new DeviceSocket(this.#endpoint);
    socket.onerror = (error) => warn(error.message);
    const failure = await socket
      .start()
      .then(() => this.#learnTools(socket))
      .catch((thrown: unknown) => explain(this.#endpoint, thrown));
    this.#connecting = false;
    if (failure) this.#away(failure);
    else this.#connected(socket);
  }

  /** A socket that falls silent closes itself, so this ends. */
  #learnTools(socket: DeviceSocket): Promise<void> {
    return new Promise((resolve, reject) => {
      socket.onclose = () => reject(new Error("it closed the connection at once"));
      socket.onmessage = (answer) => {
        this.#repeats.learn(answer as Message);
        socket.onmessage = (frame) => this.#fromDevice(frame as Frame);
        socket.onclose = () => this.#lost();
        resolve();
      };
      void socket.send(OWN_LISTING as JSONRPCMessage);
    });
  }

  #connected(socket: DeviceSocket): void {
    warn(`Connected to ${this.#endpoint.ws}.`);
    this.#socket = socket;
    this.#absence = undefined;
    for (const message of this.#session.replay()) void socket.send(message as JSONRPCMessage);
    for (const message of this.#session.news()) this.#write(message);
    for (const [request, timer] of this.#toRepeat) {
      clearTimeout(timer);
      if (!this.#repeats.mayRepeat(request)) this.#cutOff(request);
      else if (this.#pending.get(request.id) === request) this.#send(request);
    }
    this.#toRepeat.clear();
    for (const frame of this.#held.splice(0)) this.#send(frame);
  }

  #away({ message, exitCode }: Failure): void {
    const reason = printable(message);
    if (reason !== this.#absence) warn(reason);
    this.#absence = reason;
    for (const frame of this.#held.splice(0)) {
      // A wrong token does not mend itself, so the host had better show it.
      if (exitCode === EXIT.refused) this.refuse(frame, "access_refused", reason);
      else
        for (const request of requestsIn(frame))
          this.#answer(request, standInReply(request, reason));
    }
    this.#retryLater();
  }

  #lost(): void {
    warn("The connection to the device was lost.");
    // A device drops an idle connection to make room. Taking it straight back would only push out
    // another.
    const isWanted = this.#pending.size + this.#session.subscriptions > 0;
    this.#socket = undefined;
    for (const request of this.#pending.values()) {
      if (!this.#repeats.mayRepeat(request)) this.#cutOff(request);
      else
        this.#toRepeat.set(
          request,
          setTimeout(() => this.#cutOff(request), RETRY_FOR_MS),
        );
    }
    if (isWanted) this.#retryLater();
  }

  #retryLater(): void {
    const delayMs = this.#toRepeat.size > 0 ? RETRY_EVERY_MS : RETRY_MS;
    this.#retry = setTimeout(() => void this.#connect(), delayMs);
  }

  #cutOff(request: Request): void {
    this.#toRepeat.delete(request);
    if (this.#pending.get(request.id) !== request) return;
    this.#pending.delete(request.id);
    this.#answer(request, cutOffReply(request, this.#repeats.wasSent(request)));
  }

  #answer(request: Request, answer: Message): void {
    this.#session.learn(request, answer);
    this.#write(answer);
  }

  #fromDevice(frame: Frame): void {
    const forHost = [frame].flat().filter((message) => this.#isForHost(message));
    if (forHost.length > 0) this.#write(Array.isArray(frame) ? forHost : frame);
  }

  /**
   * Not for the host: answers to a replay or a cancelled call, and the end of a subscription that
   * will be resumed.
   */
  #isForHost(message: Message): boolean {
    const id = answeredId(message);
    if (id === undefined) return true;
    const request = this.#pending.get(id);
    if (!request) return message.error !== undefined && this.#session.endListening(id);
    this.#pending.delete(id);
    this.#session.learn(request, message);
    return true;
  }
}

function requestsIn(frame: Frame): Request[] {
  return [frame].flat().filter(isRequest);
}
