import { Option, type Command } from "commander";
import { addBrokerOptions, type BrokerFlags } from "../broker-options.js";

export interface HubFlags extends BrokerFlags {
  readonly device?: readonly string[];
  readonly port: number;
  readonly host: string;
  readonly token?: string;
  readonly caller?: string;
  readonly stdio?: boolean;
  readonly json?: boolean;
}

export function addHubCommand(program: Command, parsePort: (text: string) => number): void {
  const command = program.command("hub").description("serve many boards as one MCP endpoint");
  addBrokerOptions(command, "hub")
    .option(
      "--device <[name=]url...>",
      "boards to call directly; their token comes from ?token= or READBACK_DEVICE_TOKEN",
    )
    .option("--port <n>", "the port of /mcp; 0 picks a free one", parsePort, 8090)
    .option(
      "--host <address>",
      "the address to listen on; any but loopback needs --token",
      "127.0.0.1",
    )
    .addOption(
      new Option(
        "--token <token>",
        "serve only clients with this token or a board's named one",
      ).env("READBACK_TOKEN"),
    )
    .option("--caller <name>", "what journals call the hub's own user (default: owner, or local)")
    .addOption(new Option("--stdio", "serve standard input and output, not HTTP").conflicts("json"))
    .option("--json", "when ready, print the address as one line of JSON")
    .action(async (flags: HubFlags) => (await import("./hub.js")).hub(flags));
}
