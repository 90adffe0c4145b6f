import type { Pieces } from "../protocol/pieces.js";
import type { Socket } from "./socket.js";

/** Up to this size, copying bytes is cheap. */
export const MAX_COPIED_BYTES = 4096;

/** How many replies may wait behind one that is still being made. */
const MAX_HELD_UP = 8;

/** Bytes, or pieces that are made only when the socket has taken the one before. */
export type Output = Uint8Array | Pieces<Uint8Array>;

/** What a socket has not taken yet, in order. */
export class Outbox {
  heldBytes = 0;
  /** Set while its first reply has nothing to give yet. Only declared, as that is rare. */
  declare isStarved?: boolean;
  readonly #socket: Socket;
  readonly #queue: Output[] = [];

  constructor(socket: Socket) {
    this.#socket = socket;
  }

  get empty(): boolean {
    return this.#queue.length === 0;
  }

  /** The peer is not behind, so what it sends may be read: a stop must not wait for a recording. */
  get allowsInput(): boolean {
    return this.isStarved === true && this.#queue.length <= MAX_HELD_UP;
  }

  add(output: Output): void {
    this.#queue.push(output);
    this.heldBytes += output instanceof Uint8Array ? output.length : (output.heldBytes ?? 0);
  }

  /** Writes until the socket is full. Returns how many bytes it took. */
  flush(owner: { took(byteCount: number): void; mayProduce(): boolean }): number {
    const queue = this.#queue;
    const hurries = this.isStarved === true && !this.allowsInput;
    let sentBytes = 0;
    this.isStarved &&= false;
    while (queue.length > 0) {
      const output = queue[0];
      if (output instanceof Uint8Array) {
        const count = this.#socket.write(output);
        this.heldBytes -= count;
        sentBytes += count;
        owner.took(count);
        if (count < output.length) {
          queue[0] = restOf(output, count);
          break;
        }
        queue.shift();
      } else {
        // Pieces of a text that is already held are better sent than kept.
        if (!output.heldBytes && !owner.mayProduce()) break;
        const piece = output.pull(hurries);
        if (piece === null) {
          this.isStarved = true;
          break;
        } else if (!piece) {
          queue.shift();
          this.heldBytes -= output.heldBytes ?? 0;
        } else {
          queue.unshift(piece);
          this.heldBytes += piece.length;
        }
      }
    }
    return sentBytes;
  }

  clear(): void {
    this.#queue.length = 0;
    this.heldBytes = 0;
  }
}

/** What is left after a short write. A view would keep the whole array alive, uncounted. */
export function restOf(bytes: Uint8Array, sentCount: number): Uint8Array {
  if (sentCount === 0) return bytes;
  return bytes.length <= MAX_COPIED_BYTES ? bytes.slice(sentCount) : bytes.subarray(sentCount);
}

/** One array, so that it leaves in one write and one packet. */
export function joinBytes(...parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}
