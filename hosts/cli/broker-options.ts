/** The options that name a broker. Every command loads this, so it imports little. */
import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { settingsProblem, type BrokerSettings } from "../../mcp/mqtt/settings.js";
import { EXIT, Failure } from "./failure.js";
import { keepSecret } from "./terminal.js";

export const OFF = "off";

export interface BrokerFlags {
  readonly mqtt?: string;
  readonly mqttCa?: string;
  readonly mqttName?: string;
  readonly mqttDiscovery?: string;
}

/** A hub takes only those that reach the broker, and `sim` has a name of its own. */
export function addBrokerOptions(command: Command, user: "board" | "sim" | "hub"): Command {
  const off = user === "board" ? `, or ${OFF}` : "";
  command
    .option(
      "--mqtt <url>",
      `the broker, as mqtt://USER@HOST:PORT or mqtts://…${off}; its password comes from READBACK_MQTT_PASSWORD`,
    )
    .option("--mqtt-ca <file>", "the PEM certificate of the broker's private authority");
  if (user === "board")
    command.option("--mqtt-name <name>", "the board's name there (default: its host name)");
  if (user === "hub") return command;
  return command.option(
    "--mqtt-discovery <prefix>",
    `Home Assistant's discovery prefix, or ${OFF} (default: homeassistant)`,
  );
}

/** Undefined if no broker is named. */
export function brokerOf(flags: BrokerFlags): BrokerSettings | typeof OFF | undefined {
  const { mqtt, mqttCa, mqttName: name, mqttDiscovery } = flags;
  if (mqtt === undefined || mqtt === OFF) {
    if ((mqttCa ?? name ?? mqttDiscovery) === undefined) return mqtt;
    throw new Failure("The other --mqtt options need --mqtt with a broker's URL.", EXIT.usage);
  }
  const url = URL.parse(mqtt.includes("://") ? mqtt : `mqtt://${mqtt}`);
  // The text is not repeated, because a password may be in it.
  if (!url || !/^mqtts?:$/.test(url.protocol) || !/^\/?$/.test(url.pathname + url.search))
    throw new Failure(
      "That is not a broker's address. Write it like mqtt://192.168.1.5 or mqtts://garden@broker.example:8883.",
      EXIT.usage,
    );
  const user = decoded(url.username);
  const password = user && (decoded(url.password) ?? process.env.READBACK_MQTT_PASSWORD);
  if (password) keepSecret(password);
  const port = url.port || (url.protocol === "mqtts:" ? 8883 : 1883);
  const settings = {
    url: `${url.protocol}//${url.hostname}:${port}`,
    user,
    password: password || undefined,
    name,
    discovery: mqttDiscovery === OFF ? "" : mqttDiscovery,
    authority: mqttCa === undefined ? undefined : certificateIn(mqttCa),
  };
  const problem = settingsProblem(settings);
  if (problem) throw new Failure(`The broker cannot be used: ${problem}.`, EXIT.usage);
  return settings;
}

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text) || undefined;
  } catch {
    throw new Failure("In a broker's URL, write % as %25.", EXIT.usage);
  }
}

/** Only the certificates, so that a private key in the same file goes nowhere. */
function certificateIn(file: string): string {
  let text: string;
  try {
    text = readFileSync(file, "utf8").replaceAll("\r", "");
  } catch (cause) {
    throw new Failure(`${file} cannot be read: ${(cause as Error).message}`, EXIT.usage);
  }
  const found = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  if (!found) throw new Failure(`${file} holds no PEM certificate.`, EXIT.usage);
  return `${found.join("\n")}\n`;
}
