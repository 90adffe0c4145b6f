/**
 * The commands of `readback`. Each loads its own modules, so none pays for, or fails with,
 * another's.
 */
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { ROLES } from "../../drivers/core/rights.js";
import { AI_HOSTS, type AiHost } from "../shared/host-config.js";
import { addBrokerOptions } from "./broker-options.js";
import { parseEndpoint } from "./endpoint.js";
import { VERSION } from "./version.js";
import { addChangeCommands } from "./change/commands.js";
import { addFlashCommands } from "./flash.js";
import { addHubCommand } from "./hub/command.js";
import { addProvisionCommand } from "./provision.js";
import type { HistoryFlags } from "./history.js";
import type { TokenFlags } from "./token.js";
import type { SimFlags } from "./sim.js";
import type { WorkbenchFlags } from "./workbench.js";

const URL_HELP = "the device, such as readback.local, 192.168.1.40 or ws://localhost:8080/mcp";

interface Flags {
  readonly token?: string;
  readonly json?: boolean;
}

export const program = new Command("readback")
  .description("Run, find, set up and call devices whose answers can be believed.")
  .version(VERSION)
  .exitOverride()
  .showHelpAfterError("Add --help to see what the command takes.")
  // A mistyped option may carry a secret.
  .configureOutput({
    outputError: (text, write) => write(text.replace(/(unknown option '[^=]*)=.*'/, "$1'")),
  })
  .addHelpText(
    "after",
    "\nExit codes: 0 done, 1 failed, 2 bad usage, 3 unreachable, 4 access refused, 130 interrupted.",
  );

addBrokerOptions(program.command("sim"), "sim")
  .description("run the firmware on a virtual board")
  .option("--name <name>", "the board's name (default: the profile's)")
  .option("--port <n>", "the port of /mcp; 0 picks a free one", port, 8080)
  .option(
    "--bench-port <n>",
    "the port of the bench and workbench (default: 8081, or a free one)",
    port,
  )
  .option(
    "--host <address>",
    "the address to listen on; any but loopback needs --token",
    "127.0.0.1",
  )
  .option("--token <token>", "serve only clients that send this token")
  .option("--board <name-or-file>", "a built-in board profile, or a JSON file (default: virtual)")
  .option(
    "--state <dir>",
    "keep settings, tokens and the journal in this folder (default: nothing outlives the process)",
  )
  .option("--dma <FRAMESxBUFFERS>", "the DMA ring, such as 120x4")
  .option("--extension <file>", "load a module with tools of your own; may be repeated", collect)
  .option("--json", "when ready, print the addresses as one line of JSON")
  .action(async (flags: SimFlags) => (await import("./sim.js")).sim(flags));

connecting("call", "call a tool and show its evidence, or list the tools")
  .argument("[tool]", "such as set_volume")
  .argument("[name=value...]", "such as volume=60")
  .option("--json", "print the result's envelope")
  .action(async (url: string, tool: string | undefined, pairs: string[], { token, json }: Flags) =>
    (await import("./call.js")).call(parseEndpoint(url, token), tool, pairs, json),
  );

connecting("play", "play a local audio file on the device")
  .argument("<file>", "served to the device for as long as it plays")
  .option("--json", "print the result's envelope")
  .action(async (url: string, file: string, { token, json }: Flags) =>
    (await import("./play.js")).play(parseEndpoint(url, token), file, json),
  );

connecting(
  "doctor",
  "find the first layer that fails, from the address to the speaker; stops playback and plays a tone",
)
  .option("--json", "print the findings as JSON")
  .action(async (url: string, { token, json }: Flags) =>
    (await import("./doctor/doctor.js")).doctor(parseEndpoint(url, token), json),
  );

connecting(
  "bridge",
  "relay stdio to the device, for AI hosts that only start local servers",
).action(async (url: string, { token }: Flags) =>
  (await import("./bridge/bridge.js")).bridge(parseEndpoint(url, token)),
);

connecting("history", "print the device's journal, newest first")
  .option("--name <part>", "only what concerns this part")
  .option("--since <when>", "such as 8h, 2d or 2030-01-31T22:00")
  .option("--limit <n>", "at most this many entries (default: 50, or all with --since)", count)
  .option("--json", "print the entries as JSON")
  .action(async (url: string, flags: Flags & HistoryFlags) =>
    (await import("./history.js")).history(parseEndpoint(url, flags.token), flags),
  );

connecting("workbench", "serve a page that shows the device, and calls its tools")
  .option("--port <n>", "the page's port; 0 picks a free one (default: 8082, or a free one)", port)
  .option("--no-bench", "for a virtual board, show only what a real one would")
  .option("--json", "when ready, print the page's address as one line of JSON")
  .action(async (url: string, flags: Flags & WorkbenchFlags) =>
    (await import("./workbench.js")).workbench(parseEndpoint(url, flags.token), flags),
  );

const tokens = program.command("token").description("manage named tokens; needs an admin token");
connecting("add", "make a token, and show it once", tokens)
  .argument("<name>", "what the journal calls its holder")
  .addOption(new Option("--role <role>", "what it may do").choices(ROLES).makeOptionMandatory())
  .option("--only <part,part>", "the parts that it may see and use (default: all)")
  .option("--json", "print it as JSON")
  .action(async (url: string, name: string, flags: Flags & TokenFlags) =>
    (await import("./token.js")).addToken(parseEndpoint(url, flags.token), name, flags),
  );
connecting("list", "list the tokens, without their secrets", tokens)
  .option("--json", "print the list as JSON")
  .action(async (url: string, flags: Flags) =>
    (await import("./token.js")).listTokens(parseEndpoint(url, flags.token), flags),
  );
connecting("revoke", "end a token at once, on open connections too", tokens)
  .argument("<name>", "as it was added")
  .option("--json", "print the answer as JSON")
  .action(async (url: string, name: string, flags: Flags) =>
    (await import("./token.js")).revokeToken(parseEndpoint(url, flags.token), name, flags),
  );

program
  .command("config")
  .description("print what to paste into an AI host")
  .addArgument(new Argument("<host>", "the AI host").choices(AI_HOSTS))
  .argument("<url>", URL_HELP)
  .addOption(tokenOption())
  .option("--name <name>", "what the host calls the device", serverName, "readback")
  .action(async (host: AiHost, url: string, { token, name }: Flags & { name: string }) =>
    (await import("./config.js")).config(host, parseEndpoint(url, token), name),
  );

program
  .command("discover")
  .description("list the MCP devices on this network")
  .option("--seconds <n>", "how long to listen", seconds, 3)
  .option("--json", "print the list as JSON")
  .action(async (flags: Flags & { seconds: number }) =>
    (await import("./discover.js")).discover(flags.seconds, flags.json),
  );

addHubCommand(program, port);
addFlashCommands(program);
addProvisionCommand(program);
addChangeCommands(program, tokenOption);

function connecting(name: string, description: string, parent = program): Command {
  return parent
    .command(name)
    .description(description)
    .argument("<url>", URL_HELP)
    .addOption(tokenOption());
}

function tokenOption(): Option {
  return new Option("--token <token>", "the device's token").env("READBACK_TOKEN");
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new InvalidArgumentError("A port is from 0 to 65535.");
  return Number(text);
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 600))
    throw new InvalidArgumentError("Give more than 0, and at most 600.");
  return Number(text);
}

function serverName(text: string): string {
  if (!/^\w[\w-]*$/.test(text))
    throw new InvalidArgumentError("Hosts take only letters, digits, _ and -.");
  return text;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
