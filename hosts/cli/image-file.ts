/**
 * The file that `readback build` makes: the flash from address 0 to the end of the app, so other
 * tools can write it too. An update takes only the app out of it.
 */
import { readFileSync } from "node:fs";
import { classOf, HEAD_BYTES, type ImageClass } from "../../mcp/admin/image.js";
import { verifyImage } from "../node/image/app-image.js";
import { signerOf } from "../node/image/signature.js";
import { EXIT, Failure } from "./failure.js";

const TABLE_AT = 0x8000;
const TABLE_BYTES = 0xc00;
const ROW_BYTES = 32;
const ROW_MAGIC = 0x50aa;
const TYPE = { app: 0, data: 1 } as const;
const OTA_DATA = 0;
const SECTOR_BYTES = 4096;

export interface FlashPart {
  readonly address: number;
  readonly data: Buffer;
}

export interface ImageFile extends ImageClass {
  readonly app: Buffer;
  readonly hash: string;
  /** The SHA-256 of the key that has signed it. */
  readonly signer: string | undefined;
  /** What a flash over USB writes, which leaves the settings alone. Undefined for an app alone. */
  readonly parts: readonly FlashPart[] | undefined;
}

export function joinImage(bootloader: Buffer, table: Buffer, app: Buffer): Buffer {
  const { at } = rowsOf(table).find(({ type }) => type === TYPE.app)!;
  const file = Buffer.alloc(at + app.length, 0xff);
  file.set(bootloader);
  file.set(table, TABLE_AT);
  file.set(app, at);
  return file;
}

/** Throws a `Failure` unless it is a whole image of this firmware. */
export function readImageFile(path: string): ImageFile {
  try {
    const file = readFileSync(path);
    const rows =
      typeof classOf(file) === "string"
        ? rowsOf(file.subarray(TABLE_AT, TABLE_AT + TABLE_BYTES))
        : [];
    const appAt = rows.find(({ type }) => type === TYPE.app)?.at;
    const app = file.subarray(appAt);
    const image = classOf(app.subarray(0, HEAD_BYTES));
    if (typeof image === "string") throw new Error(image);
    const { hash, length } = verifyImage(app);
    const signer = signerOf(app, length);
    if (image.checks_signatures && !signer)
      throw new Error("it was built to be signed, and would not start without a signature");
    // An empty record of slots makes the bootloader start the first, which is the one written.
    const records = rows.filter(({ type, subtype }) => type === TYPE.data && subtype === OTA_DATA);
    const parts = [
      { address: 0, data: file.subarray(0, TABLE_AT + SECTOR_BYTES) },
      ...records.map(({ at, size }) => ({ address: at, data: Buffer.alloc(size, 0xff) })),
      { address: appAt!, data: app },
    ];
    return { ...image, app, hash, signer, parts: appAt === undefined ? undefined : parts };
  } catch (thrown) {
    throw new Failure(`${path} cannot be used: ${(thrown as Error).message}.`, EXIT.usage);
  }
}

function rowsOf(table: Buffer): { type: number; subtype: number; at: number; size: number }[] {
  const rows = [];
  for (
    let at = 0;
    at + ROW_BYTES <= table.length && table.readUInt16LE(at) === ROW_MAGIC;
    at += ROW_BYTES
  )
    rows.push({
      type: table[at + 2],
      subtype: table[at + 3],
      at: table.readUInt32LE(at + 4),
      size: table.readUInt32LE(at + 8),
    });
  return rows;
}
