import { whatOf, whenOf, type HistoryEntry } from "./history-text.js";
import { Device } from "./device.js";
import type { Endpoint } from "./endpoint.js";
import { EXIT, Failure } from "./failure.js";
import { print, printJson, table, warn } from "./terminal.js";

const PAGE_ENTRIES = 100;
const DEFAULT_ENTRIES = 50;

export interface HistoryFlags {
  readonly name?: string;
  readonly since?: string;
  readonly limit?: number;
  readonly json?: boolean;
}

interface Page {
  readonly entries?: readonly HistoryEntry[];
  readonly cursor?: string;
  readonly warning?: string;
  readonly error?: { readonly code: string; readonly message: string };
}

export async function history(endpoint: Endpoint, flags: HistoryFlags): Promise<void> {
  const { name, json, limit = flags.since ? Infinity : DEFAULT_ENTRIES } = flags;
  const since = flags.since && withZone(flags.since);
  const entries: HistoryEntry[] = [];
  let page: Page = {};
  await Device.use(endpoint, async (device) => {
    if (!device.has("get_history"))
      throw new Failure("This device keeps no journal. Its firmware is older than this command.");
    do {
      const wanted = Math.min(PAGE_ENTRIES, limit - entries.length);
      const result = await device.call("get_history", {
        name,
        since,
        limit: wanted,
        cursor: page.cursor,
      });
      page = result.structuredContent as Page;
      if (page.error) throw new Failure(`${page.error.message}.`, exitCodeFor(page.error.code));
      entries.push(...(page.entries ?? []));
    } while (page.cursor && entries.length < limit);
  });
  if (page.warning) warn(page.warning);
  if (json) return printJson({ entries });
  const rows = entries.map((entry) => [whenOf(entry), entry.caller ?? "", whatOf(entry)]);
  print(rows.length > 0 ? table(rows) : "The journal has no such entries.");
  if (page.cursor) warn("There are older entries. --limit or --since shows more.");
}

/** A date or time with no zone is this computer's. */
function withZone(text: string): string {
  const local = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*))?$/.exec(text);
  return (local && new Date(`${local[1]}T${local[2] ?? "00:00"}`).toJSON()) ?? text;
}

function exitCodeFor(code: string): number {
  return code === "forbidden" ? EXIT.refused : code === "bad_argument" ? EXIT.usage : EXIT.failed;
}
