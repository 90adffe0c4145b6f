/** From a tool's schema to the fields of its form, and from what was typed to its arguments. */
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { takesRequestId } from "../../cli/retry.js";
import type { Args } from "./firmware.js";
import { numberIn } from "./format.js";

/** Where a form starts, for the arguments that have no default. */
const EXAMPLES: Record<string, number | undefined> = {
  volume: 80,
  frequency_hz: 440,
  duration_ms: 1000,
  angle: 150,
  brightness: 60,
};

export interface Property {
  readonly type?: string;
  readonly description?: string;
  readonly enum?: string[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly default?: string | number | boolean;
}

export interface Field extends Property {
  readonly name: string;
  /** It may be left out, and has no default. */
  readonly isOptional: boolean;
  readonly initial: string;
  /** The argument that must be true for this one to mean anything. */
  readonly needs?: string;
}

/** By the field's name. */
export type Texts = Readonly<Record<string, string>>;

/** Without `request_id`, which the page makes up for each call. */
export function fieldsOf({ inputSchema }: Tool): Field[] {
  const properties = Object.entries((inputSchema.properties ?? {}) as Record<string, Property>);
  return properties
    .filter(([name]) => name !== "request_id" || !takesRequestId(inputSchema))
    .map(([name, property]) => {
      const isOptional = !inputSchema.required?.includes(name) && property.default === undefined;
      const example = property.type === "boolean" ? true : (property.enum?.[0] ?? EXAMPLES[name]);
      const initial = isOptional ? "" : String(property.default ?? example ?? "");
      const needs = /^With (\w+): true/.exec(property.description ?? "")?.[1];
      return { ...property, name, isOptional, initial, needs };
    });
}

export function isUnused({ needs }: Field, texts: Texts): boolean {
  return needs !== undefined && texts[needs] === "false";
}

/**
 * Text that is no number is a problem, and never an argument left out, which could mean "no limit".
 * A number out of range is sent: how the firmware rejects it is worth seeing.
 */
export function argumentsOf(
  fields: readonly Field[],
  texts: Texts,
): { args: Args; problems: Texts } {
  const args: Args = {};
  const problems: Record<string, string> = {};
  for (const field of fields) {
    const { name, type } = field;
    const text = texts[name];
    if (text.trim() === "" || isUnused(field, texts)) continue;
    if (type === "boolean") args[name] = text === "true";
    else if (type === "string") args[name] = text;
    else if ((args[name] = numberIn(text)) === undefined)
      problems[name] = `“${text}” is not a number. Type only digits, with no unit.`;
  }
  return { args, problems };
}
