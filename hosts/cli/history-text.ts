/** An entry of `get_history` in words. The workbench page uses it too. */

export interface HistoryEntry {
  readonly type: string;
  readonly time: string | null;
  readonly boot: string;
  readonly uptime_ms: number;
  readonly caller?: string;
  readonly error?: { readonly code: string; readonly message: string };
  readonly [field: string]: unknown;
}

const SHARED_FIELDS = ["type", "time", "boot", "uptime_ms", "caller"];
/** Targets that no caller gave, and that would read as outcomes. */
const GOALS: readonly unknown[] = ["passed", "started", "finished", "stopped", "safe", "recorded"];

/** In this computer's time zone, or by uptime if the device did not know the time. */
export function whenOf({ time, boot, uptime_ms }: HistoryEntry): string {
  // Swedish dates are written as ISO's are.
  return time ? new Date(time).toLocaleString("sv") : `${boot} +${(uptime_ms / 1000).toFixed(1)} s`;
}

/** A call in a few words, such as "set_cover garage → open". */
export function askedOf(tool: string, name: unknown, target: unknown): string {
  // A word is what was aimed at, and must not read as what came of it.
  const aim = GOALS.includes(target) ? null : typeof target === "string" ? `→ ${target}` : target;
  return [tool, name === tool ? null : name, aim]
    .filter((word) => word !== null && word !== undefined)
    .map(String)
    .join(" ");
}

export function whatOf(entry: HistoryEntry): string {
  const { type, tool, name, target, status, error, state, action_id, active } = entry;
  if (type === "input")
    return `${String(name)} ${active === null ? "cannot be read" : active ? "is active" : "is idle"}`;
  if (type === "action") {
    const why = error ? ` (${error.code}): ${error.message}` : state ? `: ${state as string}` : "";
    return `${askedOf(String(tool), name, target)}: ${String(status)}${why} [${String(action_id)}]`;
  }
  const fields = Object.entries(entry).filter(([key]) => !SHARED_FIELDS.includes(key));
  const facts = fields.map(([key, value]) => `${key.replaceAll("_", " ")} ${String(value)}`);
  return `${type.replaceAll("_", " ")}${facts.length > 0 ? ": " : ""}${facts.join(", ")}`;
}
