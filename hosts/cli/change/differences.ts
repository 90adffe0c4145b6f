import { isDeepStrictEqual } from "node:util";

/** A line for each key that differs: + for one that comes, - for one that goes, ~ for a change. */
export function differences(before: unknown, after: unknown, field = ""): string[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (before === undefined) return [`+ ${field}: ${JSON.stringify(after)}`];
  if (after === undefined) return [`- ${field}`];
  if (!isKeyed(before) || !isKeyed(after))
    return [`~ ${field}: ${JSON.stringify(before)} -> ${JSON.stringify(after)}`];
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
    differences(before[key], after[key], field ? `${field}.${key}` : key),
  );
}

function isKeyed(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
