import { createHash, randomBytes } from "node:crypto";
import type { VirtualDeviceOptions } from "../shared/virtual-device.js";
import { loadAddon } from "./addon.js";
import { httpClient } from "./http-client.js";
import { VirtualSlots } from "./image/virtual-slots.js";

type Platform = Pick<
  VirtualDeviceOptions,
  | "AudioCore"
  | "Decoder"
  | "LimitTable"
  | "scanner"
  | "http"
  | "randomBytes"
  | "sha1Base64"
  | "sha256Base64"
  | "Slots"
  | "records"
  | "timeOfDayMs"
>;

/** What the firmware needs of Node, on real time and on the virtual clock alike. */
export function nodePlatform(): Platform {
  const { AudioCore, Decoder, LimitTable, scanner, records } = loadAddon();
  return {
    AudioCore,
    Decoder,
    LimitTable,
    Slots: VirtualSlots,
    scanner: {
      ...scanner,
      utf8BytesOf: (text) => Buffer.byteLength(text),
      borrow: (byteCount) => new Uint8Array(byteCount),
      giveBack() {},
    },
    records: { ...records, cells: (...values) => JSON.stringify(values).slice(1, -1) },
    timeOfDayMs: Date.now,
    sha256Base64: (text) => createHash("sha256").update(text).digest("base64"),
    http: httpClient,
    randomBytes,
    sha1Base64: (text) => createHash("sha1").update(text).digest("base64"),
  };
}
