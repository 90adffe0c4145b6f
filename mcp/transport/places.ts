import type { Clock, Timer } from "../../drivers/core/clock.js";
import {
  CONNECTION,
  MAX_CONNECTIONS,
  MAX_GUESTS,
  ROOM_FOR_OTHERS,
} from "../../drivers/core/limits.js";
import type { Memory } from "../../drivers/core/memory.js";
import type { Activity, Connection } from "./connection.js";
import type { Socket } from "./socket.js";

/**
 * Long enough for a request that is on its way over a kept-alive connection to show, before that is
 * closed.
 */
const REVIEW_MS = 20;
/** A stranger this young is more likely a client whose request is on its way. */
const NEWCOMER_MS = 250;
/**
 * A guest is turned away once no place has come free for so long, or it has waited `MAX_WAIT_MS` in
 * all.
 */
const PATIENCE_MS = 1000;
const MAX_WAIT_MS = 5000;
/** The same while sockets wait unread behind it, since one of them may bring a stop. */
const CROWDED_PATIENCE_MS = 400;
const CROWDED_MAX_WAIT_MS = 2000;

interface Arrival {
  readonly socket: Socket;
  readonly atMs: number;
}

/**
 * Who is served. `MAX_CONNECTIONS` have a place. Others are guests: their request is read, and is
 * served at once if it is a stop, or else waits for a place. The heap always has room for one
 * guest; sockets beyond its room wait unread.
 */
export class Places {
  /** Those with a place, and the guests. */
  all: readonly Connection[] = [];
  #unread: readonly Arrival[] = [];
  #timer: Timer | undefined;
  #lastGivenMs = -Infinity;
  /** Guests beyond the reserve, which take of the shared heap. */
  #extraCount = 0;

  /**
   * `open` makes the connection of a socket, and `hasRoom` says whether the system has memory for
   * one more.
   */
  constructor(
    private readonly clock: Clock,
    private readonly memory: Memory,
    private readonly open: (socket: Socket) => Connection,
    private readonly hasRoom?: () => boolean,
  ) {}

  get takenCount(): number {
    return this.all.reduce((count, each) => count + Number(each.hasPlace), 0);
  }

