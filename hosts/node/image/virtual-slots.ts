import { VERSION } from "../../../main.js";
import type { Profile } from "../../../drivers/profile.js";
import { classOf, HEAD_BYTES, type ImageClass } from "../../../mcp/admin/image.js";
import type { BootableSlots } from "../../shared/virtual-device.js";
import type { Memories } from "../../virtual-board/memories.js";
import type { NorFlash } from "../../virtual-board/nor-flash.js";
import { imageOf, verifyImage } from "./app-image.js";
import { OTA_DATA_BYTES, OtaData, STATE } from "./ota-data.js";
import { signerOf } from "./signature.js";

/** As in the chip's partition table. */
const SLOT_BYTES = 0x3a0000;
const BLOCK_BYTES = 4096;

/**
 * Two slots, the bootloader and ESP-IDF's OTA calls, with real image headers, hashes and signatures.
 * No code of an image runs: whichever is started, the firmware is the one in this process.
 */
export class VirtualSlots implements BootableSlots {
  readonly #memories: Memories;
  readonly #otaData: OtaData;
  /** What the board came with. It is in the first slot until an update is written there. */
  readonly #firstImage: Buffer;
  #runningSlot = 0;
  #running: Buffer;
  #written: number | undefined;

  constructor(memories: Memories, { psram }: Profile) {
    this.#memories = memories;
    this.#otaData = new OtaData(memories.partition("otadata", OTA_DATA_BYTES));
    const parts = { audio: true, power_button: true, checks_signatures: false };
    this.#running = this.#firstImage = imageOf({
      version: VERSION,
      psram,
      flash_mb: 16,
      slots: 2,
      ...parts,
    });
  }

  /** Throws if neither slot has a whole image, as a bootloader would restart for ever. */
  boot(): void {
    this.#written = undefined;
    const hasUpdated =
      this.#otaData.stateOf(0) !== undefined || this.#otaData.stateOf(1) !== undefined;
    // A board that was never updated needs no memory for its slots.
    if (!hasUpdated) return;
    const first = this.#tolerating(() => this.#otaData.boot()) ?? 0;
    const slot = [first, 1 - first].find((each) =>
      this.#tolerating(() => verifyImage(this.#contents(each))),
    );
    if (slot === undefined) throw new Error("the bootloader finds no whole image");
    this.#runningSlot = slot;
    this.#running = this.#contents(slot);
  }

  head(): Uint8Array {
    return this.#running.subarray(0, HEAD_BYTES);
  }

  hash(): string {
    return verifyImage(this.#running).hash;
  }

  key(): string | undefined {
    if (!(classOf(this.head()) as ImageClass).checks_signatures) return undefined;
    return signerOf(this.#running, verifyImage(this.#running).length);
  }

  isOnTrial(): boolean {
    return this.#otaData.stateOf(this.#runningSlot) === STATE.pendingVerify;
  }

  spareBytes(): number {
    return SLOT_BYTES;
  }

  begin(): void {
    if (this.isOnTrial()) throw new Error("ESP_ERR_OTA_ROLLBACK_INVALID_STATE");
    if (this.#running === this.#firstImage) this.#install();
    this.#otaData.forgetOtherThan(this.#runningSlot);
    this.#written = 0;
  }

  write(bytes: Uint8Array): void {
    const at = this.#written;
    if (at === undefined) throw new Error("ESP_ERR_INVALID_ARG");
    const spare = this.#slot(1 - this.#runningSlot);
    for (
      let block = Math.ceil(at / BLOCK_BYTES) * BLOCK_BYTES;
      block < at + bytes.length;
      block += BLOCK_BYTES
    )
      spare.erase(block);
    spare.write(at, bytes);
    this.#written = at + bytes.length;
  }

  abort(): void {
    this.#written = undefined;
  }

  finish(): string {
    this.abort();
    const image = this.#contents(1 - this.#runningSlot);
    const { hash, length } = verifyImage(image);
    const key = this.key();
    if (key && signerOf(image, length) !== key)
      throw new Error("the image is not signed with this device's key");
    return hash;
  }

  activate(): void {
    this.finish();
    this.#otaData.choose(1 - this.#runningSlot);
  }

  keep(): void {
    this.#otaData.keep();
  }

  /** Does now what a flash over USB and the first start did to a real board. */
  #install(): void {
    const slot = this.#slot(0);
    slot.erase(0);
    slot.write(0, this.#firstImage);
    this.#otaData.noteFirstStart(0);
    this.#running = this.#contents(0);
  }

  #slot(index: number): NorFlash {
    return this.#memories.partition(`ota_${index}`, SLOT_BYTES);
  }

  #contents(index: number): Buffer {
    return Buffer.from(this.#slot(index).bytes.buffer);
  }

  /** The bootloader goes on after a failure. */
  #tolerating<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch {
      return undefined;
    }
  }
}
