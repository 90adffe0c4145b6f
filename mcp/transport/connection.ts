import type { Clock, Timer } from "../../drivers/core/clock.js";
import { guarded, messageOf, type Log } from "../../drivers/core/errors.js";
import type { Grant } from "../../drivers/core/rights.js";
import type { Scanner } from "../scanner/scanner.js";
import { Inbox, type LargeMessageTurns } from "./inbox.js";
import { Outbox, restOf, type Output } from "./outbox.js";
import type { Socket } from "./socket.js";
import { INCOMPLETE_REQUEST_MS, STALLED_OUTPUT_MS } from "./timeouts.js";
import type { Worker, WorkTurns } from "./work-turns.js";

const READ_BYTES = 1024;
/** Calls of `consume` in one turn. A message takes one or two. */
const STEPS_PER_TURN = 12;
/** Extra time for a request that used up its timeout while queued behind another. */
const LATE_TURN_MS = 1000;
/**
 * While much output is held, a connection makes this much more, and then lets its socket drain for
 * `DRAIN_MS`.
 */
const BURST_BYTES = 2048;
const DRAIN_MS = 20;

/** What a connection is doing, and so what closing it would cost its peer. */
export type Activity = "stranger" | "idle_stream" | "idle" | "idle_session" | "subscribed" | "busy";

export type CloseReason = "incomplete" | "crowded" | "shutdown" | "revoked";

/** The protocol that is spoken on a connection: HTTP, and perhaps WebSocket after it. */
export interface Conversation {
  readonly activity: Activity;
  readonly heldBytes: number;
  /** Of the last request that was admitted. */
  readonly grant: Grant | undefined;
  /**
   * Uses the start of `bytes` and returns how many it used. After 0, nothing is offered until
   * `resume`.
   */
  consume(bytes: Uint8Array): number;
  /** Sends a notification, if this is the stream of a session that began with `initialize`. */
  announce(text: string): void;
  /** The request that waited for a place can be served. */
  placed?(): void;
  /** Several times a second, with the time since bytes last came and since bytes last left. */
  tick(inputQuietMs: number, outputQuietMs: number): void;
  /** What to send before the server closes the connection. */
  lastWords(reason: CloseReason): Output | undefined;
  /** Once, when nothing more can be sent. */
  ended(): void;
}

/** What connections share. */
export interface Pool {
  readonly clock: Clock;
  readonly log: Log;
  readonly scanner: Scanner;
  readonly largeTurns: LargeMessageTurns;
  readonly workTurns: WorkTurns;
  readonly places: { readonly contested: boolean; tryToPlace(guest: Connection): boolean };
  /** The connections together hold so much that more output should be made slowly. */
  readonly holdsMuch: boolean;
  encode(text: string): Uint8Array;
  decode(bytes: Uint8Array): string;
  /** A connection holds so many bytes more than before, or fewer. */
  heldMore(bytes: number): void;
  remove(connection: Connection): void;
}

/**
 * Moves one socket's bytes, with back-pressure both ways and bounded work in each turn. It lets no
 * exception out. What exists once for each connection has `private` methods, because in XS a
 * `#method` costs every instance a slot.
 */
export class Connection implements Worker {
  conversation: Conversation | undefined;
  readonly inbox: Inbox;
  /** When the socket was accepted. */
  openedMs: number;
  hasPlace = false;
  /** The peer has not taken all that was sent. */
  congested = false;
  /** Set while its request waits for a place: to be answered, or to stay as a WebSocket. */
  awaitedPlace: "to_ask" | "to_stay" | undefined;
  /** As last told to the pool. */
  heldBytes = 0;
  private readonly outbox: Outbox;
  private inputMs: number;
  private outputMs: number;
  private behindSinceMs = 0;
  private burstBytes = 0;
  private unread: Uint8Array | undefined;
  private drainTimer: Timer | undefined;
  private requestSinceMs: number | undefined;
  private state: "open" | "flushing" | "closed" = "open";

