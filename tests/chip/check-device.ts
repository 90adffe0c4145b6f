/** `npm run check:device`: checks the chip's build as far as is possible with no Xtensa linker and no board. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findEsp32Tools } from "../../hosts/node/esp32-tools.js";
import { shippedProfiles } from "../../hosts/node/load-profile.js";
import { checkC, checkNativeNames, checkSdkconfig } from "./device-check/native-code.js";
import { Project } from "./device-check/project.js";

const NOT_CHECKED = [
  "linking, and so the image's size and whether it fits the flash and the RAM",
  "the SDK's own C, ESP-IDF's, and how Kconfig resolves our settings",
  "anything running on a chip",
];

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
  checked(checkC(release, tools, "release"));
  checked(checkC(new Project(tools, out, firstBoard, "-dn"), tools, "debug", release));
  for (const board of otherBoards) {
    new Project(tools, out, board).linkArchive(release);
    checked(`${board}: the XS archive, with the compiled modules of ${firstBoard}`);
  }
  for (const what of NOT_CHECKED) console.log(`not checked  ${what}`);
} catch (error) {
  console.error(`FAILED       ${error.message}`);
  process.exitCode = 1;
} finally {
  rmSync(out, { recursive: true });
}
