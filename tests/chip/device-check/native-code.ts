import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../../hosts/node/package-root.js";
import { run } from "./project.js";

const NEWLIB = "/usr/include/newlib";
/** What Kconfig would add to the chip's capabilities and our own settings, as far as the headers need it. */
const KCONFIG_DEFAULTS = `
CONFIG_IDF_TARGET_ESP32S3=y
CONFIG_IDF_TARGET_ARCH_XTENSA=y
CONFIG_FREERTOS_NUMBER_OF_CORES=2
CONFIG_FREERTOS_MAX_TASK_NAME_LEN=16
CONFIG_FREERTOS_TASK_NOTIFICATION_ARRAY_ENTRIES=1
CONFIG_BOOTLOADER_LOG_LEVEL=0
CONFIG_LOG_VERSION=1
`;

const isOurs = (path) => path.startsWith(`${packageRoot}/`);
const settingsIn = (text) => [...text.matchAll(/^CONFIG_(\w+)=(.*)$/gm)].map(([, name, value]) => ({ name, value }));

/** The linker would find these, and the SDK's build declares them without a look at the C. */
export function checkNativeNames(project) {
  const names = [...project.read("mc.xs.h").matchAll(/^extern void (\w+)\((?:xsMachine|void)/gm)].map(
    ([, name]) => name,
  );
  const code = project.cSources().map((path) => readFileSync(path, "utf8"));
  const defined = new Set([...code.join("\n").matchAll(/^void\s+(\w+)\s*\([^)]*\)\s*\{/gm)].map(([, name]) => name));
  const missing = names.filter((name) => !defined.has(name));
  if (!names.includes("xs_readback_now_ms")) throw new Error("mc.xs.h does not list the natives as expected");
  if (missing.length > 0) throw new Error(`no C file of the build defines these natives: ${missing.join(", ")}`);
  return `${names.length} native names, each defined by a C file of the build`;
}

/** Kconfig passes over a name that it does not know. */
export function checkSdkconfig({ idf }) {
  const components = join(idf, "components");
  const known = readdirSync(components, { withFileTypes: true })
    .map(({ name }) => join(components, name, "Kconfig"))
    .filter((path) => existsSync(path))
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
  const ours = settingsIn(readFileSync(join(packageRoot, "hosts/esp32s3/sdkconfig.defaults"), "utf8"));
  const unknown = ours.filter(({ name }) => !new RegExp(`config ${name}$`, "m").test(known));
  if (unknown.length > 0) throw new Error(`ESP-IDF has no setting ${unknown.map(({ name }) => name).join(", ")}`);
  return `${ours.length} names in sdkconfig.defaults, against ESP-IDF's Kconfig files`;
}

/** With the makefile's own defines and include path. `linked` is the project that has generated mc.xs.h. */
export function checkC(project, { idf }, kind, linked = project) {
  const [compiler, ...target] = findCompiler();
  const generated = join(project.folder, "generated");
  mkdirSync(join(generated, "lwip"), { recursive: true });
  // The engine's private headers include these two and use nothing of them. lwIP is a submodule that may be absent.
  for (const header of ["netdb.h", "inet.h"]) writeFileSync(join(generated, "lwip", header), "");
  writeFileSync(join(generated, "sdkconfig.h"), sdkconfigHeader(project, idf));
  // Warnings are errors in our code, and ignored in the headers of others.
  const includes = [generated, ...project.variable("C_INCLUDES").map((flag) => flag.slice(2)), linked.folder].flatMap(
    (folder) => [isOurs(folder) ? "-I" : "-isystem", folder],
  );
  const defines = [...project.variable("C_DEFINES"), "-DESP_PLATFORM", "-DBOOTLOADER_BUILD=1"];
  const strict = [
    "-fsyntax-only",
    "-std=gnu17",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-Werror=implicit-function-declaration",
  ];
  const sources = project.cSources().filter(isOurs);
  run(compiler, [...target, ...strict, ...defines, ...includes, ...sources]);
  return `${sources.length} C files of ours against ESP-IDF's headers, for a ${kind} build, with ${compiler}`;
}

function findCompiler() {
  // Debian's newlib stands in for Espressif's. It lacks Xtensa's jmp_buf, and its stdatomic.h an include.
  const clang = ["--target=xtensa-esp-elf", "-nostdlibinc", "-isystem", NEWLIB, "-D_JBLEN=17", "-includestdint.h"];
  // For Espressif's GCC an int32_t is a long, and mixing up the pointers is an error.
  clang.push("-U__INT32_TYPE__", "-D__INT32_TYPE__=long", "-U__UINT32_TYPE__", "-D__UINT32_TYPE__=unsigned long");
  const candidates = [["xtensa-esp32s3-elf-gcc"], ["clang-22", ...clang], ["clang", ...clang]];
  const works = ([compiler, ...flags]) =>
    spawnSync(compiler, [...flags, "-fsyntax-only", "-xc", "-"], { input: "#include <stdio.h>" }).status === 0;
  const found = candidates.find(works);
  if (found) return found;
  throw new Error("no compiler for Xtensa: source ESP-IDF's export.sh, or install clang-22 and libnewlib-dev");
}

function sdkconfigHeader(project, idf) {
  const capabilities = readFileSync(
    join(idf, "components/soc/esp32s3/include/soc/Kconfig.soc_caps.in"),
    "utf8",
  ).replace(/^config (\w+)\n.*\n\s+default (.*)$/gm, "CONFIG_$1=$2");
  const all = settingsIn([capabilities, KCONFIG_DEFAULTS, project.read("xsProj-esp32s3/sdkconfig.mc")].join("\n"));
  return all
    .filter(({ value }) => value !== "n" && value !== "")
    .map(({ name, value }) => `#define CONFIG_${name} ${value === "y" ? 1 : value}\n`)
    .join("");
}
