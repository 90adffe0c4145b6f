import { closeSync, constants, fdatasyncSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { FlashBacking } from "../virtual-board/nor-flash.js";

/** A partition as a file in the state folder, which only its owner can read. */
export class FileFlash implements FlashBacking {
  readonly #path: string;

  constructor(folder: string, partition: string) {
    this.#path = join(folder, `${partition}.flash`);
  }

  load(into: Uint8Array): void {
    this.#withFile((file) => into.set(readFileSync(file).subarray(0, into.length)));
  }

  save(at: number, bytes: Uint8Array): void {
    this.#withFile((file) => {
      if (writeSync(file, bytes, 0, bytes.length, at) < bytes.length)
        throw new Error(`the disk took only part of a write to ${this.#path}`);
      fdatasyncSync(file);
    });
  }

  #withFile(use: (file: number) => void): void {
    const file = openSync(this.#path, constants.O_RDWR | constants.O_CREAT, 0o600);
    try {
      use(file);
    } finally {
      closeSync(file);
    }
  }
}
