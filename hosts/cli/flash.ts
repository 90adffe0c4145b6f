import { Option, type Command } from "commander";
import { PSRAM_KINDS } from "../../mcp/admin/image.js";
import type { ImageFlags } from "./build-image.js";
import { EXIT, Failure } from "./failure.js";
import type { FlashFlags } from "./flash-board.js";

const BOARD_HELP = "a built-in board profile, or a JSON file";

export function addFlashCommands(program: Command): void {
  withBuildOptions(
    program
      .command("flash")
      .description(
        "write the firmware to an ESP32-S3 over USB: an image file, or a build with your Moddable SDK",
      )
      .addOption(
        new Option("--image <file>", "a file from readback build; needs no SDK").conflicts([
          "board",
          "manifest",
          "buildOnly",
        ]),
      )
      .option("--board <name-or-file>", `build for ${BOARD_HELP}`)
      .option(
        "--port <device>",
        "the board's serial port (default: UPLOAD_PORT, or the only USB one)",
      )
      .option("--build-only", "stop before writing to the board"),
  ).action(async (settings: string[], flags: FlashFlags & { image?: string }) => {
    if (flags.image && settings.length > 0)
      throw new Failure(
        "An image file takes no settings. Use readback provision afterwards.",
        EXIT.usage,
      );
    if (flags.image)
      return (await import("./flash-image.js")).flashImage(flags.image, flags.port, flags.verbose);
    if (!flags.board)
      throw new Failure(
        "Name an image file with --image, or a board to build for with --board.",
        EXIT.usage,
      );
    return (await import("./flash-board.js")).flashBoard(settings, flags);
  });

  withBuildOptions(
    program
      .command("build")
      .description(
        "make a signed image file for every board of a memory class, with your Moddable SDK",
      )
      .addOption(
        new Option("--psram <kind>", "the class's PSRAM")
          .choices(PSRAM_KINDS)
          .default("none")
          .conflicts("board"),
      )
      .addOption(
        new Option("--flash-mb <n>", "8 serves any larger flash too; 4 has no room for updates")
          .choices(["4", "8"])
          .default("8")
          .conflicts("board"),
      )
      .option("--board <name-or-file>", `take the class and a default profile from ${BOARD_HELP}`)
      .option(
        "--key <file>",
        "the signing key (default: ~/.readback/signing-key.pem, made at its first use)",
      )
      .addOption(
        new Option("--unsigned", "a board that runs it takes any image from an admin").conflicts(
          "key",
        ),
      )
      .option("-o, --output <file>", "the image file (default: in the --out folder)"),
  ).action(async (settings: string[], flags: ImageFlags) =>
    (await import("./build-image.js")).buildImage(settings, flags),
  );

  program
    .command("keygen")
    .description("make a key for signing images")
    .argument("[file]", "where to put it (default: ~/.readback/signing-key.pem)")
    .action(async (file: string | undefined) => (await import("./signing-key.js")).makeKey(file));
}

function withBuildOptions(command: Command): Command {
  return command
    .option("--manifest <file>", "a Moddable manifest of your own that includes ours")
    .option("--out <dir>", "where to build", "build/esp32s3")
    .option("--verbose", "show all that the tools print")
    .argument("[name=value...]", "passed to mcconfig");
}
