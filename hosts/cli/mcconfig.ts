import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { SingleBar } from "cli-progress";
import { messageOf } from "../../drivers/core/errors.js";
import { strappingWarnings } from "../../drivers/profile.js";
import { shellLine } from "../shared/host-config.js";
import { tokenProblem, wifiProblem } from "../provisioning/secrets.js";
import { writeImageFiles, type ImageOptions } from "./esp32-image.js";
import { findEsp32Tools, PLATFORM } from "./esp32-tools.js";
import { loadProfile, shippedProfiles } from "../node/load-profile.js";
import { packageRoot } from "../node/package-root.js";
import { EXIT, Failure } from "./failure.js";
import { print, printable, warn } from "./terminal.js";

export interface BuildFlags {
  /** A shipped profile's name, a file, or a profile itself. */
  readonly board: string | object;
  readonly manifest?: string;
  readonly out: string;
  readonly verbose?: boolean;
}

export interface Build {
  readonly manifest: string;
  readonly out: string;
  readonly settings: readonly string[];
  readonly variables: Record<string, string>;
  readonly env: NodeJS.ProcessEnv;
  readonly verbose: boolean | undefined;
}

const SECRET_SETTING = /^(password|token)=(.+)$/s;
/**
 * The SDK's build target ignores ESP-IDF's exit code, and succeeds if an earlier image is still
 * there.
 */
const IDF_FAILED = /(ninja|cmake) failed with exit code/;
const ROUTINE = /^# (tsc|xsc|xsid|cc) |^\[\d+\/\d+\] |: not frozen$|cannot optimize native/;
const SHOWN_LINES = 25;
/** What a line of a failed step means, for the user. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /Expected ESP IDF|Could not detect ESP-IDF/,
    "Check out the ESP-IDF version that the Moddable SDK names above.",
  ],
  [/(python3?|idf\.py|elf-gcc):.*(not found|No such file)/, "Run $IDF_PATH/install.sh esp32s3."],
  [
    /Permission denied.*\/dev\/|\/dev\/.*(Permission denied|not readable)/,
    "Join the port's group, usually dialout.",
  ],
  [/This chip is|Wrong .?.?chip/i, "The board on that port is not an ESP32-S3."],
  [
    /Failed to connect|suitable device|open port/i,
    "Use a data cable, name --port, and hold BOOT while plugging in.",
  ],
];

/** Checks everything that can be checked before a build, and writes the files that it reads. */
export function prepareBuild(settings: string[], flags: BuildFlags, options: ImageOptions): Build {
  const manifest = resolve(flags.manifest ?? join(packageRoot, "manifest.json"));
  const out = resolve(flags.out);
  const { board, verbose } = flags;
  const { profile, tools } = checkEverything(settings, flags, manifest, out);
  tools.warnings.forEach(warn);
  // A shipped board's maker has chosen its pins, and they cannot be changed.
  if (typeof board === "string" && !shippedProfiles().has(board))
    strappingWarnings(profile).forEach((line) => warn(`${board}: ${line}`));
  const variables = writeImageFiles(profile, out, options);
  return { manifest, out, settings, variables, env: tools.env, verbose };
}

/** Shows the command, and runs it. */
export async function runTarget(target: "build" | "deploy", build: Build): Promise<void> {
  const { manifest, out, settings, variables, env, verbose } = build;
  const args = ["-m", "-p", PLATFORM, "-t", target, "-o", out, manifest, ...settings];
  const assignments = Object.entries(variables).map(
    ([name, value]) => `${name}=${shellLine([value])}`,
  );
  const shown = args.map((arg) => arg.replace(SECRET_SETTING, "$1=..."));
  print(`${assignments.join(" ")} ${shellLine(["mcconfig", ...shown])}`);
  await runMcconfig(target, args, { ...env, ...variables }, verbose);
}

function checkEverything(settings: string[], flags: BuildFlags, manifest: string, out: string) {
  try {
    checkSettings(settings);
    const profile = loadProfile(flags.board);
    if (!existsSync(manifest)) throw new Error(`There is no manifest ${manifest}.`);
    const unsafe = [manifest, out, packageRoot].find((path) => /[\s"'`$#;&|<>()]/.test(path));
    if (unsafe)
      throw new Error(
        `The SDK's makefiles cannot take the spaces or shell characters in ${unsafe}.`,
      );
    return { profile, tools: findEsp32Tools() };
  } catch (thrown) {
    throw new Failure(thrown instanceof Error ? thrown.message : messageOf(thrown), EXIT.usage);
  }
}

function checkSettings(settings: string[]): void {
  // It is not quoted, since it may be half of a password.
  const stray = settings.findIndex((setting) => !/^[\w.]+=/.test(setting));
  if (stray >= 0)
    throw new Error(
      `Setting ${stray + 1} is not name=value. Put quotes around a value with spaces.`,
    );
  const valueOf = (name: string): string =>
    settings.findLast((setting) => setting.startsWith(`${name}=`))?.slice(name.length + 1) ?? "";
  const [ssid, password, token] = ["ssid", "password", "token"].map(valueOf);
  const problem =
    ((ssid || password) && wifiProblem(ssid, password)) || (token && tokenProblem(token));
  if (problem) throw new Error(`The board would ignore these settings: ${problem}.`);
}

async function runMcconfig(
  target: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  verbose = false,
): Promise<void> {
  const secrets = args.flatMap((arg) => SECRET_SETTING.exec(arg)?.[2] ?? []);
  const child = spawn("mcconfig", args, { env, stdio: ["ignore", "pipe", "pipe"] });
  const progress = new SingleBar({
    format: `${target} {duration_formatted} {line}`,
    clearOnComplete: true,
  });
  const lastLines: string[] = [];
  let advice: string | undefined;
  let idfFailed = false;
  const take = (raw: string): void => {
    // A compiler's message may quote the module that holds the settings.
    const line = secrets.some(
      (secret) => raw.includes(secret) || raw.includes(JSON.stringify(secret).slice(1, -1)),
    )
      ? "(a line with a password or token)"
      : stripVTControlCharacters(raw).replaceAll("\t", " ");
    advice ??= ADVICE.find(([pattern]) => pattern.test(line))?.[1];
    idfFailed ||= IDF_FAILED.test(line);
    if (verbose) return print(line);
    progress.increment({ line: printable(line) });
    if (!ROUTINE.test(line) && lastLines.push(line) > SHOWN_LINES) lastLines.shift();
  };
  if (!verbose) progress.start(Infinity, 0, { line: "" });
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", take);
  const [code, signal] = await once(child, "close").finally(() => progress.stop());
  if (code === 0 && !idfFailed) return;
  const summary = `mcconfig's ${target} step failed${signal ? ` on ${signal}` : ""}.`;
  throw new Failure(
    [...lastLines, summary, advice ?? "Add --verbose to see all of its output."].join("\n"),
  );
}
