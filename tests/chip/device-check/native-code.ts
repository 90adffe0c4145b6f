import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { packageRoot } from "../../../hosts/node/package-root.js";
import { run } from "./project.js";

const isOurs = (path) => path.startsWith(`${packageRoot}/`);
export const settingsIn = (text) =>
  [...text.matchAll(/^CONFIG_(\w+)=(.*)$/gm)].map(([, name, value]) => ({ name, value }));

/** The linker would find these, and the SDK's build declares them without a look at the C. */
export function checkNativeNames(project) {
  const names = [
    ...project.read("mc.xs.h").matchAll(/^extern void (\w+)\((?:xsMachine|void)/gm),
  ].map(([, name]) => name);
  const code = project.cSources().map((path) => readFileSync(path, "utf8"));
  const defined = new Set(
    [...code.join("\n").matchAll(/^void\s+(\w+)\s*\([^)]*\)\s*\{/gm)].map(([, name]) => name),
  );
  const missing = names.filter((name) => !defined.has(name));
  if (!names.includes("xs_readback_now_ms"))
    throw new Error("mc.xs.h does not list the natives as expected");
  if (missing.length > 0)
    throw new Error(`no C file of the build defines these natives: ${missing.join(", ")}`);
  return `${names.length} native names, each defined by a C file of the build`;
}

/** Kconfig passes over a name that it does not know. */
export function checkSdkconfig({ idf }) {
  const components = join(idf, "components");
  const known = readdirSync(components, { recursive: true })
    .filter((path) => basename(path).startsWith("Kconfig") && !path.includes("test"))
    .map((path) => readFileSync(join(components, path), "utf8"))
    .join("\n");
  const ours = ["defaults", "psram"].flatMap((kind) =>
    settingsIn(readFileSync(join(packageRoot, `hosts/esp32s3/image/sdkconfig.${kind}`), "utf8")),
  );
  const unknown = ours.filter(({ name }) => !new RegExp(`config ${name}$`, "m").test(known));
  if (unknown.length > 0)
    throw new Error(`ESP-IDF has no setting ${unknown.map(({ name }) => name).join(", ")}`);
  return `${ours.length} names of settings, against ESP-IDF's Kconfig files`;
}

/**
 * With the makefile's own defines and include path. `linked` is the project that has generated
 * mc.xs.h, and `image` one whose sdkconfig.h is the real one.
 */
export function checkC(project, kind, linked, image) {
  const generated = join(project.folder, "generated");
  mkdirSync(generated, { recursive: true });
  writeFileSync(join(generated, "sdkconfig.h"), image.sdkconfigHeader());
  // Warnings are errors in our code, and ignored in the headers of others.
  const includes = [
    generated,
    ...project.variable("C_INCLUDES").map((flag) => flag.slice(2)),
    linked.folder,
  ].flatMap((folder) => [isOurs(folder) ? "-I" : "-isystem", folder]);
  const defines = [...project.variable("C_DEFINES"), "-DESP_PLATFORM"];
  const strict = ["-fsyntax-only", "-Os", "-std=gnu17", "-Wall", "-Wextra", "-Werror"];
  const sources = project.cSources().filter(isOurs);
  run("xtensa-esp32s3-elf-gcc", [...strict, ...defines, ...includes, ...sources]);
  return `${sources.length} C files of ours with no warning, for a ${kind} build`;
}
