import type { Storage } from "../../drivers/io/io.js";
import { Flash } from "./flash.js";
import { NorFlash, type FlashBacking } from "./nor-flash.js";
import { Random } from "./random.js";

/** As in the chip's partition tables. */
const JOURNAL_BYTES = 0x90000;
const PROFILE_BYTES = 0x10000;

export interface MemoriesOptions {
  readonly seed?: number;
  /** Where the key-value flash keeps its contents. Memory by default. */
  readonly storage?: Storage;
  /** The same for a partition of that name. */
  readonly backingOf?: (partition: string) => FlashBacking;
}

/** The flash chip. It stays when a board is wired anew. */
export class Memories {
  readonly settings: Flash;
  readonly journal: NorFlash;
  readonly profile: NorFlash;
  /** Those of the board that the chip is on. */
  faults: { has(name: string): boolean } = new Set();
  /** Runs in the instant of a cut that was planned for any partition. */
  onCut: (() => void) | undefined;
  readonly #partitions = new Map<string, NorFlash>();
  readonly #options: MemoriesOptions;

  constructor(options: MemoriesOptions) {
    this.#options = options;
    this.settings = new Flash(this, options.storage);
    this.journal = this.partition("journal", JOURNAL_BYTES);
    this.profile = this.partition("profile", PROFILE_BYTES);
  }

  get isFailing(): boolean {
    return this.faults.has("storage_fail");
  }

  /** It is made at its first use. */
  partition(name: string, sizeBytes: number): NorFlash {
    const { seed = 1, backingOf } = this.#options;
    const partition =
      this.#partitions.get(name) ??
      new NorFlash(sizeBytes, this, new Random(seed), backingOf?.(name));
    this.#partitions.set(name, partition);
    return partition;
  }

  restorePower(): void {
    this.settings.restorePower();
    for (const partition of this.#partitions.values()) partition.restorePower();
  }
}
