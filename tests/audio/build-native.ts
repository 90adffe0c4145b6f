import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../hosts/node/package-root.js";
import { execFileSync } from "../support/blocking.js";

const CORE = join(packageRoot, "drivers/audio/native");
const OUTPUT = join(packageRoot, "build/audio");

/** Compiles native/NAME.c with the audio core, and returns the program's path. */
export function buildWithCore(name, flags) {
  const core = ["core", "detector", "gain", "recorder", "segments", "source"].map((part) =>
    join(CORE, `audio_${part}.c`),
  );
  const harness = join(packageRoot, `tests/audio/native/${name}.c`);
  const program = join(OUTPUT, name);
  mkdirSync(OUTPUT, { recursive: true });
  execFileSync("cc", [
    "-Wall",
    "-Wextra",
    "-Werror",
    "-g",
    `-I${CORE}`,
    ...flags,
    harness,
    ...core,
    "-o",
    program,
  ]);
  return program;
}
