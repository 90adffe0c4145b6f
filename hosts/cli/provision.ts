import { type Command, InvalidArgumentError, Option } from "commander";
import { wifiProblem } from "../provisioning/secrets.js";
import { addBrokerOptions, brokerOf, type BrokerFlags } from "./broker-options.js";
import { EXIT, Failure } from "./failure.js";
import type { ImprovClient } from "./improv-client.js";
import { ask, wifiPassword } from "./prompt.js";
import { setBroker } from "./set-broker.js";
import { print, printJson, table, warn } from "./terminal.js";

interface Flags extends BrokerFlags {
  readonly port?: string;
  readonly ssid?: string;
  readonly scan?: boolean;
  readonly show?: boolean;
  readonly reset?: boolean;
  readonly wait: number;
  readonly json?: boolean;
}

export function addProvisionCommand(program: Command): void {
  addBrokerOptions(program.command("provision"), "board")
    .description("put a board on Wi-Fi over its USB cable, and get its address and token")
    .option(
      "--port <path>",
      "the serial port, such as /dev/ttyACM0 or COM3 (default: the only USB one)",
    )
    .addOption(
      new Option("--ssid <name>", "the network to join (default: ask)").conflicts([
        "scan",
        "show",
        "reset",
      ]),
    )
    .addOption(
      new Option("--scan", "only list the networks that the board sees").conflicts([
        "show",
        "reset",
      ]),
    )
    .addOption(new Option("--show", "only print the address and token").conflicts("reset"))
    .option(
      "--reset",
      "erase the Wi-Fi credentials, token, broker, volume and mute, and restart the board",
    )
    .option(
      "--wait <seconds>",
      "how long the board may take to start, and with --show to come online",
      seconds,
      15,
    )
    .option("--json", "print the result as one line of JSON")
    .addHelpText(
      "after",
      "\nThe password comes from READBACK_WIFI_PASSWORD, a hidden prompt, or a pipe.",
    )
    .action(provision);
}

async function provision(flags: Flags): Promise<void> {
  const broker = brokerOf(flags);
  if (broker && (flags.reset || flags.scan))
    throw new Failure("--mqtt goes alone, or with --ssid.", EXIT.usage);
  const keepsNetwork = flags.show || (broker && flags.ssid === undefined);
  const { ImprovClient, onlyUsbPort } = await import("./improv-client.js");
  const board = await ImprovClient.open(flags.port ?? (await onlyUsbPort()));
  try {
    const { firmware, version, name } = await board.identify(flags.wait * 1000);
    if (firmware !== "Readback")
      throw new Failure(`This board runs ${firmware}, not Readback. Run readback flash first.`);
    warn(`Found ${name}, running Readback ${version}.`);
    if (flags.reset) await reset(board, flags);
    else if (flags.scan && flags.json) printJson(await board.scan());
    else if (flags.scan) print(await networkTable(board));
    else
      handOver(keepsNetwork ? await board.url(flags.wait * 1000) : await join(board, flags), flags);
    if (broker) warn(await setBroker(board.broker, broker));
  } finally {
    await board.close();
  }
}

async function reset(board: ImprovClient, { json }: Flags): Promise<void> {
  await board.reset();
  if (json) return printJson({ erased: true });
  print(
    "Erased; the board is restarting. Credentials or a token that were built into its firmware apply again.",
  );
  print("Next: readback provision");
}

async function networkTable(board: ImprovClient): Promise<string> {
  const rows = (await board.scan()).map(({ ssid, rssi, secure }) => [
    ssid,
    `${rssi} dBm`,
    secure ? "" : "open",
  ]);
  return table(rows) || "The board sees no network. It has only 2.4 GHz.";
}

async function join(board: ImprovClient, flags: Flags): Promise<string | undefined> {
  let { ssid } = flags;
  if (ssid === undefined) {
    if (!process.stdin.isTTY) throw new Failure("Give the network's name with --ssid.", EXIT.usage);
    // A hidden network can be joined even if the scan fails.
    warn(await networkTable(board).catch((failure: Error) => failure.message));
    ssid = await ask("Wi-Fi name: ");
  }
  const password = await wifiPassword();
  const problem = wifiProblem(ssid, password);
  if (problem) throw new Failure(`Nothing was sent: ${problem}.`, EXIT.usage);
  warn(`Joining "${ssid}"...`);
  return board.join(ssid, password);
}

function handOver(urlWithToken: string | undefined, { json }: Flags): void {
  if (!urlWithToken)
    throw new Failure("The board is on no network. Run readback provision --ssid NAME.");
  const { origin, pathname, searchParams } = new URL(urlWithToken);
  const [url, token] = [origin + pathname, searchParams.get("token")];
  if (json) return printJson({ url, token });
  print(
    `URL    ${url}\nToken  ${token}\n\nPut the token in READBACK_TOKEN, then: readback doctor ${url}`,
  );
}

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 3600))
    throw new InvalidArgumentError("Give up to 3600 seconds.");
  return Number(text);
}
