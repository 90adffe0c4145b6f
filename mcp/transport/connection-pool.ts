import type { Clock, Timer } from "../../drivers/clock.js";
import type { Log } from "../../drivers/errors.js";
import { Connection, type Commons, type Conversation, type Standing } from "./connection.js";
import { LargeMessageTurns } from "./inbox.js";
import { MAX_CONNECTIONS, MAX_HELD_BYTES } from "./limits.js";
import type { Socket } from "./socket.js";

const TICK_MS = 250;
/** A stranger this young is more likely a client whose request is on its way. */
const NEWCOMER_MS = 250;
const CROWD = MAX_CONNECTIONS / 2;
/** A client that calls in sequence alternates between two connections. */
const SPARED_IDLE = 2;

export interface PoolOptions {
  readonly clock: Clock;
  readonly log: Log;
  /** False while the heap is too full for one more connection. */
  readonly hasRoom?: () => boolean;
  /** For a server off the chip whose responses are larger than the chip's allowance. */
  readonly maxHeldBytes?: number;
}

/** All connections of one port: who gets a place, how much they may hold together, and one timer for their deadlines. */
export class ConnectionPool implements Commons {
  readonly clock: Clock;
  readonly log: Log;
  readonly turns = new LargeMessageTurns();
  readonly #encoder = new TextEncoder();
  readonly #decoder = new TextDecoder();
  readonly #maxHeldBytes: number;
  readonly #hasRoom: PoolOptions["hasRoom"];
  #all: readonly Connection[] = [];
  #timer: Timer | undefined;
  #rushEndsMs = 0;

  constructor({ clock, log, hasRoom, maxHeldBytes = MAX_HELD_BYTES }: PoolOptions) {
    this.clock = clock;
    this.log = log;
    this.#hasRoom = hasRoom;
    this.#maxHeldBytes = maxHeldBytes;
  }

  get count(): number {
    return this.#all.length;
  }

  get contested(): boolean {
    return this.count > CROWD && this.clock.nowMs() < this.#rushEndsMs;
  }

  accept(socket: Socket, converse: (connection: Connection) => Conversation): void {
    const full = this.count >= MAX_CONNECTIONS || (this.count > 0 && this.#hasRoom?.() === false);
    const rush = this.count > CROWD && this.quietestFirst("stranger").length > 1;
    if (rush) this.#rushEndsMs = this.clock.nowMs() + NEWCOMER_MS;
    const connection = new Connection(socket, this);
    connection.conversation = converse(connection);
    const loser = full ? (this.leastMissed() ?? connection) : undefined;
    this.#all = [...this.#all, connection];
    loser?.dismiss("crowded");
    this.keepTicking();
    connection.run();
  }

  close(): void {
    for (const connection of this.#all) connection.dismiss("shutdown");
  }

  encode(text: string): Uint8Array {
    return this.#encoder.encode(text);
  }

  decode(bytes: Uint8Array): string {
    return this.#decoder.decode(bytes);
  }

  checkMemory(): void {
    while (this.#all.reduce((sum, each) => sum + each.heldBytes, 0) > this.#maxHeldBytes) {
      const strangers = this.#all.filter((each) => each.standing === "stranger" && each.heldBytes > 0);
      const suspects = strangers.length > 0 ? strangers : this.#all;
      const hoarder = suspects.reduce((most, each) => (each.heldBytes > most.heldBytes ? each : most));
      this.log(`Closed the connection from ${hoarder.remoteAddress}: it was holding too much memory`);
      hoarder.evict();
    }
  }

  remove(connection: Connection): void {
    this.#all = this.#all.filter((other) => other !== connection);
    if (this.#all.length > 0) return;
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  /**
   * A stream is opened again unnoticed. So is a kept-alive connection, unless its client is sending on it just then:
   * that request fails, so a crowd of strangers does not get the last ones. A WebSocket client loses its session.
   */
  private leastMissed(): Connection | undefined {
    const strangers = this.quietestFirst("stranger");
    const [stranger] = strangers;
    if (stranger && this.clock.nowMs() - stranger.inputMs >= NEWCOMER_MS) return stranger;
    const idle = this.quietestFirst("idle").slice(0, strangers.length >= CROWD ? -SPARED_IDLE : undefined);
    return this.quietestFirst("idle_stream")[0] ?? idle[0] ?? stranger ?? this.quietestFirst("idle_session")[0];
  }

  private quietestFirst(standing: Standing): Connection[] {
    return this.#all.filter((each) => each.standing === standing).sort((a, b) => a.inputMs - b.inputMs);
  }

  private keepTicking(): void {
    if (this.#all.length === 0) return;
    this.#timer ??= this.clock.after(TICK_MS, () => {
      this.#timer = undefined;
      for (const connection of this.#all) connection.tick(this.clock.nowMs());
      this.keepTicking();
    });
  }
}
