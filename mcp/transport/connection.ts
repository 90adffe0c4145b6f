import type { Clock, Timer } from "../../drivers/clock.js";
import { guarded, messageOf, type Log } from "../../drivers/errors.js";
import { Inbox, type LargeMessageTurns } from "./inbox.js";
import { INCOMPLETE_REQUEST_MS, STALLED_OUTPUT_MS } from "./limits.js";
import { Outbox, type Output } from "./outbox.js";
import type { Socket } from "./socket.js";

const READ_BYTES = 1024;
/** Calls of `consume` before other connections and the audio get their turn. A message takes two. */
const STEPS_PER_TURN = 24;
/** What is left to a request whose time went in waiting for us. A full term each would let stalled ones add up. */
const LATE_TURN_MS = 1000;

/** What closing a connection would cost its peer. */
export type Standing = "stranger" | "idle_stream" | "idle" | "idle_session" | "busy";

export type Farewell = "incomplete" | "crowded" | "shutdown";

/** The protocol that is spoken on a connection: HTTP, and perhaps WebSocket after it. */
export interface Conversation {
  readonly standing: Standing;
  readonly heldBytes: number;
  /** Uses the start of `bytes` and returns how many it used. After 0, nothing is offered until `resume`. */
  consume(bytes: Uint8Array): number;
  /** Several times a second, with the time since bytes last came and since bytes last left. */
  tick(inputQuietMs: number, outputQuietMs: number): void;
  /** The last words before the server closes the connection. */
  farewell(reason: Farewell): Output | undefined;
  /** Once, when nothing more can be sent. */
  ended(): void;
}

/** What connections share. */
export interface Commons {
  readonly clock: Clock;
  readonly log: Log;
  readonly turns: LargeMessageTurns;
  /** Connections are coming in a rush, so one that is kept alive may be closed just as its client uses it again. */
  readonly contested: boolean;
  encode(text: string): Uint8Array;
  decode(bytes: Uint8Array): string;
  /** A connection may be holding more bytes than before. */
  checkMemory(): void;
  remove(connection: Connection): void;
}

/**
 * Moves one socket's bytes, with back-pressure both ways and bounded work in each turn. It lets no exception out.
 * What exists once for each connection has `private` methods, because in XS a `#method` costs every instance a slot.
 */
export class Connection {
  conversation: Conversation | undefined;
  readonly inbox: Inbox;
  /** When bytes last came. */
  inputMs: number;
  readonly #socket: Socket;
  readonly #outbox: Outbox;
  #outputMs: number;
  #unread: Uint8Array | undefined;
  #nextTurn: Timer | undefined;
  #requestSinceMs: number | undefined;
  #state: "open" | "flushing" | "closed" = "open";

  constructor(
    socket: Socket,
    readonly commons: Commons,
  ) {
    this.#socket = socket;
    this.#outbox = new Outbox(socket);
    this.inbox = new Inbox(commons.turns, this);
    this.inputMs = this.#outputMs = this.#requestSinceMs = commons.clock.nowMs();
    socket.onReadable = socket.onWritable = () => this.run();
    socket.onClosed = () => this.close();
  }

  get remoteAddress(): string {
    return this.#socket.remoteAddress;
  }

