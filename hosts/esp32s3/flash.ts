import type { FlashRegion } from "../../drivers/io/io.js";

/** A data partition, by its name in partitions.csv. It stays mapped until the next restart. */
export class Partition implements FlashRegion {
  readonly bytes: Uint8Array;

  constructor(private readonly name: string) {
    this.bytes = new Uint8Array(
      native("xs_readback_flash_map").call(undefined, name) as ArrayBuffer,
    );
  }

  write(at: number, bytes: Uint8Array): void {
    native("xs_readback_flash_write").call(undefined, this.name, at, bytes);
  }

  erase(at: number): void {
    native("xs_readback_flash_erase").call(undefined, this.name, at);
  }
}
