import { orNull } from "../../../drivers/core/errors.js";
import { resolveProfile, strappingWarnings, type Profile } from "../../../drivers/profile.js";
import { UNUSABLE } from "../../../mcp/admin/stored-profile.js";
import { loadProfile, readProfileAsTyped, shippedProfiles } from "../../node/load-profile.js";
import { brokerOf, OFF, type BrokerFlags } from "../broker-options.js";
import { parseEndpoint } from "../endpoint.js";
import { EXIT, Failure } from "../failure.js";
import { setBroker } from "../set-broker.js";
import { print, printJson, warn } from "../terminal.js";
import { consequences } from "./consequences.js";
import { differences } from "./differences.js";
import { oneByOne, overNetwork, seeThrough, whyRolledBack, type Target } from "./target.js";

export interface ConfigureFlags extends BrokerFlags {
  readonly token?: string;
  readonly dryRun?: boolean;
  readonly json?: boolean;
}

type Typed = Record<string, unknown>;

/** `words` are one device, to read its profile, or devices and then a profile. With a broker, the profile may be left out. */
export async function configure(words: readonly string[], flags: ConfigureFlags): Promise<void> {
  const broker = brokerOf(flags);
  if (words.length === 1 && !broker)
    return using(words[0], flags, async (target) => {
      const profile = await target.readProfile();
      if (flags.json) printJson(profile);
      else print(JSON.stringify(profile, undefined, 2));
    });
  const hasProfile = !broker || (words.length > 1 && isProfile(words.at(-1)!));
  const devices = hasProfile ? words.slice(0, -1) : words;
  const typed = hasProfile ? checkedProfile(words.at(-1)!) : undefined;
  if (flags.mqttName && devices.length > 1)
    throw new Failure("Each board needs a name of its own, so --mqtt-name takes one.", EXIT.usage);
  // Every address is checked before any board is changed.
  const names = devices.map((device) =>
    isPort(device) ? device : overNetwork(parseEndpoint(device, flags.token)).where,
  );
  await oneByOne(names, (index) =>
    using(devices[index], flags, async (target) => {
      if (typed) await rewire(target, typed, devices.length > 1, flags);
      if (!broker) return;
      const said = flags.dryRun ? "No broker was sent." : await setBroker(target.broker, broker);
      const outcome = flags.dryRun ? "not_sent" : "kept";
      if (flags.json)
        printJson({ device: target.where, outcome, broker: broker === OFF ? null : broker.url });
      else print(`${target.where}: ${said}`);
    }),
  );
}

function isProfile(word: string): boolean {
  return shippedProfiles().has(word) || /\.jsonc?$/i.test(word);
}

function isPort(device: string): boolean {
  return /^(usb$|COM\d+$|\.{0,2}\/)/i.test(device);
}

async function using(
  device: string,
  { token }: ConfigureFlags,
  work: (target: Target) => Promise<void>,
): Promise<void> {
  const target = isPort(device)
    ? await (await import("./over-usb.js")).overUsb(device)
    : overNetwork(parseEndpoint(device, token));
  await work(target).finally(() => target.close());
}

/** Without its defaults, so that a device with an older firmware meets no key that it does not know. */
function checkedProfile(nameOrFile: string): Typed {
  try {
    const profile = loadProfile(nameOrFile);
    if (!shippedProfiles().has(nameOrFile))
      strappingWarnings(profile).forEach((line) => warn(`${nameOrFile}: ${line}`));
    return { ...(readProfileAsTyped(nameOrFile).value as Typed), $schema: undefined };
  } catch (thrown) {
    throw new Failure((thrown as Error).message, EXIT.usage);
  }
}

async function rewire(
  target: Target,
  typed: Typed,
  keepsName: boolean,
  { dryRun, json }: ConfigureFlags,
): Promise<void> {
  const before = await target.report();
  const text = JSON.stringify(keepsName ? { ...typed, name: before.name } : typed);
  const old = withDefaults(await target.readProfile());
  const wanted = withDefaults(JSON.parse(text) as Typed);
  const changes = differences(old, wanted);
  const notes = consequences(old, wanted, (await target.tokens?.()) ?? []);
  const tell = (outcome: string, sentence: string, warnings = before.warnings): void => {
    if (json) printJson({ device: target.where, outcome, changes, notes, warnings });
    else print([sentence, ...warnings.map((line) => `Warning: ${line}`)].join("\n"));
  };
  if (!json) [...changes, ...notes].forEach((line) => print(line));
  const isRunning = changes.length === 0 && before.profile !== UNUSABLE;
  if (isRunning && before.on_trial !== "profile" && !before.restarting)
    return tell("unchanged", `${target.where} already serves with this profile.`);
  if (dryRun) return tell("not_sent", `Nothing was sent to ${target.where}.`);
  // An earlier command was cut short, and its profile is still on trial.
  const after = isRunning
    ? await target.keep("profile", before.profile)
    : await sendAndKeep(target, before, text);
  tell("kept", `${target.where} serves with the new profile, and has kept it.`, after.warnings);
}

async function sendAndKeep(
  target: Target,
  before: Awaited<ReturnType<Target["report"]>>,
  text: string,
) {
  const id = await target.sendProfile(text).catch((thrown: unknown) => {
    if (!(thrown instanceof Failure) || thrown.exitCode !== EXIT.unreachable) throw thrown;
    const fate =
      "If the profile arrived, the device goes back to the old one by itself, unless you repeat this command first.";
    throw new Failure(`${thrown.message}\n${fate}`, EXIT.unreachable);
  });
  const after = await seeThrough(target, before, "profile", id);
  if (after.profile === id) return after;
  throw new Failure(
    `${target.where} serves with its old profile. The new one was rolled back: ${whyRolledBack(after)}.`,
  );
}

/** A profile that only a newer firmware understands is compared as it is. */
function withDefaults(profile: object): Partial<Profile> {
  return JSON.parse(JSON.stringify(orNull(() => resolveProfile(profile, "")) ?? profile));
}