  /** Somebody waits, so a connection that has been answered should give up its place. */
  get contested(): boolean {
    return (
      this.#timer !== undefined &&
      (this.#unread.length > 0 || this.all.some((each) => each.awaitedPlace))
    );
  }

  accept(socket: Socket): void {
    this.#unread = [...this.#unread, { socket, atMs: this.clock.nowMs() }];
    const guests = this.guests();
    if (guests.length + this.#unread.length > MAX_GUESTS) {
      const oldest =
        guests.find((each) => each.activity === "stranger") ??
        guests.find((each) => each.awaitedPlace) ??
        guests.find((each) => each.isMidRequest);
      if (oldest) oldest.dismiss("crowded");
      else this.admit(this.#unread.at(-1)!).dismiss("crowded");
    }
    this.admitWaiting();
    this.keepReviewing();
  }

  /** False unless a place is free that no request is waiting for. */
  tryToPlace(guest: Connection): boolean {
    if (!this.isPlaceFree() || this.all.some((each) => each.awaitedPlace)) return false;
    guest.hasPlace = true;
    return true;
  }

  remove(connection: Connection): void {
    this.all = this.all.filter((other) => other !== connection);
    if (this.#extraCount > 0) {
      this.#extraCount--;
      this.memory.give(CONNECTION);
    }
    if (!this.#timer) return;
    this.#timer.cancel();
    this.#timer = undefined;
    this.keepReviewing(0);
  }

  close(): void {
    for (const { socket } of this.#unread) socket.close();
    this.#unread = [];
    for (const connection of this.all) connection.dismiss("shutdown");
  }

  private get count(): number {
    return MAX_CONNECTIONS - (this.memory.lentPlaces ?? 0);
  }

  private guests(): Connection[] {
    return this.all.filter((each) => !each.hasPlace);
  }

  private isPlaceFree(): boolean {
    const { takenCount } = this;
    return takenCount === 0 || (takenCount < this.count && this.hasRoom?.() !== false);
  }

  private admitWaiting(): void {
    while (this.#unread.length > 0) {
      if (this.all.length > this.count && !this.memory.fits(CONNECTION, 0, ROOM_FOR_OTHERS)) return;
      const connection = this.admit(this.#unread[0]);
      this.tryToPlace(connection);
      connection.run();
    }
  }

  private admit(arrival: Arrival): Connection {
    this.#unread = this.#unread.filter((other) => other !== arrival);
    if (this.all.length > this.count) {
      this.#extraCount++;
      this.memory.take(CONNECTION);
    }
    const connection = this.open(arrival.socket);
    connection.openedMs = arrival.atMs;
    this.all = [...this.all, connection];
    return connection;
  }

  private keepReviewing(delayMs = REVIEW_MS): void {
    if (this.#unread.length === 0 && this.all.every((each) => each.hasPlace)) return;
    this.#timer ??= this.clock.after(delayMs, () => {
      this.#timer = undefined;
      for (const guest of this.guests()) this.review(guest);
      const unreadCount = this.#unread.length;
      this.admitWaiting();
      this.keepReviewing(this.#unread.length < unreadCount ? 0 : REVIEW_MS);
    });
  }

  private review(guest: Connection): void {
    const nowMs = this.clock.nowMs();
    const stuckMs = nowMs - Math.max(guest.openedMs, this.#lastGivenMs);
    if (guest.awaitedPlace && !this.isPlaceFree() && nowMs - guest.openedMs >= REVIEW_MS) {
      const leaver = this.leastMissed(guest, stuckMs);
      if (leaver?.activity !== "idle" || !leaver.findsInput()) leaver?.dismiss("crowded");
    }
    if (guest.awaitedPlace && this.isPlaceFree()) {
      this.#lastGivenMs = nowMs;
      guest.givePlace();
    } else if (guest.awaitedPlace || (guest.activity === "stranger" && !this.tryToPlace(guest))) {
      const unreadMs = nowMs - (this.#unread[0]?.atMs ?? nowMs);
      const blocks =
        unreadMs >= CROWDED_MAX_WAIT_MS || Math.min(unreadMs, stuckMs) >= CROWDED_PATIENCE_MS;
      if (blocks || stuckMs >= PATIENCE_MS || nowMs - guest.openedMs >= MAX_WAIT_MS)
        guest.dismiss("crowded");
    }
  }

  /**
   * A stream is opened again unnoticed. So is a kept-alive connection, unless its client is sending
   * on it just then, which is likeliest soon after an answer. A WebSocket client loses its session,
   * so it goes only when no place comes free. A subscriber goes only for a WebSocket, which has no
   * other way to send a stop.
   */
  private leastMissed(guest: Connection, stuckMs: number): Connection | undefined {
    const stranger = this.quietest("stranger", NEWCOMER_MS);
    if (stranger || (stuckMs < NEWCOMER_MS && this.quietest("stranger", 0))) return stranger;
    const unnoticed = this.quietest("idle_stream", 0) ?? this.quietest("idle", NEWCOMER_MS);
    if (unnoticed || stuckMs < NEWCOMER_MS) return unnoticed;
    const session = this.quietest("idle", REVIEW_MS) ?? this.quietest("idle_session", 0);
    return (
      session ?? (guest.awaitedPlace === "to_stay" ? this.quietest("subscribed", 0) : undefined)
    );
  }

  private quietest(activity: Activity, quietMs: number): Connection | undefined {
    const sinceMs = this.clock.nowMs() - quietMs;
    const quiet = this.all.filter(
      (each) => each.hasPlace && each.activity === activity && each.activeMs <= sinceMs,
    );
    return quiet.sort((a, b) => a.activeMs - b.activeMs)[0];
  }
}