  constructor(
    private readonly socket: Socket,
    readonly pool: Pool,
  ) {
    this.outbox = new Outbox(socket);
    this.inbox = new Inbox(pool.largeTurns, this);
    this.openedMs = this.inputMs = this.outputMs = this.requestSinceMs = pool.clock.nowMs();
    socket.onReadable = socket.onWritable = this.run.bind(this);
    socket.onClosed = this.close.bind(this);
  }

  get remoteAddress(): string {
    return this.socket.remoteAddress;
  }

  get activity(): Activity {
    const activity = this.conversation?.activity ?? "stranger";
    return activity !== "stranger" && (this.congested || this.isMidRequest) ? "busy" : activity;
  }

  /** Part of a request has come, and nothing has been done about it yet. */
  get isMidRequest(): boolean {
    return this.requestSinceMs !== undefined;
  }

  /** When bytes last came or left. */
  get activeMs(): number {
    return Math.max(this.inputMs, this.outputMs);
  }

  /** For how long it has been congested without a break. */
  get behindMs(): number {
    return this.congested ? this.pool.clock.nowMs() - this.behindSinceMs : 0;
  }

  /** Starts the time that a request has to become complete, unless it is running. */
  requestBegan(): void {
    this.requestSinceMs ??= this.pool.clock.nowMs();
  }

  requestEnded(): void {
    this.requestSinceMs = undefined;
  }

  givePlace(): void {
    this.hasPlace = true;
    this.resume();
  }

  send(output: Output): void {
    if (this.state !== "open") return;
    if (this.congested) this.outbox.add(output);
    else {
      const nowMs = this.pool.clock.nowMs();
      if (nowMs - this.outputMs >= DRAIN_MS) this.burstBytes = 0;
      this.outputMs = this.behindSinceMs = nowMs;
      const isBytes = output instanceof Uint8Array;
      const count = isBytes ? this.socket.write(output) : 0;
      this.burstBytes += count;
      if (isBytes && count === output.length) return;
      this.outbox.add(isBytes ? restOf(output, count) : output);
      this.congested = true;
      if (!isBytes) this.flush();
    }
    this.countHeldBytes();
  }

  /**
   * Offers waiting input again, in a task of its own: the caller may be in the middle of an action.
   */
  resume(): void {
    if (this.unread || this.awaitedPlace) this.pool.workTurns.later(this);
  }

  /** Whether bytes have come that it has had no turn for. It then gets one. */
  findsInput(): boolean {
    this.unread ??= this.socket.read(READ_BYTES);
    this.resume();
    return this.unread !== undefined;
  }

  /** Writes what fits and reads what has come, now or when its turn comes. */
  run(): void {
    if (this.state !== "closed") this.pool.workTurns.soon(this);
  }

  work(nowMs: number, untilMs: number): void {
    if (this.congested) this.flush();
    try {
      if (this.awaitedPlace && this.hasPlace) {
        this.awaitedPlace = undefined;
        this.conversation?.placed?.();
      }
      this.readTurn(nowMs, untilMs);
    } catch (thrown) {
      this.fail(thrown);
    }
    this.countHeldBytes();
  }

  /** For the outbox. */
  took(byteCount: number): void {
    this.burstBytes += byteCount;
  }

  /** Whether more output may be made now. If not, the connection runs again once it may. */
  mayProduce(): boolean {
    if (this.burstBytes < BURST_BYTES || !this.pool.holdsMuch) return true;
    this.runAfterDrain();
    return false;
  }

  tick(nowMs: number): void {
    const place = this.pool.largeTurns.placeOf(this.inbox);
    // It may be waiting for the system to have room.
    if (place === 0) this.resume();
    if (this.congested && nowMs - this.outputMs >= STALLED_OUTPUT_MS) this.close();
    else if (place > 0 || (place < 0 && this.congested)) {
      // A peer's time does not run out while we do not read, unless others may be waiting for its
      // turn to end.
      this.inputMs = nowMs;
      const sinceMs = nowMs - INCOMPLETE_REQUEST_MS + LATE_TURN_MS;
      if (this.requestSinceMs !== undefined)
        this.requestSinceMs = Math.max(this.requestSinceMs, sinceMs);
    } else if (nowMs - (this.requestSinceMs ?? nowMs) >= INCOMPLETE_REQUEST_MS)
      this.dismiss("incomplete");
    else this.conversation?.tick(nowMs - this.inputMs, nowMs - this.outputMs);
  }

