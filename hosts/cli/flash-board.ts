import { existsSync, statSync } from "node:fs";
import { EXIT, Failure } from "./failure.js";
import { prepareBuild, runTarget, type BuildFlags } from "./mcconfig.js";
import { print } from "./terminal.js";

export interface FlashFlags extends BuildFlags {
  readonly port?: string;
  readonly buildOnly?: boolean;
}

/** Builds for one board, with only the code that its parts need, and writes that with the SDK. */
export async function flashBoard(settings: string[], flags: FlashFlags): Promise<void> {
  const build = prepareBuild(settings, flags, {});
  // Now and not after the build. The SDK's own search fails on a fresh SDK, and might pick another
  // board.
  const port = flags.buildOnly ? flags.port : await portFor(flags);
  if (port) build.variables.UPLOAD_PORT = port;
  // Two targets, because the default one goes on to hold the serial port, which provisioning needs.
  await runTarget("build", build);
  if (flags.buildOnly) return print(`Built in ${build.out}.`);
  await runTarget("deploy", build);
  print("A profile that readback configure or update has stored on the board stays in force.");
  print("Written to the board. Next: readback provision");
}

async function portFor(flags: FlashFlags): Promise<string> {
  const port =
    flags.port ??
    (process.env.UPLOAD_PORT || (await (await import("./improv-client.js")).onlyUsbPort()));
  // The SDK takes a port only if it is a device. Otherwise it looks for another.
  if (
    process.platform === "win32" ||
    statSync(port, { throwIfNoEntry: false })?.isCharacterDevice()
  )
    return port;
  throw new Failure(
    existsSync(port) ? `${port} is not a serial port.` : `There is no port ${port}.`,
    EXIT.usage,
  );
}
