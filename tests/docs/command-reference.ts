import type { Command } from "commander";
import { program } from "../../hosts/cli/program.js";
import { code, table } from "./tables.js";

const withChildren = (command) =>
  command.commands.length > 0 ? command.commands.flatMap(withChildren) : [command];
const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ` : "") + command.name();

/** By their whole names, such as "readback token add". */
export const COMMANDS = new Map<string, Command>(
  withChildren(program).map((each) => [nameOf(each), each]),
);

/** Without the URL and the token, which most commands take and the page explains once. */
export function commandReference() {
  const help = program.createHelp();
  return [...COMMANDS]
    .flatMap(([name, command]) => {
      const rows = [
        ...command.registeredArguments
          .filter((argument) => argument.name() !== "url")
          .map((argument) => [code(argument.name()), help.argumentDescription(argument)]),
        ...command.options
          .filter((option) => option.description !== "the device's token")
          .map((option) => [code(option.flags), help.optionDescription(option)]),
      ];
      const does = command.description().replace(/^./, (letter) => letter.toUpperCase());
      return [
        `### ${name.replace("readback ", "")}`,
        `${code(`${name} ${command.usage().replace("[options] ", "").replace("[options]", "")}`.trim())}: ${does}.`,
        ...(rows.length > 0 ? [table(["Argument", "Meaning"], rows)] : []),
      ];
    })
    .join("\n\n");
}
