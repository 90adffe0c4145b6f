import { SealedKey } from "../../drivers/config/sealed-key.js";
import { BROKER_AUTHORITY_KEY, BROKER_KEY } from "../../drivers/config/settings.js";
import { StoredRecord } from "../../drivers/config/stored-record.js";
import type { Storage } from "../../drivers/io/io.js";
import type { Scanner } from "../scanner/scanner.js";
import { isName, ROOT } from "./topics.js";

export const DEFAULT_DISCOVERY = "homeassistant";
export const MAX_SETTINGS_BYTES = 3072;
const MAX_CREDENTIAL_CHARS = 128;
/** What one key of the storage holds. A certificate with a 4096-bit RSA key fits. */
const MAX_AUTHORITY_CHARS = 2039;
const FIELDS = ["url", "user", "password", "name", "discovery", "authority"] as const;

export type BrokerSettings = {
  /** Such as `mqtts://broker.example:8883`, with its port and no credentials. */
  readonly url: string;
  readonly user?: string;
  readonly password?: string;
  /** The board's name in the topics. */
  readonly name?: string;
  /** Home Assistant's discovery prefix, or empty for none. */
  readonly discovery?: string;
  /** The PEM certificate of a private authority, for `mqtts`. */
  readonly authority?: string;
};

/** The certificate has a key of its own, for its size. */
type Stored = Omit<BrokerSettings, "authority"> & { readonly hasAuthority?: boolean };

export function addressOf({ url }: BrokerSettings): { host: string; port: number; tls: boolean } {
  const colon = url.lastIndexOf(":");
  const host = url.slice(url.indexOf("//") + 2, colon);
  return { host, port: Number(url.slice(colon + 1)), tls: url.startsWith("mqtts") };
}

/** Why these cannot be used, in words that repeat no value. */
export function settingsProblem(settings: BrokerSettings): string | undefined {
  const wrong = FIELDS.find((field) => !["string", "undefined"].includes(typeof settings[field]));
  if (wrong) return `${wrong} must be text`;
  const { url, user = "", password = "", name, discovery, authority } = settings;
  const isUrl = /^mqtts?:\/\/([\w.-]{1,128}|\[[\da-f:.]{2,45}\]):\d{1,5}$/.test(url);
  if (!isUrl || !(addressOf(settings).port >= 1 && addressOf(settings).port <= 65535))
    return "url must be mqtt://HOST:PORT or mqtts://HOST:PORT";
  if (Math.max(user.length, password.length) > MAX_CREDENTIAL_CHARS)
    return `a user or a password has at most ${MAX_CREDENTIAL_CHARS} characters`;
  if (password && !user) return "a password needs a user";
  if (name !== undefined && !isName(name)) return "a name is 1 to 40 letters, digits, _ or -";
  if (discovery && (!isName(discovery) || discovery === ROOT))
    return `a discovery prefix is 1 to 40 letters, digits, _ or -, and not ${ROOT}`;
  if (authority === undefined) return undefined;
  if (!addressOf(settings).tls) return "an authority needs an mqtts:// URL";
  const isPem = authority.startsWith("-----BEGIN CERTIFICATE-----") && !/[^\n -~]/.test(authority);
  if (isPem && authority.length <= MAX_AUTHORITY_CHARS) return undefined;
  return `an authority is a PEM certificate of at most ${MAX_AUTHORITY_CHARS} characters`;
}

/** From a client's JSON. Text says what is wrong with it. */
export function parseSettings(json: Uint8Array, scanner: Scanner): BrokerSettings | string {
  if (json.length > MAX_SETTINGS_BYTES) return `the settings have over ${MAX_SETTINGS_BYTES} bytes`;
  const listed = FIELDS.map((field) => String.fromCharCode(field.length) + field).join("");
  const names = new TextEncoder().encode(listed);
  const measured = scanner.measure(json, names);
  const isFlat = measured >= 0 && measured >> 16 <= 2 * FIELDS.length + 1;
  if (!isFlat) return `the settings are a JSON object with ${FIELDS.join(", ")}`;
  const settings = Object(
    JSON.parse(scanner.keep(json, names, measured & 0xffff)),
  ) as BrokerSettings;
  return settingsProblem(settings) ?? settings;
}

/** Throws if something is stored that cannot be read. */
export function loadSettings(storage: Storage): BrokerSettings | undefined {
  const { value, unreadable } = openRecord(storage);
  if (unreadable) throw new Error(unreadable);
  if (!value.url) return undefined;
  const authority = value.hasAuthority ? authorityKey(storage).read() : undefined;
  if (value.hasAuthority && !authority) throw new Error("the authority's certificate is missing");
  return { ...value, url: value.url, authority };
}

/** Returns once they have been read back, and throws otherwise. Undefined erases them. */
export function storeSettings(storage: Storage, settings: BrokerSettings | undefined): void {
  const record = openRecord(storage);
  if (settings) {
    const { url, user, password, name, discovery, authority } = settings;
    if (authority) authorityKey(storage).write(authority);
    record.value = { url, user, password, name, discovery, hasAuthority: Boolean(authority) };
    record.unreadable = undefined;
    record.save();
    if (record.failure) throw new Error(record.failure);
  } else record.erase();
  if (!settings?.authority) authorityKey(storage).erase();
}

function authorityKey(storage: Storage): SealedKey {
  return new SealedKey(storage, BROKER_AUTHORITY_KEY);
}

function openRecord(storage: Storage): StoredRecord<Stored> {
  return new StoredRecord<Stored>(storage, BROKER_KEY, (fields) =>
    settingsProblem(fields as BrokerSettings) ? undefined : (fields as Stored),
  );
}
