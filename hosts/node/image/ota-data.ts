/** The two records from which ESP-IDF's bootloader chooses a slot, modelled on its source. */
import type { FlashRegion } from "../../../drivers/io/io.js";

export const STATE = { new: 0, pendingVerify: 1, valid: 2, invalid: 3, aborted: 4 } as const;
export const OTA_DATA_BYTES = 0x2000;
const RECORD_EVERY_BYTES = 0x1000;
const RECORD_BYTES = 32;
const AT = { state: 24, crc: 28 };
const ERASED = 0xffffffff;
const SLOTS = 2;

interface OtaRecord {
  readonly index: number;
  readonly sequence: number;
  readonly state: number;
  readonly isWhole: boolean;
}

export class OtaData {
  constructor(private readonly flash: FlashRegion) {}

  /** The slot that the bootloader tries first. It gives a new image one start. */
  boot(): number {
    for (const record of this.records())
      if (record.state === STATE.pendingVerify) this.store({ ...record, state: STATE.aborted });
    const active = this.active();
    if (active?.state === STATE.new) this.store({ ...active, state: STATE.pendingVerify });
    return active ? slotOf(active) : 0;
  }

  /** After a flash over USB, the bootloader notes the slot that it has started. */
  noteFirstStart(slot: number): void {
    if (!this.records().some(({ isWhole }) => isWhole))
      this.store({ index: 0, sequence: slot + 1, state: STATE.valid, isWhole: true });
  }

  stateOf(slot: number): number | undefined {
    return this.records().find((record) => record.isWhole && slotOf(record) === slot)?.state;
  }

  /** As `esp_ota_begin` does, so that nothing points at a slot that is half written. */
  forgetOtherThan(runningSlot: number): void {
    const other = this.records()[1 - (this.active()?.index ?? NaN)];
    if (other?.isWhole && slotOf(other) !== runningSlot)
      this.flash.erase(other.index * RECORD_EVERY_BYTES);
  }

  /** As `esp_ota_set_boot_partition`. */
  choose(slot: number): void {
    const active = this.active();
    const next = !active
      ? { index: 0, sequence: slot + 1 }
      : slotOf(active) === slot
        ? active
        : { index: 1 - active.index, sequence: active.sequence + 1 };
    this.store({ ...next, state: STATE.new, isWhole: true });
  }

  /** As `esp_ota_mark_app_valid_cancel_rollback`. */
  keep(): void {
    const active = this.active();
    if (!active) throw new Error("no slot is chosen");
    if (active.state !== STATE.valid) this.store({ ...active, state: STATE.valid });
  }

  private active(): OtaRecord | undefined {
    const counts = ({ isWhole, state }: OtaRecord): boolean =>
      isWhole && state !== STATE.invalid && state !== STATE.aborted;
    return this.records()
      .filter(counts)
      .sort((one, other) => other.sequence - one.sequence)[0];
  }

  private records(): OtaRecord[] {
    return [0, 1].map((index) => {
      const at = index * RECORD_EVERY_BYTES;
      const bytes = Buffer.from(this.flash.bytes.subarray(at, at + RECORD_BYTES));
      const sequence = bytes.readUInt32LE(0);
      const isWhole = sequence !== ERASED && bytes.readUInt32LE(AT.crc) === crcOf(sequence);
      return { index, sequence, state: bytes.readUInt32LE(AT.state), isWhole };
    });
  }

  /** A record that was not whole is written back as it was, and stays so. */
  private store({ index, sequence, state, isWhole }: OtaRecord): void {
    const bytes = Buffer.alloc(RECORD_BYTES, 0xff);
    bytes.writeUInt32LE(sequence, 0);
    bytes.writeUInt32LE(state, AT.state);
    if (isWhole) bytes.writeUInt32LE(crcOf(sequence), AT.crc);
    this.flash.erase(index * RECORD_EVERY_BYTES);
    this.flash.write(index * RECORD_EVERY_BYTES, bytes);
  }
}

function slotOf({ sequence }: OtaRecord): number {
  return (sequence - 1) % SLOTS;
}

/** The ROM's CRC-32, as the bootloader calls it: it starts from 0, and covers the sequence alone. */
function crcOf(sequence: number): number {
  let crc = sequence;
  for (let bit = 0; bit < 32; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return ~crc >>> 0;
}
