import type { FlashRegion } from "../io/io.js";
import { crc32 } from "./crc32.js";

/**
 * A slot's header, which hosts/esp32s3/native/profile_header.h reads too. Numbers are little-endian.
 * The two marks are outside the checksum, because they are programmed later.
 */
const AT = { format: 3, sequence: 4, pins: 8, length: 32, id: 36, crc: 48, tried: 56, kept: 57 };
const HEADER_BYTES = 64;
const MAGIC = "RBP";
const FORMAT = 1;
const ERASED = 0xff;
const BLOCK_BYTES = 4096;
const SLOT_BYTES = 3 * BLOCK_BYTES;
export const PROFILE_ID_CHARS = 12;

/** GPIOs that start-up must set before any JavaScript runs. */
export interface EarlyPins {
  readonly low: readonly number[];
  readonly high: readonly number[];
  readonly floating: readonly number[];
}

export interface Slot {
  readonly at: number;
  readonly id: string;
  /** False until its trial has ended well. */
  readonly isKept: boolean;
}

/**
 * Two places for a board's profile. A new one is written beside the one in force, and counts once
 * its header is whole. It gets one start, and after that it counts only if it has been kept.
 */
export class ProfileSlots {
  /** Of the profile that is being written. */
  #length = 0;

  constructor(private readonly flash: FlashRegion) {}

  /** The one that a start uses. Undefined if that is the built-in profile. */
  choose(): Slot | undefined {
    return this.wholeSlots().find(({ at, isKept }) => isKept || !this.isMarked(at + AT.tried));
  }

  /** Throws if a later format has made it unreadable. */
  textOf({ at }: Slot): string {
    const format = this.flash.bytes[at + AT.format];
    if (format !== FORMAT)
      throw new Error(
        `a newer firmware wrote format ${format}, and this one reads format ${FORMAT}`,
      );
    return new TextDecoder().decode(this.bytesIn(at, this.numberAt(at + AT.length)));
  }

  /** Throws unless the mark reads back. */
  mark({ at }: Slot, mark: "tried" | "kept"): void {
    this.write(at + AT[mark], new Uint8Array(1));
  }

  /** Empties the slot that is not in force. */
  begin(): void {
    const at = this.spareAt;
    this.#length = 0;
    // First, because an erase that is cut short could bring back a header without its marks.
    this.flash.write(at, new Uint8Array(AT.sequence));
    for (let block = 0; block < SLOT_BYTES; block += BLOCK_BYTES) this.flash.erase(at + block);
  }

  append(bytes: Uint8Array): void {
    if (HEADER_BYTES + this.#length + bytes.length > SLOT_BYTES)
      throw new Error(`a stored profile has at most ${SLOT_BYTES - HEADER_BYTES} bytes`);
    this.write(this.spareAt + HEADER_BYTES + this.#length, bytes);
    this.#length += bytes.length;
  }

  /** What has been appended, as the flash has it. */
  get draft(): Uint8Array {
    return this.bytesIn(this.spareAt, this.#length);
  }

  /** Makes the draft the profile of the next start: on trial, unless it `isKept` from now. */
  commit(id: string, pins: EarlyPins, isKept: boolean): void {
    const header = new Uint8Array(HEADER_BYTES).fill(ERASED);
    const view = new DataView(header.buffer);
    const [newest] = this.wholeSlots();
    const encoder = new TextEncoder();
    header.fill(0, 0, AT.crc).set(encoder.encode(MAGIC));
    header[AT.format] = FORMAT;
    view.setUint32(AT.sequence, newest ? this.numberAt(newest.at + AT.sequence) + 1 : 1, true);
    [pins.low, pins.high, pins.floating].forEach((list, index) => {
      for (const pin of list) header[AT.pins + 8 * index + (pin >> 3)] |= 1 << (pin & 7);
    });
    view.setUint32(AT.length, this.#length, true);
    header.set(encoder.encode(id), AT.id);
    view.setUint32(AT.crc, parseInt(crc32(header.subarray(0, AT.crc)), 16), true);
    const at = this.spareAt;
    // Before the checksum is whole, so that no cut leaves it on trial.
    if (isKept) this.write(at + AT.kept, new Uint8Array(1));
    this.write(at, header.subarray(0, AT.tried));
    this.#length = 0;
  }

  private get spareAt(): number {
    return this.wholeSlots().find(({ isKept }) => isKept)?.at === 0 ? SLOT_BYTES : 0;
  }

  /** The newest first. */
  private wholeSlots(): Slot[] {
    const { bytes } = this.flash;
    const isWhole = (at: number): boolean =>
      String.fromCharCode(...bytes.subarray(at, at + MAGIC.length)) === MAGIC &&
      parseInt(crc32(bytes.subarray(at, at + AT.crc)), 16) === this.numberAt(at + AT.crc);
    return [0, SLOT_BYTES]
      .filter(isWhole)
      .sort((one, other) => this.numberAt(other + AT.sequence) - this.numberAt(one + AT.sequence))
      .map((at) => ({
        at,
        id: String.fromCharCode(...bytes.subarray(at + AT.id, at + AT.id + PROFILE_ID_CHARS)),
        isKept: this.isMarked(at + AT.kept),
      }));
  }

  private isMarked(at: number): boolean {
    return this.flash.bytes[at] !== ERASED;
  }

  private numberAt(at: number): number {
    return this.flash.bytes.subarray(at, at + 4).reduceRight((sum, byte) => sum * 256 + byte, 0);
  }

  private bytesIn(at: number, length: number): Uint8Array {
    return this.flash.bytes.subarray(at + HEADER_BYTES, at + HEADER_BYTES + length);
  }

  private write(at: number, bytes: Uint8Array): void {
    this.flash.write(at, bytes);
    const stored = this.flash.bytes;
    for (let index = 0; index < bytes.length; index++)
      if (stored[at + index] !== bytes[index])
        throw new Error("the flash read back other than it was written");
  }
}
