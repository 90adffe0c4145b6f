import { messageOf } from "../../drivers/core/errors.js";
import { MAX_NEW_NAMES, PROFILE_CHECK } from "../../drivers/core/limits.js";
import type { Memory } from "../../drivers/core/memory.js";
import { profileSchema, resolveProfile, type Profile } from "../../drivers/profile.js";
import { Refusal } from "./refusal.js";

const MAX_NESTING = 8;
const MAX_VALUES = 500;
const MEAN_NAME_CHARS = 18;
const [SPACE, QUOTE, COLON, BACKSLASH] = [0x20, 0x22, 0x3a, 0x5c];
/** A property name, beside its text. */
const NAME = { slots: 1, bytes: 40 };

/** Checks profiles that are sent to a device while it serves, with no risk to its heap. */
export class ProfileCheck {
  /** Each in quotes. XS never frees a property name, so they are counted. */
  #newNames: readonly string[] = [];

  constructor(private readonly memory: Memory) {}

  /** Throws a `Refusal`. */
  resolve(json: Uint8Array): Profile {
    if (!this.memory.isFreeNow({ ...PROFILE_CHECK, bytes: PROFILE_CHECK.bytes + 2 * json.length }))
      throw new Refusal(
        503,
        "the device has no memory to check a profile just now; try again when it is less busy",
      );
    this.screen(json);
    try {
      return resolveProfile(JSON.parse(new TextDecoder().decode(json)), "the profile");
    } catch (thrown) {
      throw new Refusal(
        400,
        thrown instanceof SyntaxError ? "the profile is not JSON" : messageOf(thrown),
      );
    }
  }

  private screen(json: Uint8Array): void {
    const known = namesIn(profileSchema(), "");
    const added: string[] = [];
    let [depth, values] = [0, 0];
    for (let at = 0; at < json.length; at++) {
      const letter = String.fromCharCode(json[at]);
      if (letter === "{" || letter === "[") depth++;
      else if (letter === "}" || letter === "]") depth--;
      if (letter === "," || letter === "{" || letter === "[") values++;
      if (depth > MAX_NESTING || values > MAX_VALUES)
        throw new Refusal(
          400,
          `a profile has at most ${MAX_VALUES} values, nested ${MAX_NESTING} deep`,
        );
      if (letter !== '"') continue;
      const from = at++;
      for (; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
      const name = new TextDecoder().decode(json.subarray(from, at + 1));
      while (json[at + 1] <= SPACE) at++;
      const isNew =
        json[at + 1] === COLON && !known.includes(name) && !this.#newNames.includes(name);
      if (isNew && !added.includes(name)) added.push(name);
    }
    const bytes = added.reduce((sum, name) => sum + NAME.bytes + 2 * name.length, 0);
    const names = [...this.#newNames, ...added];
    if (names.length > MAX_NEW_NAMES || names.join("").length > MAX_NEW_NAMES * MEAN_NAME_CHARS)
      throw new Refusal(
        400,
        `profiles may bring ${MAX_NEW_NAMES} names of their own between two starts; use fewer, or restart the device`,
      );
    this.memory.take({ slots: NAME.slots * added.length, bytes });
    this.#newNames = names;
  }
}

/** The schema's keys, each in quotes. */
function namesIn(schema: unknown, names: string): string {
  if (typeof schema !== "object" || schema === null) return names;
  let all = names;
  for (const [key, value] of Object.entries(schema)) {
    if (!all.includes(`"${key}"`)) all += `"${key}"`;
    all = namesIn(value, all);
  }
  return all;
}
