import { createRequire } from "node:module";
import { join } from "node:path";
import type { AudioCoreClass } from "../../drivers/audio/core.js";
import type { LimitTableClass } from "../../drivers/io/limit-table.js";
import type { DecoderClass } from "../../drivers/audio/stream/decoder.js";
import type { Records } from "../../drivers/journal/records.js";
import type { Scanner } from "../../mcp/scanner/scanner.js";
import { packageRoot } from "./package-root.js";

export const ADDON_PATH = join(packageRoot, "build", "Release", "readback.node");

/** The firmware's C, as built from binding.gyp. */
export interface Addon {
  readonly AudioCore: AudioCoreClass;
  readonly Decoder: DecoderClass;
  readonly LimitTable: LimitTableClass;
  readonly records: Records;
  readonly scanner: Omit<Scanner, "borrow" | "giveBack" | "utf8BytesOf">;
}

export function loadAddon(): Addon {
  try {
    return createRequire(import.meta.url)(ADDON_PATH) as Addon;
  } catch (cause) {
    const remedy = `run "npm run build" in ${packageRoot}, which needs a C compiler, make and Python`;
    throw new Error(`the audio core is not built for this machine: ${remedy}`, { cause });
  }
}
