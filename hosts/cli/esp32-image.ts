/**
 * What a chip's build needs to know of its board beyond JavaScript: the flash, the PSRAM and the
 * pins' safe levels.
 */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Profile } from "../../drivers/profile.js";
import { earlyPinsOf } from "../../mcp/admin/stored-profile.js";
import { packageRoot } from "../node/package-root.js";

const TWO_SLOTS_MB = 8;
/** A larger flash works as one of this size, and the layout needs no more. */
const LARGEST_MB = 16;

export interface ImageOptions {
  /** For any board of the profile's memory class, and so with the code for parts that it lacks. */
  readonly isGeneral?: boolean;
  /** It takes only updates with the same signature as its own. */
  readonly isSigned?: boolean;
}

/**
 * Writes the profile and the files of hosts/esp32s3/image for it, and returns the variables that
 * name them.
 */
export function writeImageFiles(
  profile: Profile,
  out: string,
  options: ImageOptions = {},
): Record<string, string> {
  // Each has a folder of its own, since ESP-IDF keeps settings from the last build.
  const variant = options.isGeneral
    ? `-${profile.psram}-${flashMbOf(profile, options)}mb${options.isSigned ? "" : "-unsigned"}`
    : "";
  const board = profile.name.replace(/[^\w-]+/g, "_") + variant;
  const boards = join(out, "boards");
  const image = join(boards, board);
  mkdirSync(image, { recursive: true });
  // The build reads only strict JSON, so it gets a copy with no comments and with the defaults
  // filled in.
  writeIfChanged(join(boards, `${board}.json`), JSON.stringify(profile, undefined, 2));
  for (const [name, text] of Object.entries(imageFiles(profile, options)))
    writeIfChanged(join(image, name), text);
  return { READBACK_BOARD_FOLDER: boards, READBACK_BOARD: board, READBACK_IMAGE: image };
}

function flashMbOf({ flash_mb }: Profile, { isGeneral }: ImageOptions): number {
  return Math.min(flash_mb, isGeneral ? TWO_SLOTS_MB : LARGEST_MB);
}

function imageFiles(profile: Profile, options: ImageOptions): Record<string, string> {
  return {
    "sdkconfig.defaults": sdkconfig(profile, options),
    "sdkconfig.inst": shipped("sdkconfig.inst"),
    "partitions.csv": shipped(
      profile.flash_mb >= TWO_SLOTS_MB ? "partitions-two-slots.csv" : "partitions.csv",
    ),
    "readback_image.h": header(profile, options),
  };
}

function sdkconfig(profile: Profile, options: ImageOptions): string {
  const { psram } = profile;
  const lines = [
    shipped("sdkconfig.defaults"),
    "CONFIG_ESPTOOLPY_FLASHSIZE_4MB=n",
    `CONFIG_ESPTOOLPY_FLASHSIZE_${flashMbOf(profile, options)}MB=y`,
    options.isSigned ? shipped("sdkconfig.signed") : "",
    ...(psram === "none"
      ? []
      : [shipped("sdkconfig.psram"), `CONFIG_SPIRAM_MODE_${psram === "octal" ? "OCT" : "QUAD"}=y`]),
  ];
  // The last value of each name, since mcconfig does not reliably replace one of ours with another.
  const settings = new Map(
    [...lines.join("\n").matchAll(/^(CONFIG_\w+)=.*$/gm)].map(([line, name]) => [name, line]),
  );
  return `${[...settings.values()].join("\n")}\n`;
}

function header(profile: Profile, { isGeneral }: ImageOptions): string {
  const mask = (pins: readonly number[]): string =>
    `0x${pins.reduce((bits, pin) => bits | (1n << BigInt(pin)), 0n).toString(16)}ULL`;
  const { low, high, floating } = earlyPinsOf(profile);
  const values: Record<string, string | number> = {
    RB_SAFE_LOW_PINS: mask(low),
    RB_SAFE_HIGH_PINS: mask(high),
    RB_FLOATING_PINS: mask(floating),
    RB_HAS_AUDIO: Number(Boolean(isGeneral ?? profile.audio)),
    // Deep sleep takes 6 KB of internal RAM, which a board with no PSRAM cannot spare unused.
    RB_HAS_POWER_BUTTON: Number(
      Boolean(profile.power_button ?? (isGeneral && profile.psram !== "none")),
    ),
    RB_SLOTS: profile.flash_mb >= TWO_SLOTS_MB ? 2 : 1,
  };
  return shipped("readback_image.h").replace(
    /^#define (\w+) .*$/gm,
    (_, name: string) => `#define ${name} ${values[name]}`,
  );
}

function shipped(name: string): string {
  return readFileSync(join(packageRoot, "hosts/esp32s3/image", name), "utf8");
}

/** A newer file would make the SDK build again. */
function writeIfChanged(path: string, text: string): void {
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}
