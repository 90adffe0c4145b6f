/**
 * `npm run check:device [BOARD...]`: checks the chip's build as far as is possible with no board.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findEsp32Tools } from "../../hosts/cli/esp32-tools.js";
import { shippedProfiles } from "../../hosts/node/load-profile.js";
import { canLink, Image } from "./device-check/image.js";
import { checkC, checkNativeNames, checkSdkconfig } from "./device-check/native-code.js";
import { Project } from "./device-check/project.js";

/**
 * The first is linked as a signed image file: by default one with no PSRAM and every kind of part.
 * The second has PSRAM and a power button.
 */
const LINKED_BOARDS = process.argv.length > 2 ? process.argv.slice(2) : ["custom", "yunliao-s3"];

if (!process.env.MODDABLE && !process.env.IDF_PATH) {
  console.log("Skipped all of check:device: MODDABLE and IDF_PATH are not set.");
  process.exit(0);
}

const out = mkdtempSync(join(tmpdir(), "readback-device-"));
try {
  const tools = findEsp32Tools();
  tools.warnings.forEach((warning) => console.warn(warning));
  const checked = (what) => console.log(`checked      ${what}`);
  const [firstBoard, ...otherBoards] = shippedProfiles("esp32s3").keys();

  const release = new Project(tools, out, firstBoard);
  release.linkArchive();
  checked(`${firstBoard}: manifests, types, modules and preloading, up to the XS archive`);
  checked(checkNativeNames(release));
  checked(checkSdkconfig(tools));
  for (const board of otherBoards) {
    new Project(tools, out, board).linkArchive(release);
    checked(`${board}: the XS archive, with the compiled modules of ${firstBoard}`);
  }

  const notChecked = (what) => console.log(`not checked  ${what}`);
  if (!canLink())
    notChecked(
      "all C, and linking: there is no xtensa-esp32s3-elf-gcc and idf.py; source ESP-IDF's export.sh",
    );
  for (const board of canLink() ? LINKED_BOARDS : []) {
    const image = new Image(board, board === LINKED_BOARDS[0]);
    checked(`${board}: linked, with no undefined symbol`);
    for (const check of [
      "checkSettings",
      "checkSize",
      "checkDescription",
      "checkInterrupts",
      "checkRam",
    ])
      checked(`${board}: ${image[check]()}`);
    if (!image.hasRadio)
      notChecked(`${board}: the Wi-Fi libraries, which are stubs here, so this image cannot run`);
    if (board !== LINKED_BOARDS[0]) continue;
    checked(checkC(release, "release", release, image));
    checked(checkC(new Project(tools, out, firstBoard, "-dn"), "debug", release, image));
  }
  notChecked("anything running on a chip");
} catch (error) {
  console.error(`FAILED       ${error.message}`);
  process.exitCode = 1;
} finally {
  rmSync(out, { recursive: true });
}
