import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { resolveProfile } from "../../drivers/profile.js";
import { signImage } from "../node/image/signature.js";
import { PLATFORM } from "./esp32-tools.js";
import { EXIT, Failure } from "./failure.js";
import { prepareBuild, runTarget, type BuildFlags } from "./mcconfig.js";
import { joinImage, readImageFile } from "./image-file.js";
import { loadKey } from "./signing-key.js";
import { print } from "./terminal.js";

export interface ImageFlags extends Omit<BuildFlags, "board"> {
  readonly board?: string;
  readonly psram: string;
  readonly flashMb: string;
  readonly key?: string;
  readonly unsigned?: boolean;
  readonly output?: string;
}

/** One file for every board of a memory class. */
export async function buildImage(settings: string[], flags: ImageFlags): Promise<void> {
  if (settings.some((setting) => /^(ssid|password|token)=/.test(setting)))
    throw new Failure(
      "An image file is passed around, so it holds no Wi-Fi credentials and no token. Use readback provision.",
      EXIT.usage,
    );
  const { psram, flashMb: flash_mb } = flags;
  const board = flags.board ?? resolveProfile({ name: "readback", psram, flash_mb }, "the flags");
  const build = prepareBuild(
    settings,
    { ...flags, board },
    { isGeneral: true, isSigned: !flags.unsigned },
  );
  const key = flags.unsigned ? undefined : loadKey(flags.key);
  await runTarget("build", build);

  // The SDK names the folder after the manifest's folder.
  const name = `${basename(dirname(build.manifest))}-${build.variables.READBACK_BOARD}`;
  const folder = join(build.out, "bin", PLATFORM, "release", name);
  const [bootloader, table, app] = ["bootloader", "partition-table", "xs_esp32"].map((file) =>
    readFileSync(join(folder, `${file}.bin`)),
  );
  const output = resolve(flags.output ?? join(build.out, `${build.variables.READBACK_BOARD}.bin`));
  writeFileSync(output, joinImage(bootloader, table, key ? signImage(app, key) : app));
  const image = readImageFile(output);
  const slots =
    image.slots > 1
      ? `${image.flash_mb} MB of flash or more`
      : "4 MB of flash, and no updates over the network";
  const signed = image.signer ? `signed with the key ${image.signer.slice(0, 12)}` : "not signed";
  print(
    `The image ${image.hash.slice(0, 12)} is for boards with PSRAM "${image.psram}" and ${slots}. It is ${signed}.\n${output}`,
  );
}
