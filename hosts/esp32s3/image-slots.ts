import { hexOf } from "../../drivers/core/hex.js";
import { HEAD_BYTES, type ImageSlots } from "../../mcp/admin/image.js";

function hexFrom(buffer: unknown): string {
  return hexOf(new Uint8Array(buffer as ArrayBuffer));
}

/** The face of native/chip_update.c. */
export const imageSlots: ImageSlots = Object.freeze({
  head: () =>
    new Uint8Array(native("xs_readback_image_head").call(undefined, HEAD_BYTES) as ArrayBuffer),
  hash: () => hexFrom(native("xs_readback_image_hash").call(undefined)),
  key() {
    const digest = native("xs_readback_image_key").call(undefined);
    return digest ? hexFrom(digest) : undefined;
  },
  isOnTrial: () => native("xs_readback_image_is_on_trial").call(undefined) === true,
  spareBytes: () => native("xs_readback_update_room").call(undefined) as number,
  begin: () => void native("xs_readback_update_begin").call(undefined),
  write: (bytes: Uint8Array) => void native("xs_readback_update_write").call(undefined, bytes),
  abort: () => void native("xs_readback_update_abort").call(undefined),
  finish: () => hexFrom(native("xs_readback_update_finish").call(undefined)),
  activate: () => void native("xs_readback_update_activate").call(undefined),
  keep: () => void native("xs_readback_image_keep").call(undefined),
});
