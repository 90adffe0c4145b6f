import { boundedJson, type Json } from "./outcome.js";
import { messageOf } from "./errors.js";
import { Listeners } from "./listeners.js";
import { hasPart, shownTo, type Grant } from "./rights.js";

/** One that covers several parts shows a caller only theirs. */
type Reader = (grant?: Grant) => Json | undefined;
type Check = (grant?: Grant) => string | readonly string[] | undefined;

const NONE: readonly string[] = Object.freeze([]);

/** A named part, such as one relay. */
export interface PartWithStatus {
  readonly name: string;
  status(): Json;
  /** What it throws becomes a warning too. */
  warning(): string | undefined;
}

/** The device's status, as sections that their drivers read fresh from the hardware. */
export class DeviceStatus {
  /** Notified after every action, and by a driver that sees the hardware change by itself. */
  readonly changed = new Listeners();
  /**
   * The part that whatever is added next belongs to, for callers who have only some parts. While it
   * is undefined, additions are for all.
   */
  owner: string | undefined;
  /** What could not start, in words. */
  failures: readonly string[] = NONE;
  readonly #sections: Record<string, Reader> = {};
  #checks: readonly Check[] = [];
  /** Two cells for each reader or check that has an owner: the function, and the part. */
  #owners: readonly unknown[] = [];

  /** Returns the function that removes the section again. */
  add(key: string, read: Reader): () => void {
    if (key === "warnings" || Object.hasOwn(this.#sections, key))
      throw new Error(`the status already has "${key}"`);
    this.#sections[key] = this.owned(read);
    return () => delete this.#sections[key];
  }

  /**
   * `check` returns sentences for `warnings` for as long as something is wrong. Returns the
   * function that removes it.
   */
  warn(check: Check): () => void {
    this.#checks = [...this.#checks, this.owned(check)];
    return () => (this.#checks = this.#checks.filter((other) => other !== check));
  }

  /** A section with an entry for each part, and their warnings. */
  addParts(key: string, parts: readonly PartWithStatus[]): void {
    const { owner } = this;
    this.owner = undefined;
    this.add(key, statusOf.bind(undefined, parts));
    this.warn(warningsOf.bind(undefined, parts));
    this.owner = owner;
  }

  /** One section, read from the hardware now. Undefined if there is none of that name. */
  get(key: string): Json | undefined {
    return Object.hasOwn(this.#sections, key) ? this.#sections[key]() : undefined;
  }

  /** As JSON, made section by section, so that only one is on the heap as objects. */
  read(grant?: Grant): { json: string; warningCount: number } {
    let json = "{";
    const warnings: string[] = [];
    for (const key in this.#sections) {
      try {
        const section = boundedJson(this.ask(this.#sections[key], grant));
        if (section !== undefined) json += `${JSON.stringify(key)}:${section},`;
      } catch (thrown) {
        warnings.push(`${key} could not be read: ${messageOf(thrown)}`);
      }
    }
    warnings.push(...this.warnings(grant));
    return {
      json: `${json}"warnings":${JSON.stringify(warnings)}}`,
      warningCount: warnings.length,
    };
  }

  /** What is wrong now, a sentence each. */
  warnings(grant?: Grant): string[] {
    const warnings: string[] = [];
    for (const check of this.#checks) {
      try {
        for (const warning of [this.ask(check, grant)].flat())
          if (warning) warnings.push(messageOf(warning));
      } catch (thrown) {
        warnings.push(messageOf(thrown));
      }
    }
    return warnings;
  }

  private owned<F>(source: F): F {
    if (this.owner !== undefined) this.#owners = [...this.#owners, source, this.owner];
    return source;
  }

  private ask<T>(source: (grant?: Grant) => T, grant: Grant | undefined): T | undefined {
    if (!grant?.parts) return source();
    const at = this.#owners.indexOf(source);
    if (at < 0) return source(grant);
    return hasPart(grant, this.#owners[at + 1] as string) ? source() : undefined;
  }
}

function statusOf(parts: readonly PartWithStatus[], grant?: Grant): Json {
  const status: Record<string, Json> = {};
  for (const part of shownTo(grant, parts)) status[part.name] = part.status();
  return status;
}

function warningsOf(parts: readonly PartWithStatus[], grant?: Grant): string[] {
  const warnings: string[] = [];
  for (const part of shownTo(grant, parts)) {
    try {
      const warning = part.warning();
      if (warning) warnings.push(warning);
    } catch (thrown) {
      warnings.push(messageOf(thrown));
    }
  }
  return warnings;
}
