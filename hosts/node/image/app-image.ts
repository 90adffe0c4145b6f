/** The layout of an ESP32 app image: a header, segments, a checksum, a hash and perhaps a signature. */
import { createHash } from "node:crypto";
import {
  AT,
  ESP32_S3,
  HEAD_BYTES,
  OUR_MAGIC,
  PSRAM_KINDS,
  type ImageClass,
} from "../../../mcp/admin/image.js";

const MAGIC = 0xe9;
const APP_MAGIC = 0xabcd5432;
const HEADER_BYTES = 24;
const SEGMENT_HEADER_BYTES = 8;
const MAX_SEGMENTS = 16;
const HAS_HASH_AT = 23;
const CHECKSUM_SEED = 0xef;
const HASH_BYTES = 32;
const FLASH_DATA_ADDRESS = 0x3c000020;

export function sha256(bytes: Uint8Array): Buffer {
  return createHash("sha256").update(bytes).digest();
}

/** The image's hash, and its length up to the end of that. Throws unless it is whole. */
export function verifyImage(bytes: Buffer): { hash: string; length: number } {
  const damaged = (why: string): Error => new Error(`the image is damaged: ${why}`);
  if (bytes.length < HEADER_BYTES || bytes[0] !== MAGIC || bytes[1] > MAX_SEGMENTS)
    throw damaged("it has no valid header");
  let [at, checksum] = [HEADER_BYTES, CHECKSUM_SEED];
  for (let segment = 0; segment < bytes[1]; segment++) {
    const from = at + SEGMENT_HEADER_BYTES;
    at = from + (from <= bytes.length ? bytes.readUInt32LE(at + 4) : 0);
    if (at > bytes.length) throw damaged("it ends too soon");
    for (let index = from; index < at; index++) checksum ^= bytes[index];
  }
  // The checksum is the last byte of a row of sixteen.
  const hashAt = (at | 15) + 1;
  if (hashAt + HASH_BYTES > bytes.length) throw damaged("it ends too soon");
  const hash = sha256(bytes.subarray(0, hashAt));
  if (bytes[hashAt - 1] !== checksum) throw damaged("its checksum does not match");
  if (bytes[HAS_HASH_AT] !== 1 || !hash.equals(bytes.subarray(hashAt, hashAt + HASH_BYTES)))
    throw damaged("its hash does not match");
  return { hash: hash.toString("hex"), length: hashAt + HASH_BYTES };
}

/** A valid image of that class with no code in it, for the virtual board. */
export function imageOf(image: ImageClass, filling: Uint8Array = new Uint8Array(0)): Buffer {
  const dataEnd = HEAD_BYTES + Math.ceil(filling.length / 4) * 4;
  const bytes = Buffer.alloc((dataEnd | 15) + 1);
  bytes.set([MAGIC, 1, 2, (Math.log2(image.flash_mb) << 4) | 0xf]);
  bytes.writeUInt16LE(ESP32_S3, AT.chip);
  bytes[HAS_HASH_AT] = 1;
  bytes.writeUInt32LE(FLASH_DATA_ADDRESS, HEADER_BYTES);
  bytes.writeUInt32LE(dataEnd - AT.app, HEADER_BYTES + 4);
  bytes.writeUInt32LE(APP_MAGIC, AT.app);
  bytes.write(image.version, AT.version, 31);
  bytes.write(OUR_MAGIC, AT.ours);
  const flags = [image.audio, image.power_button, image.checks_signatures].map(Number);
  bytes.set([PSRAM_KINDS.indexOf(image.psram), image.slots, ...flags], AT.psram);
  bytes.set(filling, HEAD_BYTES);
  bytes[bytes.length - 1] = bytes.subarray(AT.app).reduce((sum, byte) => sum ^ byte, CHECKSUM_SEED);
  return Buffer.concat([bytes, sha256(bytes)]);
}
