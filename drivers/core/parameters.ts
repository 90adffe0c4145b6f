import type { JsonObject } from "./outcome.js";
import { meaningOf, quote, whyMissing, whyNot } from "./schema.js";

/**
 * An argument that no input schema lists arrives under this key, with its name as the value.
 * XS never frees a property name, so a client must not be able to make new ones.
 */
export const UNKNOWN_ARGUMENT = "";

interface Common<T> {
  readonly description: string;
  readonly default?: T;
  readonly optional?: true;
}

/** One argument. Both the published schema and the check come from it. */
export type Parameter =
  | (Common<boolean> & { readonly type: "boolean" })
  | (Common<number> & {
      readonly type: "integer" | "number";
      readonly minimum: number;
      readonly maximum: number;
    })
  | (Common<string> & { readonly type: "string"; readonly enum: readonly string[] })
  | (Common<string> & { readonly type: "string"; readonly maxLength: number });

export type Parameters = Readonly<Record<string, Parameter>>;

type TypeOf<P> = P extends { enum: readonly (infer Choice)[] }
  ? Choice
  : P extends { type: "string" }
    ? string
    : P extends { type: "boolean" }
      ? boolean
      : number;

export type Arguments<P extends Parameters> = {
  readonly [Name in keyof P]: P[Name] extends { optional: true }
    ? TypeOf<P[Name]> | undefined
    : TypeOf<P[Name]>;
};

export function inputSchema(parameters: Parameters): JsonObject {
  const properties: Record<string, JsonObject> = {};
  for (const name in parameters) {
    const parameter = parameters[name];
    // Copied, because XS cannot turn a preloaded list into JSON.
    const choices = "enum" in parameter ? [...parameter.enum] : undefined;
    properties[name] = {
      ...parameter,
      description: describe(parameter),
      enum: choices,
      optional: undefined,
    };
  }
  const required = Object.keys(parameters).filter((name) => isRequired(parameters[name]));
  return { type: "object", properties, required, additionalProperties: false };
}

/** Some hosts drop ranges and defaults from a schema, so its text repeats them. */
function describe(parameter: Parameter): string {
  const facts = [];
  if ("minimum" in parameter) facts.push(`${parameter.minimum} to ${parameter.maximum}`);
  if ("maxLength" in parameter) facts.push(`at most ${parameter.maxLength} characters`);
  if (parameter.default !== undefined) facts.push(`default ${parameter.default}`);
  return facts.length > 0
    ? `${parameter.description} (${facts.join(", ")})`
    : parameter.description;
}

/** The arguments as they were meant, or a sentence that names the wrong one and what is allowed. */
export function checkArguments<P extends Parameters>(
  parameters: P,
  given: JsonObject,
  names: readonly string[] = Object.keys(parameters),
): Arguments<P> | string {
  // By index, and with few looks by name: each takes XS several times as long.
  const checked: Record<string, unknown> = {};
  let knownCount = 0;
  let problem: string | undefined;
  for (let index = 0; index < names.length; index++) {
    const name = names[index];
    const parameter: Parameter = parameters[name];
    const value = given[name];
    // A function is what every object inherits, such as `valueOf`.
    if (value !== undefined && typeof value !== "function") {
      knownCount++;
      if ((value !== null && value !== "" && value !== "null") || !meansAbsent(parameter, value)) {
        if ((checked[name] = meaningOf(parameter, value)) === undefined)
          problem ??= `${name} ${whyNot(parameter, value)}`;
        continue;
      }
    }
    if ((checked[name] = parameter.default) === undefined && !parameter.optional)
      problem ??= `${name} ${whyMissing(parameter)}`;
  }
  const givenNames = Object.keys(given);
  const unknown =
    givenNames.length > knownCount ? givenNames.find((name) => !names.includes(name)) : undefined;
  if (unknown !== undefined)
    return `there is no argument ${quote(unknown === UNKNOWN_ARGUMENT ? given[unknown] : unknown)}; this tool takes ${names.join(", ") || "none"}`;
  if (problem) return problem;
  return checked as Arguments<P>;
}

/** Says what is wrong with the arguments of a call, with no need of hardware. */
export type CallCheck = (given: JsonObject) => string | undefined;

/** `further` has the rules that depend on more than one argument. */
export function callCheck<const P extends Parameters>(
  parameters: P,
  further?: (args: Arguments<P>) => string | undefined,
): CallCheck {
  return (given) => {
    const args = checkArguments(parameters, given);
    return typeof args === "string" ? args : further?.(args);
  };
}

/** `given` without the unknown and optional arguments that do not fit, and the names of those. */
export function withoutMisfits(
  parameters: Parameters,
  given: JsonObject,
): { kept: JsonObject; dropped: string[] } {
  const kept: Record<string, unknown> = {};
  const dropped: string[] = [];
  for (const name in given) {
    const parameter = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
    const fits =
      parameter && (isRequired(parameter) || meaningOf(parameter, given[name]) !== undefined);
    if (fits) kept[name] = given[name];
    else if (!parameter) dropped.push(quote(name === UNKNOWN_ARGUMENT ? given[name] : name));
    else if (!meansAbsent(parameter, given[name])) dropped.push(name);
  }
  return { kept, dropped };
}

/**
 * Models fill in optional arguments that they do not need. A choice that is really named so stays a
 * choice.
 */
function meansAbsent(parameter: Parameter, value: unknown): boolean {
  if (value !== null && value !== "" && value !== "null") return false;
  return (
    !isRequired(parameter) && !("enum" in parameter && parameter.enum.includes(value as string))
  );
}

function isRequired(parameter: Parameter): boolean {
  return !parameter.optional && parameter.default === undefined;
}
