import type { Timer } from "../../drivers/core/clock.js";
import { NOTHING } from "../../drivers/core/limits.js";
import { removeFrom } from "../../drivers/core/remove-from.js";
import type { Reply } from "../protocol/json-rpc.js";
import type { Piece, Pieces } from "../protocol/pieces.js";
import type { Board } from "./board.js";
import type { Connection } from "./connection.js";
import { PART_BYTES } from "./limits.js";

/** How often a reply that is still being made, such as a recording, is asked for more. */
const STARVED_FOR_MS = 20;

interface LongReply {
  readonly topic: string;
  readonly pieces: Pieces<Piece>;
  readonly number: number;
  partCount: number;
}

/**
 * A message begins with its length, which a long reply does not know. So that one goes out in
 * numbered parts, of which the last is empty.
 */
export class Replies {
  private readonly queue: LongReply[] = [];
  private count = 0;
  private timer: Timer | undefined;

  constructor(
    private readonly board: Board,
    readonly connection: Connection,
  ) {}

  /** Requests are read beside one long reply, so that a stop does not wait for a recording. */
  get isCrowded(): boolean {
    return this.queue.length > 1;
  }

  isSendingTo(topic: string): boolean {
    return this.queue.some((reply) => reply.topic === topic);
  }

  send(topic: string, reply: Reply): void {
    if (typeof reply === "string") return this.connection.publish(topic, reply);
    this.board.memory.take(NOTHING, reply.heldBytes);
    this.queue.unshift({ topic, pieces: reply, number: this.count++, partCount: 0 });
    this.connection.wake();
  }

  /** Of the newest reply that has one. False if none has. May throw. */
  sendPart(): boolean {
    if (this.queue.length === 0) return false;
    if (this.queue.some((reply) => this.sendPartOf(reply))) return true;
    this.timer ??= this.board.context.clock.after(STARVED_FOR_MS, () => {
      this.timer = undefined;
      this.connection.wake();
    });
    return false;
  }

  clear(): void {
    this.timer?.cancel();
    while (this.queue.length > 0) this.drop(this.queue[0]);
  }

  private sendPartOf(reply: LongReply): boolean {
    const gathered: Uint8Array[] = [];
    let byteCount = 0;
    let piece: Piece | null | undefined = "";
    while (
      byteCount < PART_BYTES &&
      (piece = reply.pieces.pull()) !== undefined &&
      piece !== null
    ) {
      gathered.push(typeof piece === "string" ? new TextEncoder().encode(piece) : piece);
      byteCount += gathered.at(-1)!.length;
    }
    const isLast = piece === undefined;
    const isWhole = isLast && reply.partCount === 0;
    const parts = `${reply.topic}/${reply.number}/`;
    if (byteCount > 0) this.publish(isWhole ? reply.topic : parts + reply.partCount++, gathered);
    if (isLast && !isWhole) this.connection.publish(parts + reply.partCount, "");
    if (isLast) this.drop(reply);
    return piece !== null;
  }

  private drop(reply: LongReply): void {
    removeFrom(this.queue, reply);
    this.board.memory.give(NOTHING, reply.pieces.heldBytes);
  }

  /** Joined outside the heap, which has no room for a second copy. */
  private publish(topic: string, gathered: Uint8Array[]): void {
    const { scanner } = this.board;
    const joined = scanner.borrow(gathered.reduce((sum, { length }) => sum + length, 0));
    if (!joined) throw new Error("there was no memory for a reply");
    for (let at = 0; gathered.length > 0; at += gathered.shift()!.length)
      joined.set(gathered[0], at);
    this.connection.publish(topic, joined);
    scanner.giveBack(joined);
  }
}
