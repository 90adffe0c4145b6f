import { NOTHING, roomForCalls, type ActionCost, type Cost } from "./limits.js";

/** XS puts a header before each string, and rounds its size up. */
const STRING_OVERHEAD_BYTES = 24;
/** Shorter text is not worth measuring. */
const SHORT_CHARS = 16;
const MAX_BYTES_PER_CHAR = 3;

export interface Heap {
  /** What is left for any work, once the reserves are set aside. */
  readonly shared: Cost;
  /** The reserve that running actions use first. */
  readonly roomToRun: Cost;
  /** The same, for actions that last. */
  readonly roomToLast?: Cost;
  /** What the engine has free after a collection. */
  readonly free?: () => Cost | undefined;
}

/**
 * The account of the shared part of the heap. Work asks whether its worst case `fits`, `take`s it,
 * and `give`s it back at its end. Only what limits.ts keeps a reserve for may take without asking.
 */
export class Memory {
  /** How many things can be stopped. Each has a place in the reserve for one stop and its call. */
  stopCount = 0;
  /** What is free of the shared part. Negative while a reserve is in use. */
  spareSlots = Infinity;
  spareBytes = Infinity;
  /** Something that keeps bytes which no work needs, and drops them when work does. */
  cache: { readonly borrowedBytes: number; shrink(): void } | undefined;
  /** Connections whose reserve the link to a broker has. */
  declare lentPlaces?: number;
  #free: Heap["free"];
  /** What is free of each room. Running actions take what is negative from the shared part. */
  #toRun = { slots: Infinity, bytes: Infinity };
  #toLast = this.#toRun;

  /** A host passes a faster `utf8BytesOf`, since every outcome is measured. */
  constructor(private readonly utf8BytesOf = encodedBytesOf) {}

  /** What a text takes of the heap's bytes. */
  bytesOf(text: string): number {
    return STRING_OVERHEAD_BYTES + this.utf8BytesOf(text);
  }

  /** For an engine whose heap cannot grow. What work holds at this moment is in `heap` as used. */
  limitTo({ shared, roomToRun, roomToLast, free }: Heap): void {
    this.spareSlots = shared.slots;
    this.spareBytes = shared.bytes;
    this.#toRun = { ...roomToRun };
    this.#toLast = roomToLast ? { ...roomToLast } : this.#toRun;
    this.#free = free;
  }

  /** Whether `leaving` would still be free afterwards. */
  fits(cost: Cost, textBytes = 0, leaving = NOTHING): boolean {
    return (
      cost.slots + leaving.slots <= this.spareSlots &&
      cost.bytes + textBytes + leaving.bytes <= this.spareBytes
    );
  }

  take(cost: Cost, textBytes = 0): void {
    this.spareSlots -= cost.slots;
    this.spareBytes -= cost.bytes + textBytes;
    if (this.cache && this.cache.borrowedBytes > this.spareBytes) this.cache.shrink();
  }

  give(cost: Cost, textBytes = 0): void {
    this.spareSlots += cost.slots;
    this.spareBytes += cost.bytes + textBytes;
  }

  /** False if there is no room. `liveCount` actions are waiting or running. */
  startRunning({ running: { slots, bytes }, lasts }: ActionCost, liveCount: number): boolean {
    const room = lasts ? this.#toLast : this.#toRun;
    if (slots > room.slots || bytes > room.bytes) {
      const more = { slots: beyond(room.slots, slots), bytes: beyond(room.bytes, bytes) };
      const leaving = roomForCalls(liveCount);
      if (more.slots > 0 && more.slots + leaving.slots > this.spareSlots) return false;
      if (more.bytes > 0 && more.bytes + leaving.bytes > this.spareBytes) return false;
      this.take(more);
    }
    room.slots -= slots;
    room.bytes -= bytes;
    return true;
  }

  endRunning({ running: { slots, bytes }, lasts }: ActionCost): void {
    const room = lasts ? this.#toLast : this.#toRun;
    room.slots += slots;
    room.bytes += bytes;
    if (slots > room.slots) this.spareSlots += beyond(room.slots, slots);
    if (bytes > room.bytes) this.spareBytes += beyond(room.bytes, bytes);
  }

  /** Asks the engine, which takes a collection. */
  isFreeNow({ slots, bytes }: Cost): boolean {
    const free = this.#free?.();
    return !free || (free.slots >= slots && free.bytes >= bytes);
  }
}

/** How much of `wanted` does not fit into `room`, which may be negative. */
function beyond(room: number, wanted: number): number {
  return Math.max(0, wanted - Math.max(0, room));
}

/** The most that a value takes of the heap's bytes. Only text takes any. */
export function textBytesOf(value: unknown): number {
  if (typeof value !== "string") return 0;
  const { length } = value;
  if (length <= SHORT_CHARS) return STRING_OVERHEAD_BYTES + MAX_BYTES_PER_CHAR * length;
  return STRING_OVERHEAD_BYTES + encodedBytesOf(value);
}

function encodedBytesOf(text: string): number {
  return new TextEncoder().encode(text).length;
}
