import type { FlashRegion } from "../io/io.js";
import { BLOCK_BYTES, HEADER_BYTES, SERIAL_AT, STATE_AT, type Records } from "./records.js";

/**
 * Each has blocks of its own, so that a flood in one pushes nothing out of another. The ledger holds
 * what must be known after a power cut: actions that have begun, and budgets.
 */
export const Ring = { actions: 0, ledger: 1, events: 2, refusals: 3 } as const;
export type Ring = (typeof Ring)[keyof typeof Ring];

/** The first block of each ring, and the end of the last. docs/internals/figures.md has the wear. */
const FIRST_BLOCKS = [0, 84, 124, 138, 144] as const;
export const JOURNAL_BYTES = 144 * BLOCK_BYTES;
export const MAX_TEXT_BYTES = BLOCK_BYTES - HEADER_BYTES;
/** Above every serial number. */
export const NEWEST = 2 ** 32 - 1;
/** Failures in a row that may each move on by a block. More would erase the ring for nothing. */
const MAX_BLOCKS_GIVEN_UP = 3;

/** The records in the journal's flash. A full ring erases its oldest block. */
export class Rings {
  readonly #flash: FlashRegion;
  readonly #records: Records;
  /** By ring: where its next record goes. */
  readonly #ends: number[];
  #serial = 0;
  #failures = 0;

  constructor(flash: FlashRegion, records: Records) {
    if (flash.bytes.length < JOURNAL_BYTES)
      throw new Error(`its partition has ${flash.bytes.length} bytes, and needs ${JOURNAL_BYTES}`);
    this.#flash = flash;
    this.#records = records;
    const rings = Object.values(Ring);
    this.#ends = rings.map((ring) => records.endOf(flash.bytes, startOf(ring), startOf(ring + 1)));
    for (const ring of rings) {
      const at = this.find(ring, 0, "");
      if (at >= 0) this.#serial = Math.max(this.#serial, this.serialAt(at));
    }
  }

  get nextSerial(): number {
    return this.#serial + 1;
  }

  /** Returns the record's offset once it has been read back. Throws otherwise. */
  append(ring: Ring, text: string, isOpen = false): number {
    const flash = this.#flash;
    const record = this.#records.seal(text, ++this.#serial, isOpen);
    const { length } = record;
    let at = this.#ends[ring];
    const room = -at & (BLOCK_BYTES - 1);
    if (length > room) {
      if (length > BLOCK_BYTES) throw new Error(`an entry of ${length} bytes is too long`);
      at += room;
      if (at === startOf(ring + 1)) at = startOf(ring);
    }
    let cause: unknown;
    try {
      if (length > room) flash.erase(at);
      flash.write(at, record);
    } catch (thrown) {
      cause = thrown;
    }
    if (!this.#records.holds(flash.bytes, at, record)) throw this.giveUp(ring, at, length, cause);
    this.#ends[ring] = at + length;
    this.#failures = 0;
    return at;
  }

  /** Throws if the flash refuses. */
  close(at: number): void {
    this.#flash.write(at + STATE_AT, new Uint8Array(1));
  }

  /** The offset of the newest record whose `column` begins with a line of `wanted`, or -1. */
  find(ring: Ring, column: number, wanted: string, beforeSerial = NEWEST): number {
    return this.#records.find(
      this.#flash.bytes,
      startOf(ring),
      startOf(ring + 1),
      this.#ends[ring],
      beforeSerial,
      column,
      wanted,
    );
  }

  /** Empty for -1, and for a record that has been erased since it was found. */
  textAt(at: number): string {
    return at < 0 ? "" : this.#records.textAt(this.#flash.bytes, at);
  }

  serialAt(at: number): number {
    const { bytes } = this.#flash;
    let serial = 0;
    for (let index = 3; index >= 0; index--) serial = serial * 256 + bytes[at + SERIAL_AT + index];
    return serial;
  }

  /** Bits that a failed write has programmed cannot be written over, so the block ends there. */
  private giveUp(ring: Ring, at: number, length: number, cause: unknown): Error {
    const erased = new Uint8Array(length).fill(0xff);
    const isUntouched = this.#records.holds(this.#flash.bytes, at, erased);
    const opensBlock = at % BLOCK_BYTES === 0;
    // A block that takes a write without complaint and does not hold it is worn out.
    const isWorn = opensBlock && !cause && ++this.#failures <= MAX_BLOCKS_GIVEN_UP;
    const isSpoiled = !opensBlock && (!isUntouched || !cause);
    this.#ends[ring] = isWorn || isSpoiled ? at - (at % BLOCK_BYTES) + BLOCK_BYTES : at;
    return cause instanceof Error
      ? cause
      : new Error("the flash read back other than it was written");
  }
}

function startOf(ring: number): number {
  return FIRST_BLOCKS[ring] * BLOCK_BYTES;
}
