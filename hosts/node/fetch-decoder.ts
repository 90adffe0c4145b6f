/**
 * Takes the decoders' sources from npm packages. Those are not dependencies, because npm 10 would
 * run their native builds, which we do not use and which fail without a compiler.
 */
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "./package-root.js";

export interface Source {
  readonly spec: string;
  readonly sha512: string;
  /** Of the package. */
  readonly folder: string;
}

const TIMEOUT_MS = 120_000;

/** Unpacks the folder, and returns its path. Only the first call in a checkout asks the registry. */
export function fetchSource({ spec, sha512, folder }: Source): string {
  const name = spec.replace(/^@/, "").replace(/[@/]/g, "-");
  const cwd = join(packageRoot, "node_modules/.cache/readback", name);
  const archive = `${name}.tgz`;
  if (!isIntact(join(cwd, archive), sha512)) {
    mkdirSync(cwd, { recursive: true });
    // The flags overrule what an npm that runs this script passes on.
    execSync(`npm pack ${spec} --prefer-offline --no-dry-run --pack-destination .`, {
      cwd,
      env: { ...process.env, npm_config_loglevel: "error" },
      stdio: ["ignore", "ignore", "inherit"],
      timeout: TIMEOUT_MS,
    });
    if (!isIntact(join(cwd, archive), sha512))
      throw new Error(`${join(cwd, archive)} does not have the checksum of ${spec}`);
  }
  execFileSync("tar", ["-xzf", archive, `package/${folder}`], { cwd });
  return join(cwd, "package", folder);
}

function isIntact(file: string, sha512: string): boolean {
  if (!existsSync(file)) return false;
  return createHash("sha512").update(readFileSync(file)).digest("base64") === sha512;
}
