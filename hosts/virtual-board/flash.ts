import type { Storage } from "../../drivers/io/io.js";

export interface PlannedCut {
  /** Writes and deletions that still succeed first. */
  readonly afterWrites?: number;
  /** How much of the new value has been written by then. None by default. */
  readonly bytes?: number;
  /** @deprecated It has no effect: a value that was not written whole is never read. */
  readonly rest?: "missing" | "erased" | "old";
}

/** What the partitions of one flash chip share. */
export interface FlashChip {
  readonly isFailing: boolean;
  /** Runs in the instant of a planned cut. */
  readonly onCut?: () => void;
}

/** Key-value flash that can fail or lose power. As in NVS, a new value counts once it is whole. */
export class Flash implements Storage {
  /** Writes and deletions that reached the flash: its wear. */
  writes = 0;
  readonly #chip: FlashChip;
  readonly #cells: Storage;
  #plan?: PlannedCut;
  #cutAtWrite = Infinity;
  #unpowered = false;

  constructor(chip: FlashChip, cells: Storage = memoryStorage()) {
    this.#chip = chip;
    this.#cells = cells;
  }

  /**
   * Whether a planned cut has happened. From then until the board's next restart, nothing is
   * stored.
   */
  get wasCut(): boolean {
    return this.#unpowered;
  }

  cutPower(plan: PlannedCut = {}): void {
    this.#plan = plan;
    this.#cutAtWrite = this.writes + (plan.afterWrites ?? 0);
  }

  restorePower(): void {
    this.#cutAtWrite = Infinity;
    this.#unpowered = false;
  }

  read(key: string): Uint8Array | undefined {
    return this.#cells.read(key)?.slice();
  }

  write(key: string, bytes: Uint8Array): void {
    this.#begin(key, bytes);
    this.#cells.write(key, bytes.slice());
  }

  delete(key: string): void {
    this.#begin(key);
    this.#cells.delete(key);
  }

  #begin(key: string, bytes?: Uint8Array): void {
    if (this.#chip.isFailing) throw new Error("flash write failed");
    if (!this.#unpowered && this.writes++ === this.#cutAtWrite) {
      this.#unpowered = true;
      if (bytes && bytes.length <= (this.#plan?.bytes ?? -1)) this.#cells.write(key, bytes.slice());
    }
    if (this.#unpowered) throw new Error("flash lost its power");
  }
}

function memoryStorage(): Storage {
  const values = new Map<string, Uint8Array>();
  return {
    read: (key) => values.get(key),
    write: (key, bytes) => void values.set(key, bytes),
    delete: (key) => void values.delete(key),
  };
}
