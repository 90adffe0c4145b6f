import { join } from "node:path";
import { packageRoot } from "./package-root.js";

/** The words that start `readback`. In full, because a desktop app has no terminal's PATH. */
export const READBACK_COMMAND: readonly string[] = [
  process.execPath,
  join(packageRoot, "dist/hosts/node/cli/readback.js"),
];
