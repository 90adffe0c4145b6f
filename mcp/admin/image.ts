/** What the first bytes of an ESP32 firmware image say, and the slots that hold such images. */
import type { Profile } from "../../drivers/profile.js";

/** The image's header, its first segment's, ESP-IDF's description of the app, and ours. */
export const HEAD_BYTES = 304;
export const ESP32_S3 = 9;
export const PSRAM_KINDS = ["none", "quad", "octal"] as const;
export const OUR_MAGIC = "READBACK";
/** Ours is `rb_image_description` in hosts/esp32s3/native/chip_update.c. */
export const AT = {
  flashSize: 3,
  chip: 12,
  app: 32,
  version: 48,
  ours: 288,
  psram: 296,
  slots: 297,
  audio: 298,
  powerButton: 299,
  checksSignatures: 300,
} as const;
const IMAGE_MAGIC = 0xe9;
const APP_MAGIC = "\x32\x54\xcd\xab";

/** What decides which boards an image can run on. */
export interface ImageClass {
  readonly version: string;
  readonly psram: (typeof PSRAM_KINDS)[number];
  /** The least flash that it starts on. */
  readonly flash_mb: number;
  readonly slots: number;
  readonly audio: boolean;
  readonly power_button: boolean;
  readonly checks_signatures: boolean;
}

/** ESP-IDF's OTA calls. Each throws an Error that names the cause. */
export interface ImageSlots {
  /** The first `HEAD_BYTES` of the image that runs. */
  head(): Uint8Array;
  /** Its SHA-256, in hexadecimal. The first call reads all of it. */
  hash(): string;
  /** The SHA-256 of the public key that a new image must be signed with, if it must. */
  key(): string | undefined;
  /** Whether the bootloader will go back to the other image at the next start. */
  isOnTrial(): boolean;
  /** 0 if the flash has only one slot. */
  spareBytes(): number;
  /** Drops an image that was being written. It erases nothing of the slot yet. */
  begin(): void;
  /** Erases the blocks that these bytes reach, and writes them after those before. */
  write(bytes: Uint8Array): void;
  abort(): void;
  /** Checks the image's hash and signature in the flash. Returns the hash. */
  finish(): string;
  /** Gives that image one start. */
  activate(): void;
  keep(): void;
}

/** Or why these bytes begin no image of this firmware. */
export function classOf(head: Uint8Array): ImageClass | string {
  const textAt = (at: number, length: number): string =>
    String.fromCharCode(...head.subarray(at, at + length));
  if (head.length < HEAD_BYTES || head[0] !== IMAGE_MAGIC) return "it is no ESP32 firmware image";
  const chip = head[AT.chip] | (head[AT.chip + 1] << 8);
  if (chip !== ESP32_S3) return `it is for another chip than the ESP32-S3 (chip id ${chip})`;
  const psram = PSRAM_KINDS[head[AT.psram]];
  if (textAt(AT.app, 4) !== APP_MAGIC || textAt(AT.ours, 8) !== OUR_MAGIC || !psram)
    return "it is not Readback, or too old to be sent over the network; make one with readback build";
  return {
    version: textAt(AT.version, 32)
      .split("\0")[0]
      .replace(/[^ -~]/g, "?"),
    psram,
    flash_mb: 2 ** (head[AT.flashSize] >> 4),
    slots: head[AT.slots],
    audio: head[AT.audio] === 1,
    power_button: head[AT.powerButton] === 1,
    checks_signatures: head[AT.checksSignatures] === 1,
  };
}

/** Why an image lacks the code for a part of this profile, if it does. */
export function missingPart(image: ImageClass, profile: Profile): string | undefined {
  const missing = (["audio", "power_button"] as const).find((key) => profile[key] && !image[key]);
  return (
    missing &&
    `the image was built without ${missing}, which the profile has; readback build --board makes one for a profile`
  );
}

/** Why a chip that runs this image cannot take that profile, if it cannot. */
export function profileMisfit(image: ImageClass, profile: Profile): string | undefined {
  if (profile.psram === image.psram) return missingPart(image, profile);
  return `psram is "${profile.psram}" in the profile and "${image.psram}" in the image that runs. It decides which pins are free, so the two must agree`;
}

/** Why an image cannot replace the one that runs, if it cannot. */
export function imageMisfit(
  image: ImageClass,
  running: ImageClass,
  profile: Profile,
): string | undefined {
  const flashMb = Math.max(running.flash_mb, profile.flash_mb);
  if (image.psram !== running.psram)
    return `it is of another memory class: its PSRAM is "${image.psram}", and this board's is "${running.psram}"`;
  if (image.slots !== running.slots)
    return "it is of another memory class: it was built for 4 MB of flash, which has no second slot";
  if (image.flash_mb > flashMb)
    return `it is of another memory class: it needs ${image.flash_mb} MB of flash, and this board has ${flashMb}`;
  if (running.checks_signatures && !image.checks_signatures)
    return "it is not signed, and this device takes only images with its owner's signature";
  return missingPart(image, profile);
}
