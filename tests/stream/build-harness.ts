import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../hosts/node/package-root.js";
import { execFileSync } from "../support/blocking.js";

const native = join(packageRoot, "drivers/audio/stream/native");
export const STREAM_SOURCES = readdirSync(native)
  .filter((file) => file.endsWith(".c") && !file.startsWith("napi"))
  .map((file) => join(native, file));

/**
 * Compiles tests/stream/NAME.c with the stream's C into build/stream, and returns the program's
 * path.
 */
export function buildHarness(name, compiler, flags, sources = STREAM_SOURCES) {
  const program = join(packageRoot, "build/stream", name);
  mkdirSync(join(program, ".."), { recursive: true });
  const harness = join(packageRoot, `tests/stream/${name}.c`);
  execFileSync(compiler, [
    "-Wall",
    "-Wextra",
    "-Werror",
    "-I",
    native,
    harness,
    ...sources,
    ...flags,
    "-lm",
    "-o",
    program,
  ]);
  return program;
}
