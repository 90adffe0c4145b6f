import { HISTORY_ENTRIES, MAX_HISTORY_BYTES, RESERVED_HISTORY_BYTES } from "./limits.js";
import type { Memory } from "./memory.js";

const KEPT_SEEN = 8;

/**
 * The newest outcomes that the journal does not have whole, oldest first. Those that nobody has seen
 * yet outlast the others. They are kept as JSON, which takes no slots of the XS heap.
 */
export class RecentOutcomes {
  readonly #memory: Memory;
  readonly #seen: string[] = [];
  readonly #unseen: string[] = [];
  /** What it keeps beyond its reserve. */
  borrowedBytes = -RESERVED_HISTORY_BYTES;

  constructor(memory: Memory) {
    this.#memory = memory;
    memory.cache = this;
  }

  add(json: string, delivered: boolean): void {
    (delivered ? this.#seen : this.#unseen).push(json);
    this.borrowedBytes += this.#memory.bytesOf(json);
    this.shrink();
  }

  shrink(): void {
    const maxBytes = Math.min(
      MAX_HISTORY_BYTES - RESERVED_HISTORY_BYTES,
      Math.max(0, this.#memory.spareBytes),
    );
    while (
      this.borrowedBytes > maxBytes ||
      this.#seen.length + this.#unseen.length > HISTORY_ENTRIES
    ) {
      const list =
        this.#seen.length > KEPT_SEEN || this.#unseen.length === 0 ? this.#seen : this.#unseen;
      this.borrowedBytes -= this.#memory.bytesOf(list.shift()!);
    }
  }

  find(matches: (json: string) => boolean): string | undefined {
    const index = this.#unseen.findIndex(matches);
    if (index >= 0) this.#seen.push(...this.#unseen.splice(index, 1));
    return this.#seen.find(matches);
  }
}
