/** Links an image as `readback flash --build-only` or `readback build` does, and checks it. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { writeImageFiles } from "../../../hosts/cli/esp32-image.js";
import { PLATFORM } from "../../../hosts/cli/esp32-tools.js";
import { readImageFile } from "../../../hosts/cli/image-file.js";
import { loadProfile } from "../../../hosts/node/load-profile.js";
import { packageRoot } from "../../../hosts/node/package-root.js";
import { findProgram } from "../../support/find-program.js";
import { Elf } from "./elf.js";
import { internalFunctionsOf, waysIntoFlash } from "./interrupts.js";
import { settingsIn } from "./native-code.js";
import { run } from "./project.js";
import { checkRam } from "./ram-budget.js";

/** It is kept, so that only what has changed is built again. */
const OUT = join(packageRoot, "build/device");
/** Of a slot, which leaves room for later firmware to arrive over the air. */
const MAX_IMAGE_SHARE = 2 / 3;
/**
 * These run while flash is being written, or after a crash. Each must be among the functions that
 * are followed.
 */
const INTERRUPTS = { audio: ["on_sent", "on_received"], always: ["on_alarm", "on_exception"] };

export function canLink() {
  return Boolean(findProgram("xtensa-esp32s3-elf-gcc") && findProgram("idf.py"));
}

export class Image {
  #folder;
  #elf;

  /** Throws with the linker's words if a symbol is undefined. */
  constructor(board, isSignedFile) {
    const readback = (...args) =>
      run(join(packageRoot, "node_modules/.bin/tsx"), [
        join(packageRoot, "hosts/cli/readback.ts"),
        ...args,
      ]);
    const key = join(OUT, "throwaway-key.pem");
    if (isSignedFile && !existsSync(key)) readback("keygen", key);
    const command = isSignedFile ? ["build", "--key", key] : ["flash", "--build-only"];
    readback(...command, "--board", board, "--out", OUT);
    this.profile = loadProfile(board);
    this.isSignedFile = isSignedFile;
    const options = isSignedFile ? { isGeneral: true, isSigned: true } : {};
    this.name = writeImageFiles(this.profile, OUT, options).READBACK_BOARD;
    this.#folder = join(OUT, "tmp", PLATFORM, "release", `${basename(packageRoot)}-${this.name}`);
    this.#elf = new Elf(this.#path("build/xs_esp32.elf"));
  }

  /** False if Espressif's closed libraries were replaced by stubs. Such an image cannot run. */
  get hasRadio() {
    return this.#elf.has("ieee80211_output");
  }

  sdkconfigHeader() {
    return this.#read("build/config/sdkconfig.h");
  }

  /** Kconfig passes over a setting whose conditions do not hold. */
  checkSettings() {
    const resolved = new Map(
      settingsIn(this.#read("sdkconfig")).map(({ name, value }) => [name, value]),
    );
    const ours = settingsIn(
      readFileSync(join(OUT, "boards", this.name, "sdkconfig.defaults"), "utf8"),
    );
    const lost = ours.filter(({ name, value }) => (resolved.get(name) ?? "n") !== value);
    if (lost.length > 0)
      throw new Error(`Kconfig overruled ${lost.map(({ name }) => name).join(", ")}`);
    if (!this.#elf.has("rb_launch")) throw new Error("the SDK's start-up does not call rb_launch");
    return `${ours.length} settings as Kconfig resolved them, and our own start-up`;
  }

  checkSize() {
    const bytes = statSync(this.#path("build/xs_esp32.bin")).size;
    const slotBytes = Number(/^\w+, +app,.*, +(\w+)$/m.exec(this.#read("partitions.csv"))[1]);
    const limit = Math.floor(slotBytes * MAX_IMAGE_SHARE);
    if (bytes > limit) throw new Error(`the image has ${bytes} bytes, and its budget is ${limit}`);
    return `an image of ${bytes} bytes, of a budget of ${limit} and a slot of ${slotBytes}`;
  }

  /** What an update is judged by, read from the linked file as a device reads it. */
  checkDescription() {
    const { isSignedFile, profile } = this;
    const image = readImageFile(
      isSignedFile ? join(OUT, `${this.name}.bin`) : this.#path("build/xs_esp32.bin"),
    );
    const wanted = {
      psram: profile.psram,
      slots: profile.flash_mb >= 8 ? 2 : 1,
      audio: isSignedFile || Boolean(profile.audio),
      power_button: (isSignedFile && profile.psram !== "none") || Boolean(profile.power_button),
      checks_signatures: isSignedFile,
    };
    for (const [key, value] of Object.entries(wanted))
      if (image[key] !== value)
        throw new Error(`the image says ${key}: ${image[key]}, not ${value}`);
    if (this.#elf.has("esp_secure_boot_verify_sbv2_signature_block") !== isSignedFile)
      throw new Error("ESP-IDF's signature check is not linked into exactly the signed images");
    return `its hash and memory class${isSignedFile ? ", and its signature" : ""}`;
  }

  checkInterrupts() {
    const makefile = readFileSync(join(this.#folder, "makefile"), "utf8");
    const objects = [...makefile.matchAll(/^\$\(TMP_DIR\)\/(\S+\.c\.o): (\S+)/gm)].flatMap(
      ([, object, source]) => (source.startsWith(`${packageRoot}/`) ? object : []),
    );
    const roots = internalFunctionsOf(this.#elf, this.#read("build/xs_esp32.map"), objects);
    const wanted = [...INTERRUPTS.always, ...(this.profile.audio ? INTERRUPTS.audio : [])];
    const outside = wanted.filter((name) => !roots.some((root) => root.name === name));
    if (outside.length > 0) throw new Error(`not in internal RAM: ${outside.join(", ")}`);
    const { faults, count } = waysIntoFlash(this.#elf, roots);
    if (faults.length > 0) throw new Error(`an interrupt can reach flash:\n${faults.join("\n")}`);
    return `${count} functions of our interrupts, none of which reaches flash`;
  }

  checkRam() {
    return checkRam(
      this.#elf,
      this.profile,
      this.hasRadio,
      readFileSync(join(this.#folder, "mc.xs.c"), "utf8"),
    );
  }

  #path(file) {
    return join(this.#folder, "xsProj-esp32s3", file);
  }

  #read(file) {
    return readFileSync(this.#path(file), "utf8");
  }
}
