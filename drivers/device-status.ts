import { plainCopy, type Json } from "./action/outcome.js";
import { messageOf } from "./errors.js";
import { Listeners } from "./listeners.js";

type Reader = () => Json | undefined;

/** The device's status, as sections that their drivers read fresh from the hardware. */
export class DeviceStatus {
  /** Notified after every action, and by a driver that sees the hardware change by itself. */
  readonly changed = new Listeners();
  readonly #sections: Record<string, Reader> = {};
  readonly #warnings: (() => string | undefined)[] = [];

  add(key: string, read: Reader): void {
    if (key === "warnings" || Object.hasOwn(this.#sections, key)) throw new Error(`the status already has "${key}"`);
    this.#sections[key] = read;
  }

  /** `check` returns a sentence for `warnings` for as long as something is wrong. */
  warn(check: () => string | undefined): void {
    this.#warnings.push(check);
  }

  read(): Record<string, Json | undefined> {
    const status: Record<string, Json | undefined> = {};
    const warnings: string[] = [];
    for (const key in this.#sections) {
      try {
        status[key] = plainCopy(this.#sections[key]());
      } catch (thrown) {
        warnings.push(`${key} could not be read: ${messageOf(thrown)}`);
      }
    }
    for (const check of this.#warnings) {
      try {
        const warning = check();
        if (warning) warnings.push(messageOf(warning));
      } catch (thrown) {
        warnings.push(messageOf(thrown));
      }
    }
    status.warnings = warnings;
    return status;
  }
}
