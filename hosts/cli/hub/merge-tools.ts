/** One entry for each tool, however many boards have it. */
import { isDeepStrictEqual } from "node:util";
import type { Tool } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../../drivers/core/outcome.js";

export const DEVICE = "device";
/** What the hub calls a maker's own argument `device`. */
export const OWN_DEVICE = "own_device";

/** More choices than these would crowd out the rest of the model's context. */
const MAX_CHOICES = 48;
const DEVICE_SCHEMA = { type: "string", description: "The board's name, from list_devices" };
const DIFFERS = "The rest differs between boards: list_devices with device gives one board's own.";

export function mergeTools(tools: Iterable<Tool>): Tool[] {
  const byName = new Map<string, Set<Tool>>();
  for (const tool of tools) byName.set(tool.name, (byName.get(tool.name) ?? new Set()).add(tool));
  // In an order that does not depend on which board came first, so that all hubs agree.
  const inOrder = (variants: Set<Tool>): Tool[] =>
    Array.from(variants, (tool) => [JSON.stringify(tool), tool] as const)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, tool]) => tool);
  return [...byName.keys()].sort().map((name) => merge(inOrder(byName.get(name)!)));
}

function merge(variants: readonly Tool[]): Tool {
  const [first] = variants;
  const schemas = variants.map(({ inputSchema }) => inputSchema);
  const shown = (name: string): string => (name === DEVICE ? OWN_DEVICE : name);
  const names = new Set(schemas.flatMap(({ properties = {} }) => Object.keys(properties)));
  const properties = Array.from(names, (name) => [
    shown(name),
    mergeParameter(
      schemas.flatMap<JsonObject>((it) => (it.properties?.[name] as JsonObject) ?? []),
    ),
  ]);
  const required = [...names].filter((name) => schemas.every((it) => it.required?.includes(name)));
  const hints = variants.map(({ annotations = {} }) => annotations);
  return {
    name: first.name,
    title: first.title,
    description: mergeDescription(variants.map(({ description = "" }) => description)),
    inputSchema: {
      type: "object",
      properties: Object.fromEntries([[DEVICE, DEVICE_SCHEMA], ...properties]),
      required: [DEVICE, ...required.map(shown)],
      additionalProperties: false,
    },
    outputSchema: common(variants.map(({ outputSchema }) => outputSchema)),
    // Each hint is the most cautious that any board gives.
    annotations: common(hints) ?? {
      readOnlyHint: hints.every((each) => each.readOnlyHint),
      idempotentHint: hints.every((each) => each.idempotentHint),
      destructiveHint: hints.some((each) => each.destructiveHint !== false),
      openWorldHint: hints.some((each) => each.openWorldHint !== false),
    },
  };
}

/** It allows whatever any board does. The board itself checks the call. */
function mergeParameter(schemas: readonly JsonObject[]): JsonObject {
  const same = common(schemas);
  if (same) return same;
  const all = <T>(key: string): T[] => schemas.map((schema) => schema[key] as T);
  const widest = (key: string, pick: typeof Math.min): number | undefined =>
    all(key).every(Number.isFinite) ? pick(...all<number>(key)) : undefined;
  const choices = [...new Set(all<unknown[]>("enum").flat())];
  const hasChoices = all("enum").every(Array.isArray) && choices.length <= MAX_CHOICES;
  // What follows in brackets is one board's range.
  const words = all("description").map((text) => String(text).replace(/ \([^(]*\)$/, ""));
  return {
    type: common(all("type")),
    description: `${words[0]} (what is allowed differs between boards)`,
    enum: hasChoices ? choices : undefined,
    minimum: widest("minimum", Math.min),
    maximum: widest("maximum", Math.max),
    maxLength: widest("maxLength", Math.max),
    default: common(all("default")),
  };
}

/** Keeps only what is true of every board. A list of parts follows the opening's colon. */
function mergeDescription(texts: readonly string[]): string {
  const same = common(texts);
  if (same !== undefined) return same;
  const sentences = texts.map((text) => text.split(/(?<=\.) (?=[A-Z])/));
  const shared = sentences[0].filter((each) => sentences.every((list) => list.includes(each)));
  const opening = common(texts.map((text) => text.split(/[:.]( |$)/)[0]));
  const lacksOpening = opening && !shared[0]?.startsWith(opening);
  return [...(lacksOpening ? [`${opening}.`] : []), ...shared, DIFFERS].join(" ");
}

function common<T>(values: readonly T[]): T | undefined {
  return values.every((value) => isDeepStrictEqual(value, values[0])) ? values[0] : undefined;
}
