import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { packageRoot } from "../../hosts/node/package-root.js";
import { execFileSync } from "../support/blocking.js";

const OBJECTS = join(packageRoot, "build/Release/obj.target/readback");

/**
 * Builds the worker and the firmware into one file, with a lie planted if one is given. No source
 * file is changed.
 */
export async function bundleWorker(lie) {
  const folder = join(packageRoot, "build/torture", lie?.name.replaceAll(/\W+/g, "-") ?? "honest");
  mkdirSync(folder, { recursive: true });
  const [path, text] = lie ? planted(lie, folder) : [];
  let isPlanted = !lie;
  const plant = (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, (file) => {
      if (file.path !== path) return undefined;
      isPlanted = true;
      return { contents: text, loader: "ts" };
    });
  const outfile = join(folder, "worker.js");
  await build({
    entryPoints: [join(packageRoot, "tests/torture/worker.ts")],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    plugins: [{ name: "plant", setup: plant }],
  });
  if (!isPlanted)
    throw new Error(`the lie "${lie.name}" is in ${lie.file}, which the firmware does not use`);
  return outfile;
}

/**
 * The TypeScript file to replace, and its new text. A lie in C goes into a copy of the addon, which
 * is loaded instead.
 */
function planted(lie, folder) {
  if (lie.file.endsWith(".ts")) return patched(lie);
  const [path, text] = patched(lie);
  const [source, addon] = [basename(path), "readback.node"].map((name) => join(folder, name));
  writeFileSync(source, text);
  const others = readdirSync(OBJECTS, { recursive: true })
    .filter((file) => file.endsWith(".o") && file !== lie.file.replace(/c$/, "o"))
    .map((file) => join(OBJECTS, file));
  execFileSync("cc", [
    "-shared",
    "-fPIC",
    "-O1",
    `-I${dirname(path)}`,
    source,
    ...others,
    "-lm",
    "-o",
    addon,
  ]);
  return patched({
    ...lie,
    file: "hosts/node/addon.ts",
    from: "(ADDON_PATH)",
    to: `(${JSON.stringify(addon)})`,
  });
}

/** Line breaks do not count, so that a lie outlives a reformatting. */
export function patched({ name, file, from, to }) {
  const path = join(packageRoot, file);
  const pattern = from.replaceAll(/[$()*+.?[\\\]^{|}]/g, "\\$&").replaceAll(/\s+/g, "\\s+");
  const parts = readFileSync(path, "utf8").split(new RegExp(pattern));
  if (parts.length !== 2)
    throw new Error(`the lie "${name}" needs ${file} to have this once: ${from}`);
  return [path, parts.join(to)];
}
