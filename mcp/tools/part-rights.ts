/** What a tool shows and allows to a caller who has only some parts. */
import type { JsonObject } from "../../drivers/core/outcome.js";
import type { Parameters } from "../../drivers/core/parameters.js";
import { hasPart, partOf, type Grant } from "../../drivers/core/rights.js";

export interface AboutParts {
  readonly parameters: Parameters;
  readonly partArgument?: string;
}

/** The names that its part argument takes. */
export function choicesOf({ parameters, partArgument }: AboutParts): readonly string[] {
  const parameter = partArgument === undefined ? undefined : parameters[partArgument];
  return parameter && "enum" in parameter ? parameter.enum : [];
}

/**
 * The part that a call uses, for a tool with a part argument. A call that names none, and the tool
 * as a whole, count as using the first that the caller has.
 */
export function partUsed(tool: AboutParts, grant: Grant, args?: JsonObject): string | undefined {
  const choices = choicesOf(tool);
  const given = args?.[tool.partArgument!];
  const isAbsent =
    typeof given !== "string" || (!choices.includes(given) && (!given || given === "null"));
  const name = isAbsent
    ? choices.find((each) => hasPart(grant, each))
    : choices.find((each) => each === given);
  return name && partOf(name);
}

/** `parameters`, with only the caller's parts to choose from. */
export function narrowed(
  parameters: Parameters,
  tool: AboutParts,
  grant: Grant | undefined,
): Parameters {
  const { partArgument } = tool;
  if (!grant?.parts || partArgument === undefined) return parameters;
  const choices = choicesOf(tool).filter((name) => hasPart(grant, name));
  return {
    ...parameters,
    [partArgument]: { ...parameters[partArgument], enum: choices },
  } as Parameters;
}
