import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { packageRoot } from "../../hosts/node/package-root.js";

export const NO_SDK =
  "MODDABLE is not set. Install the Moddable SDK 8.2.3, build its tools, and name its folder in MODDABLE.";

/**
 * Builds a Moddable project for the Linux simulator, and returns the command that runs it with no display.
 * `mcconfigArguments` are such as "-i" or "port=0".
 */
export function buildSimulator(
  manifest = join(packageRoot, "manifest.json"),
  outputFolder = join(packageRoot, "build/simulator"),
  mcconfigArguments = [],
) {
  const sdk = process.env.MODDABLE;
  if (!sdk) throw new Error(NO_SDK);
  if (process.platform !== "linux") throw new Error("Running the simulator with no display needs Linux.");
  const folders = [join(packageRoot, "node_modules/.bin"), join(sdk, "build/bin/lin/release"), process.env.PATH];
  const env = { ...process.env, PATH: folders.join(delimiter) };
  mkdirSync(outputFolder, { recursive: true });
  // The default target would end other processes by name.
  run("mcconfig", ["-m", "-p", "lin", "-t", "build", "-o", outputFolder, ...mcconfigArguments, manifest], env);

  const loader = join(outputFolder, "xs-loader");
  const glib = run("pkg-config", ["--cflags", "--libs", "glib-2.0"], env).trim().split(" ");
  const source = join(packageRoot, "tests/support/xs-loader.c");
  run(
    "cc",
    ["-Wall", "-Wextra", "-Werror", "-I", join(sdk, "build/simulators/modules"), source, ...glib, "-ldl", "-o", loader],
    env,
  );

  const built = readdirSync(outputFolder, { recursive: true });
  const product = (name) =>
    join(
      outputFolder,
      built.find((path) => path.endsWith(join(basename(dirname(manifest)), name))),
    );
  refusePreloadedPatterns(product("mc.xs.c"));
  return [loader, product("mc.so")];
}

/** In SDK 8.2.3, each use of a preloaded RegExp leaks memory, and crashes the engine if a collection falls inside it. */
export function refusePreloadedPatterns(linkedFile) {
  if (!readFileSync(linkedFile, "utf8").includes("XS_REGEXP_KIND")) return;
  throw new Error("A module makes a RegExp at its top level, which crashes XS. Move the pattern into a function.");
}

/** The SDK's makefile allows warnings, so this compiles the simulator's own C again without. After `buildSimulator`. */
export function checkSimulatorC() {
  const sdk = process.env.MODDABLE;
  const generated = join(packageRoot, "build/simulator/tmp/lin/mc/release", basename(packageRoot));
  const folders = [generated, ...["includes", "platforms", "sources"].map((name) => join(sdk, "xs", name))];
  const sources = ["hosts/simulator", "hosts/xs"].flatMap((folder) =>
    readdirSync(join(packageRoot, folder), { recursive: true }).flatMap((path) =>
      path.endsWith(".c") ? join(packageRoot, folder, path) : [],
    ),
  );
  const gio = run("pkg-config", ["--cflags", "gio-2.0"]).trim().split(" ");
  const platform = [
    "-DINCLUDE_XSPLATFORM=1",
    '-DXSPLATFORM="lin_xs.h"',
    ...folders.flatMap((folder) => ["-isystem", folder]),
  ];
  run("cc", ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", ...platform, ...gio, ...sources]);
}

function run(program, args, env) {
  try {
    return execFileSync(program, args, { env, encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    const output = `${error.stdout ?? ""}${error.stderr ?? ""}`
      .split("\n")
      .filter((line) => !/^# (cc|tsc|xsc) /.test(line));
    throw new Error(`${program} failed (${error.code ?? error.status}):\n${output.join("\n")}`);
  }
}
