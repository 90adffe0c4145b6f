import type { Clock, Timer } from "../core/clock.js";
import type { Storage } from "../io/io.js";
import { SealedKey } from "./sealed-key.js";
import { StoredRecord } from "./stored-record.js";
import { ValuesRecord } from "./stored-values.js";

/** Counted from the first unsaved change, so that continuous change cannot put the write off. */
const SAVE_DELAY_MS = 1000;

export const TOKENS_KEY = "tokens";
export const BROKER_KEY = "broker";
export const BROKER_AUTHORITY_KEY = "broker-ca";

export interface Sound {
  readonly volume?: number;
  readonly muted?: boolean;
}

export interface Secrets {
  readonly ssid?: string;
  readonly password?: string;
  readonly token?: string;
  /**
   * A checksum of the last credentials that came with a build, to tell new ones from those already
   * taken.
   */
  readonly built?: string;
}

/**
 * What outlives a power cut. The secrets have a record of their own, which a change of volume never
 * touches.
 */
export class Settings {
  readonly values: ValuesRecord;
  readonly #clock: Clock;
  readonly #sound: StoredRecord<Sound>;
  readonly #secrets: StoredRecord<Secrets>;
  #timer?: Timer;

  /** Never throws: a storage that cannot be read gives defaults and a `warning`. */
  constructor(
    readonly storage: Storage,
    clock: Clock,
  ) {
    this.#clock = clock;
    this.values = new ValuesRecord(storage, this.schedule.bind(this));
    this.#sound = new StoredRecord<Sound>(storage, "sound", parseSound);
    this.#secrets = new StoredRecord<Secrets>(storage, "secrets", parseSecrets);
  }

  /** Undefined if none was ever confirmed. */
  get volume(): number | undefined {
    return this.#sound.value.volume;
  }

  get muted(): boolean {
    return this.#sound.value.muted ?? false;
  }

  get secrets(): Secrets {
    return this.#secrets.value;
  }

  /** For confirmed changes only. They reach the storage within `SAVE_DELAY_MS`. */
  remember({ volume = this.volume, muted = this.muted }: Sound): void {
    this.#sound.value = { volume, muted };
    this.schedule();
  }

  /**
   * Takes the secrets into use and returns whether they are now stored. A failed write is tried
   * again. Only the owner's own request may `overwrite` a record that could not be read.
   */
  keepSecrets(secrets: Secrets, { overwrite = false } = {}): boolean {
    const record = this.#secrets;
    record.value = { ...record.value, ...secrets };
    if (overwrite) record.unreadable = undefined;
    record.save();
    this.schedule();
    return !record.unreadable && !record.failure;
  }

  /** Forgets everything, readable or not. Throws if the storage refuses. */
  erase(): void {
    for (const key of [TOKENS_KEY, BROKER_KEY, BROKER_AUTHORITY_KEY])
      new SealedKey(this.storage, key).erase();
    this.#sound.erase();
    this.#secrets.erase();
    this.values.erase();
  }

  /** Writes what is waiting, now. A failure shows in `warning` and is tried again. */
  flush(): void {
    this.close();
    this.#sound.save();
    this.#secrets.save();
    this.values.opened?.save();
    this.schedule();
  }

  /** Stops the timer without writing, as a power cut does. An orderly end calls `flush` first. */
  close(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  /** Defined for as long as something will not outlive a restart. */
  warning(): string | undefined {
    const sentences = [
      describe(this.#sound, "volume and mute"),
      describe(this.#secrets, "Wi-Fi credentials and token"),
      this.values.opened && describe(this.values.opened, "extensions' values"),
    ];
    return sentences.filter(Boolean).join(" ") || undefined;
  }

  private schedule(): void {
    if (this.#timer) return;
    if (!this.#sound.isUnsaved && !this.#secrets.isUnsaved && !this.values.opened?.isUnsaved)
      return;
    this.#timer = this.#clock.after(SAVE_DELAY_MS, () => this.flush());
  }
}

function describe(
  { unreadable, failure }: StoredRecord<object>,
  contents: string,
): string | undefined {
  if (unreadable)
    return (
      `The stored settings for ${contents} are unreadable (${unreadable}). Defaults are in use, and changes are not ` +
      "stored until the settings are reset: readback provision --reset, or on a desktop a new --state folder."
    );
  return (
    failure &&
    `Storage is failing (${failure}): a restart would lose the latest ${contents}. Still trying.`
  );
}

function parseSound({ volume, muted }: Record<string, unknown>): Sound | undefined {
  if (
    volume !== undefined &&
    !(typeof volume === "number" && Number.isInteger(volume) && volume >= 0 && volume <= 100)
  )
    return undefined;
  return typeof muted === "boolean" ? { volume, muted } : undefined;
}

function parseSecrets({
  ssid,
  password,
  token,
  built,
}: Record<string, unknown>): Secrets | undefined {
  const secrets = { ssid, password, token, built };
  const isText = Object.values(secrets).every(
    (field) => field === undefined || typeof field === "string",
  );
  return isText ? (secrets as Secrets) : undefined;
}
