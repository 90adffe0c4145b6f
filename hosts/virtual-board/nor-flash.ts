import type { FlashRegion } from "../../drivers/io/io.js";
import type { FlashChip } from "./flash.js";
import type { Random } from "./random.js";

const BLOCK_BYTES = 4096;
const ERASED = 0xff;

/** Where a partition's contents outlive the process. */
export interface FlashBacking {
  /** Fills in what was stored, and leaves the rest. */
  load(into: Uint8Array): void;
  save(at: number, bytes: Uint8Array): void;
}

/**
 * A partition of NOR flash. A write only clears bits. An erase sets a whole block. A power cut tears
 * either: the byte that was being written, or the whole block, keeps a random mixture of its bits.
 */
export class NorFlash implements FlashRegion {
  /** Shared, so that a firmware in another XS machine can map it too. */
  readonly bytes: Uint8Array;
  /** By block: how often it was erased, which is its wear. */
  readonly erases: Uint32Array;
  /** Bytes written, with one more for each erase. A power cut can come at any of these steps. */
  steps = 0;
  /** Blocks that take writes without complaint and no longer hold them. */
  wornBlocks: readonly number[] | undefined;
  readonly #chip: FlashChip;
  readonly #random: Random;
  readonly #backing: FlashBacking | undefined;
  /** By block: the offset from which it is known to be erased, which makes a write a plain copy. */
  readonly #erasedFrom: Uint32Array;
  /** XS copies many times faster than it fills. */
  readonly #erasedBlock = new Uint8Array(BLOCK_BYTES).fill(ERASED);
  #cutAtStep = Infinity;

  constructor(sizeBytes: number, chip: FlashChip, random: Random, backing?: FlashBacking) {
    this.bytes = new Uint8Array(new SharedArrayBuffer(sizeBytes));
    for (let at = 0; at < sizeBytes; at += BLOCK_BYTES) this.bytes.set(this.#erasedBlock, at);
    backing?.load(this.bytes);
    this.erases = new Uint32Array(sizeBytes / BLOCK_BYTES);
    this.#erasedFrom = new Uint32Array(this.erases.length).fill(sizeBytes + 1);
    this.#chip = chip;
    this.#random = random;
    this.#backing = backing;
  }

  /** From a planned cut until the board's next restart, nothing is stored. */
  get wasCut(): boolean {
    return this.steps > this.#cutAtStep;
  }

  /** So many more steps are completed first. */
  cutPower(afterSteps = 0): void {
    this.#cutAtStep = this.steps + afterSteps;
  }

  restorePower(): void {
    this.#cutAtStep = Infinity;
  }

  write(at: number, bytes: Uint8Array): void {
    const end = at + bytes.length;
    const block = at >> 12;
    const isPlain =
      at >= this.#erasedFrom[block] &&
      (end - 1) >> 12 === block &&
      this.steps + end - at <= this.#cutAtStep &&
      !this.wornBlocks;
    if (this.#chip.isFailing) throw new Error("flash write failed");
    if (!isPlain) return this.program(at, bytes);
    this.#backing?.save(at, bytes);
    this.bytes.set(bytes, at);
    this.#erasedFrom[block] = end;
    this.steps += end - at;
  }

  erase(at: number): void {
    if (at % BLOCK_BYTES !== 0) throw new Error("an erase must begin at a block's boundary");
    if (this.#chip.isFailing) throw new Error("flash erase failed");
    this.begin(at, BLOCK_BYTES);
    const block = this.bytes.subarray(at, at + BLOCK_BYTES);
    const isTorn = this.steps++ === this.#cutAtStep;
    this.erases[at / BLOCK_BYTES]++;
    this.#erasedFrom[at / BLOCK_BYTES] = isTorn ? at + BLOCK_BYTES : at;
    if (isTorn) this.tearErase(block);
    else block.set(this.#erasedBlock);
    this.end(at, BLOCK_BYTES);
  }

  private program(at: number, bytes: Uint8Array): void {
    this.begin(at, bytes.length);
    for (let index = 0; index < bytes.length && !this.wasCut; index++) {
      const block = (at + index) >> 12;
      const missedBits = this.steps++ === this.#cutAtStep ? this.randomByte() : 0;
      if (!this.wornBlocks?.includes(block)) this.bytes[at + index] &= bytes[index] | missedBits;
      this.#erasedFrom[block] = Math.max(this.#erasedFrom[block], at + index + 1);
    }
    this.end(at, bytes.length);
  }

  /** Early on few bits have come back, and late nearly all. */
  private tearErase(block: Uint8Array): void {
    const share = this.#random.between(0, 1) ** 4;
    const isLate = this.#random.between(0, 1) < 0.5;
    for (let index = 0; index < BLOCK_BYTES; index++) {
      if (this.#random.between(0, 1) < share) block[index] |= this.randomByte();
      else if (isLate) block[index] = ERASED;
    }
  }

  private randomByte(): number {
    return this.#random.below(256);
  }

  private begin(at: number, byteCount: number): void {
    if (at < 0 || at + byteCount > this.bytes.length) throw new Error("outside the partition");
    if (this.wasCut) throw new Error("flash lost its power");
  }

  private end(at: number, byteCount: number): void {
    this.#backing?.save(at, this.bytes.subarray(at, at + byteCount));
    if (!this.wasCut) return;
    this.#chip.onCut?.();
    throw new Error("flash lost its power");
  }
}
