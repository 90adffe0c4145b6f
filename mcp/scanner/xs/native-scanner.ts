import type { Scanner } from "../scanner.js";

function borrowBuffer(byteCount: number): ArrayBuffer | undefined {
  return native("xs_scanner_borrow").call(undefined, byteCount) as ArrayBuffer | undefined;
}

function giveBufferBack(buffer: ArrayBufferLike): void {
  native("xs_scanner_give_back").call(undefined, buffer);
}

/** The face of xs_scanner.c. */
export default Object.freeze({
  measure: native("xs_scanner_measure"),
  keep: native("xs_scanner_keep"),
  outline: native("xs_scanner_outline"),
  unmask: native("xs_scanner_unmask"),
  openFrame: native("xs_scanner_open_frame"),
  frame: native("xs_scanner_frame"),
  plainHead: native("xs_scanner_plain_head"),
  utf8BytesOf: native("xs_scanner_utf8_bytes"),
  borrow(byteCount: number): Uint8Array | undefined {
    const buffer = borrowBuffer(byteCount);
    return buffer && new Uint8Array(buffer);
  },
  giveBack: (bytes: Uint8Array): void => giveBufferBack(bytes.buffer),
}) as Scanner;