  dismiss(reason: CloseReason): void {
    const words = this.conversation?.lastWords(reason);
    if (words && !this.congested) this.send(words);
    this.close();
  }

  /** Ends the conversation now, and the connection when `words` have left. */
  refuse(...words: Output[]): void {
    for (const output of words) this.send(output);
    this.closeWhenSent();
    this.endConversation();
  }

  /**
   * Frees its memory now. Its calls end in a task of their own: the caller may be in the middle of
   * one.
   */
  evict(): void {
    const { conversation } = this;
    this.conversation = undefined;
    this.close();
    this.pool.clock.after(0, () => guarded(this.pool.log, () => conversation?.ended()));
  }

  closeWhenSent(): void {
    if (!this.congested) this.close();
    else if (this.state === "open") this.state = "flushing";
  }

  close(): void {
    if (this.state === "closed") return;
    this.state = "closed";
    this.drainTimer?.cancel();
    this.unread = this.awaitedPlace = undefined;
    this.outbox.clear();
    this.congested = false;
    this.socket.close();
    this.pool.workTurns.forget(this);
    this.pool.remove(this);
    this.countHeldBytes();
    this.endConversation();
  }

  private runAfterDrain(): void {
    this.drainTimer ??= this.pool.clock.after(DRAIN_MS, () => {
      this.drainTimer = undefined;
      this.burstBytes = 0;
      this.run();
    });
  }

  private readTurn(nowMs: number, untilMs: number): void {
    for (
      let step = 0;
      this.state === "open" && (!this.congested || this.outbox.allowsInput);
      step++
    ) {
      if (!this.unread) {
        // What a large message still lacks leaves nothing over, so more of it can be read at once.
        // Such a piece is used in this turn: held, it could get a prompt client closed as a hoarder.
        const { missingBytes } = this.inbox;
        const readsMuch = missingBytes > READ_BYTES && this.mayProduce();
        this.unread = this.socket.read(readsMuch ? missingBytes : READ_BYTES);
        if (!this.unread) return;
        this.inputMs = nowMs;
      }
      if (
        step > 1 &&
        this.unread.length <= READ_BYTES &&
        (step >= STEPS_PER_TURN || this.pool.clock.nowMs() >= untilMs)
      ) {
        return this.pool.workTurns.later(this);
      }
      if (this.burstBytes >= BURST_BYTES && !this.mayProduce()) return;
      const bytes = this.unread;
      this.unread = undefined;
      const used = this.conversation?.consume(bytes) ?? 0;
      if (used < bytes.length) this.unread = bytes.subarray(used);
      if (used === 0) return;
    }
  }

  private flush(): void {
    try {
      const sentBytes = this.outbox.flush(this);
      this.congested = !this.outbox.empty;
      if (this.outbox.isStarved) this.runAfterDrain();
      if (sentBytes > 0) this.outputMs = this.pool.clock.nowMs();
      if (this.state === "flushing" && !this.congested) this.close();
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  private countHeldBytes(): void {
    const before = this.heldBytes;
    const input =
      (this.unread ? Math.max(READ_BYTES, this.unread.length) : 0) +
      this.inbox.heldBytes +
      (this.conversation?.heldBytes ?? 0);
    this.heldBytes = this.state === "closed" ? 0 : input + this.outbox.heldBytes;
    if (this.heldBytes !== before) this.pool.heldMore(this.heldBytes - before);
  }

  private endConversation(): void {
    const { conversation } = this;
    this.conversation = undefined;
    this.inbox.clear();
    guarded(this.pool.log, () => conversation?.ended());
  }

  private fail(thrown: unknown): void {
    this.pool.log(`internal error on a connection: ${messageOf(thrown)}`);
    this.close();
  }
}
