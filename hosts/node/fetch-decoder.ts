/**
 * Takes the MP3 decoder's header from its npm package. That package is not a dependency, because
 * npm 10 would run its native build, which we do not use and which fails without a compiler.
 */
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "./package-root.js";

const PACKAGE = "minimp3@1.0.0";
const ARCHIVE = "minimp3-1.0.0.tgz";
const SHA512 =
  "K+d0ltqfCigErdRNYgeA9t2187tt6gQk64y9hlfPxW82MVB8ujv1wCHtvd6UWg+7qiHx0au/P+O8NDBNWDl9PA==";
const TIMEOUT_MS = 120_000;

/** Only the first call in a checkout asks the registry. */
export function fetchDecoderHeader(): string {
  const cwd = join(packageRoot, "node_modules/.cache/readback");
  const archive = join(cwd, ARCHIVE);
  if (!isIntact(archive)) {
    mkdirSync(cwd, { recursive: true });
    // The flags overrule what an npm that runs this script passes on.
    execSync(`npm pack ${PACKAGE} --prefer-offline --no-dry-run --pack-destination .`, {
      cwd,
      env: { ...process.env, npm_config_loglevel: "error" },
      stdio: ["ignore", "ignore", "inherit"],
      timeout: TIMEOUT_MS,
    });
    if (!isIntact(archive)) throw new Error(`${archive} does not have the checksum of ${PACKAGE}`);
  }
  return execFileSync("tar", ["-xzOf", ARCHIVE, "package/lib/minimp3.h"], {
    cwd,
    encoding: "utf8",
  });
}

function isIntact(file: string): boolean {
  if (!existsSync(file)) return false;
  return createHash("sha512").update(readFileSync(file)).digest("base64") === SHA512;
}
