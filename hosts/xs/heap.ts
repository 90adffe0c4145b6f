/** Enough to start one more action, and then still to parse the largest message and answer it. */
const RESERVE_SLOTS = 800;
const RESERVE_CHUNK_BYTES = 8192;

/** Collects garbage if it has to. */
export function hasRoom(): boolean {
  return native("xs_readback_heap_has_room").call(undefined, RESERVE_SLOTS, RESERVE_CHUNK_BYTES) as boolean;
}