  get standing(): Standing {
    const standing = this.conversation?.standing ?? "stranger";
    return standing !== "stranger" && (this.congested || this.#requestSinceMs !== undefined) ? "busy" : standing;
  }

  get heldBytes(): number {
    const input = (this.#unread ? READ_BYTES : 0) + this.inbox.heldBytes + (this.conversation?.heldBytes ?? 0);
    return input + this.#outbox.heldBytes;
  }

  /** The peer has not taken all that was sent. */
  get congested(): boolean {
    return !this.#outbox.empty;
  }

  /** Starts the time that a request has to become complete, unless it is running. */
  requestBegan(): void {
    this.#requestSinceMs ??= this.commons.clock.nowMs();
  }

  requestEnded(): void {
    this.#requestSinceMs = undefined;
  }

  send(...outputs: Output[]): void {
    if (this.#state !== "open") return;
    const wasCongested = this.congested;
    for (const output of outputs) this.#outbox.add(output);
    if (!wasCongested) {
      this.#outputMs = this.commons.clock.nowMs();
      this.flush();
    }
    if (this.congested) this.commons.checkMemory();
  }

  /** Offers waiting input again, in a task of its own: the caller may be in the middle of an action. */
  resume(): void {
    if (this.#unread) this.runLater();
  }

  /** Writes what fits and reads what has come. */
  run(): void {
    if (this.congested) this.flush();
    if (this.#nextTurn) return;
    try {
      this.readTurn();
    } catch (thrown) {
      this.fail(thrown);
    }
    this.commons.checkMemory();
  }

  tick(nowMs: number): void {
    const place = this.commons.turns.placeOf(this.inbox);
    if (this.congested && nowMs - this.#outputMs >= STALLED_OUTPUT_MS) this.close();
    else if (place > 0 || (place < 0 && this.congested)) {
      // A peer's time does not run out while we do not read, unless others may be waiting for its turn to end.
      this.inputMs = nowMs;
      const sinceMs = nowMs - INCOMPLETE_REQUEST_MS + LATE_TURN_MS;
      if (this.#requestSinceMs !== undefined) this.#requestSinceMs = Math.max(this.#requestSinceMs, sinceMs);
    } else if (nowMs - (this.#requestSinceMs ?? nowMs) >= INCOMPLETE_REQUEST_MS) this.dismiss("incomplete");
    else this.conversation?.tick(nowMs - this.inputMs, nowMs - this.#outputMs);
  }

  dismiss(reason: Farewell): void {
    const words = this.conversation?.farewell(reason);
    if (words && !this.congested) this.send(words);
    this.close();
  }

  /** Ends the conversation now, and the connection when `words` have left. */
  refuse(...words: Output[]): void {
    this.send(...words);
    this.closeWhenSent();
    this.endConversation();
  }

  /** Frees its memory now. Its calls end in a task of their own: the caller may be in the middle of one. */
  evict(): void {
    const { conversation } = this;
    this.conversation = undefined;
    this.close();
    this.commons.clock.after(0, () => guarded(this.commons.log, () => conversation?.ended()));
  }

  closeWhenSent(): void {
    if (!this.congested) this.close();
    else if (this.#state === "open") this.#state = "flushing";
  }

  close(): void {
    if (this.#state === "closed") return;
    this.#state = "closed";
    this.#nextTurn?.cancel();
    this.#unread = undefined;
    this.#outbox.clear();
    this.#socket.close();
    this.commons.remove(this);
    this.endConversation();
  }

  private readTurn(): void {
    for (let step = 0; step < STEPS_PER_TURN; step++) {
      if (this.#state !== "open" || this.congested) return;
      const bytes = this.#unread ?? this.#socket.read(READ_BYTES);
      if (!bytes) return;
      if (!this.#unread) this.inputMs = this.commons.clock.nowMs();
      this.#unread = undefined;
      const used = this.conversation?.consume(bytes) ?? 0;
      if (used < bytes.length) this.#unread = bytes.subarray(used);
      if (used === 0) return;
    }
    this.runLater();
  }

  private runLater(): void {
    this.#nextTurn ??= this.commons.clock.after(0, () => {
      this.#nextTurn = undefined;
      this.run();
    });
  }

  private flush(): void {
    try {
      if (this.#outbox.flush()) this.#outputMs = this.commons.clock.nowMs();
      if (this.#state === "flushing" && !this.congested) this.close();
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  private endConversation(): void {
    const { conversation } = this;
    this.conversation = undefined;
    this.inbox.clear();
    guarded(this.commons.log, () => conversation?.ended());
  }

  private fail(thrown: unknown): void {
    this.commons.log(`internal error on a connection: ${messageOf(thrown)}`);
    this.close();
  }
}
