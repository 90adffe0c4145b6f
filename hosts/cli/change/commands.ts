import { InvalidArgumentError, type Command, type Option } from "commander";
import { addBrokerOptions } from "../broker-options.js";
import type { ConfigureFlags } from "./configure.js";
import type { UpdateFlags } from "./update.js";

export function addChangeCommands(program: Command, tokenOption: () => Option): void {
  addBrokerOptions(program.command("configure"), "board")
    .description("give a device another board profile or broker, or print the profile that it has")
    .usage("[options] <device...> [profile]")
    .argument(
      "<words...>",
      "addresses, serial ports or usb, and last a built-in board profile or a JSON file. Several devices keep their names",
    )
    .addOption(tokenOption())
    .option("--dry-run", "only show what would change")
    .option("--json", "print a line of JSON for each device")
    .action(async (words: string[], flags: ConfigureFlags) =>
      (await import("./configure.js")).configure(words, flags),
    );

  program
    .command("update")
    .description("send a new firmware image over the network, and check that it serves")
    .usage("[options] <device...> <image>")
    .argument("<words...>", "addresses, and last a file from readback build")
    .addOption(tokenOption())
    .option("--wait <seconds>", "how long the restart may wait until nothing moves", seconds, 600)
    .option("--json", "print a line of JSON for each device")
    .action(async (words: string[], flags: UpdateFlags) =>
      (await import("./update.js")).update(words, flags),
    );
}

function seconds(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError("Give a number of seconds.");
  return Number(text);
}
