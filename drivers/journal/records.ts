/** As in native/records.h, which has the format. */
export const BLOCK_BYTES = 4096;
export const HEADER_BYTES = 12;
export const STATE_AT = 3;
export const SERIAL_AT = 4;
export const OPEN_RECORDS = -1;

/** The face of native/records.h. `flash` is the mapped flash, and a ring is two offsets in it. */
export interface Records {
  /** Up to 16 values as JSON, with commas between them. Undefined is null. */
  readonly cells: (...values: unknown[]) => string;
  /** The bytes to program. */
  readonly seal: (text: string, serial: number, isOpen: boolean) => Uint8Array;
  /** Whether the flash reads exactly these bytes at that offset. */
  readonly holds: (flash: Uint8Array, at: number, bytes: Uint8Array) => boolean;
  /** Empty unless a whole record is there. */
  readonly textAt: (flash: Uint8Array, at: number) => string;
  readonly endOf: (flash: Uint8Array, fromAt: number, toAt: number) => number;
  readonly find: (
    flash: Uint8Array,
    fromAt: number,
    toAt: number,
    endAt: number,
    beforeSerial: number,
    column: number,
    wanted: string,
  ) => number;
}
