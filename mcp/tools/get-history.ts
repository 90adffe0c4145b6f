import type { Actions } from "../../drivers/core/actions.js";
import { HISTORY_PAGE_BYTES } from "../../drivers/core/limits.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import { checkArguments, inputSchema } from "../../drivers/core/parameters.js";
import { partOf, whyForbidden, type Grant } from "../../drivers/core/rights.js";
import { entryOf, isAction, type Packed } from "../../drivers/journal/entries.js";
import type { Journal } from "../../drivers/journal/journal.js";
import { Reader } from "../../drivers/journal/reader.js";
import { NEWEST } from "../../drivers/journal/rings.js";
import type { Pieces } from "../protocol/pieces.js";
import type { Tool, ToolCall, ToolDescription, ToolResult } from "../protocol/tool.js";
import { envelopeResult } from "./envelope.js";

const PARAMETERS = {
  name: { type: "string", maxLength: 64, optional: true, description: "Only this part" },
  since: { type: "string", maxLength: 40, optional: true, description: "ISO time, or as 30m, 8h" },
  limit: { type: "integer", minimum: 1, maximum: 200, default: 20, description: "Entries" },
  cursor: { type: "string", maxLength: 10, optional: true, description: "For the next page" },
} as const;
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 } as const;
/** Entries that a page passes over before it ends early, which bounds the work for one. */
const MAX_PASSED_OVER = 100;
/** An entry may be stored this long after a later one. */
const DISORDER_MS = 10_000;

/** The oldest moment that is wanted: by the time of day, by this boot's uptime, or by both. */
interface Since {
  readonly timeMs?: number;
  readonly uptimeMs?: number;
}

interface Query {
  readonly parts: readonly string[] | undefined;
  readonly since: Since | undefined;
  readonly limit: number;
  readonly beforeSerial: number;
  readonly isAdmin: boolean;
  readonly warning: string | undefined;
}

export class GetHistory implements Tool {
  constructor(private readonly actions: Actions) {}

  get name(): string {
    return "get_history";
  }

  get immediate(): boolean {
    return true;
  }

  describe(): ToolDescription {
    return {
      title: "Read the journal",
      description: "Lists stored actions, input changes and restarts, newest first.",
      inputSchema: inputSchema(PARAMETERS),
      outputSchema: { type: "object" },
      annotations: { readOnlyHint: true, openWorldHint: false },
    };
  }

  call(given: JsonObject, call: ToolCall): undefined {
    const { grant } = call;
    const { journal } = this.actions;
    const args = checkArguments(PARAMETERS, given);
    if (typeof args === "string") return call.respond(this.refuse("bad_argument", args, grant));
    const { name, limit, cursor } = args;
    const forbidden = name && whyForbidden(grant, name, false);
    if (forbidden) return call.respond(this.refuse("forbidden", forbidden, grant));
    const since = args.since === undefined ? undefined : sinceOf(args.since, journal);
    const isCursor = cursor === undefined || (/^\d+$/.test(cursor) && Number(cursor) <= NEWEST);
    const problem = isCursor ? since : "cursor must be the cursor of an earlier page";
    if (typeof problem === "string")
      return call.respond(this.refuse("bad_argument", problem, grant));
    journal.flush();
    const query = {
      parts: name === undefined ? grant.parts : [partOf(name)],
      since: problem,
      limit,
      // Fixed now, because the page is made twice: as text, and as structured content.
      beforeSerial: cursor === undefined ? (journal.rings?.nextSerial ?? 0) : Number(cursor),
      isAdmin: grant.role === "admin",
      warning: journal.warning(),
    };
    return call.respond({ jsonPieces: () => new Page(journal, query) });
  }

  refuse(code: string, message: string, grant: Grant): ToolResult {
    return envelopeResult(this.actions.refuse(this.name, code, message, { grant }));
  }
}

/** Or what is wrong with the text. */
function sinceOf(text: string, { timeOfDayMs, uptimeMs }: Journal): Since | string {
  const [, count, unit] = /^\s*(\d+(?:\.\d+)?) ?([smhd])\s*$/.exec(text) ?? [];
  if (count) {
    const agoMs = Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS];
    return {
      timeMs: timeOfDayMs() ? timeOfDayMs() - agoMs : undefined,
      uptimeMs: uptimeMs - agoMs,
    };
  }
  // The device knows no time zone, so a time of day must bring its own.
  const isIso = /^\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.test(text);
  // oxlint-disable-next-line no-restricted-globals -- it only reads a date
  const timeMs = isIso ? Date.parse(text) : NaN;
  if (!Number.isNaN(timeMs)) return { timeMs };
  return "since must be a time with its zone, such as 2030-01-31T22:00:00Z, or a span such as 90s, 30m, 8h or 2d";
}

/** The JSON of one page. Only the entry that is being sent is in memory. */
class Page implements Pieces<string> {
  private reader: Reader | undefined;
  private count = 0;
  private passedOver = 0;
  private isDone = false;

  constructor(
    private readonly journal: Journal,
    private readonly query: Query,
  ) {}

  get heldBytes(): number {
    return HISTORY_PAGE_BYTES;
  }

  pull(): string | undefined {
    if (this.isDone) return undefined;
    const { beforeSerial, parts, limit, warning } = this.query;
    const { rings } = this.journal;
    const reader = (this.reader ??= rings && new Reader(rings, beforeSerial, parts));
    const start = this.count === 0 ? '{"entries":[' : "";
    let cursor: string | undefined;
    for (let packed; reader;) {
      const { serial } = reader;
      if (!(packed = reader.read())) break;
      const earlyMs = this.tooEarlyMs(packed);
      if (earlyMs > DISORDER_MS) break;
      if (this.count === limit || this.passedOver === MAX_PASSED_OVER) {
        cursor = String(serial);
        break;
      }
      if (earlyMs > 0 || !this.mayShow(packed)) this.passedOver++;
      else return (this.count++ === 0 ? start : ",") + JSON.stringify(entryOf(packed));
    }
    this.isDone = true;
    const rest = JSON.stringify({ cursor, warning }).slice(1);
    return `${start}]${rest === "}" ? "" : ","}${rest}`;
  }

  /** By how much it is older than `since`. One that cannot be dated is not. */
  private tooEarlyMs([id, , , , timeMs, uptimeMs]: Packed): number {
    const { since } = this.query;
    if (since?.uptimeMs !== undefined) {
      if (id.startsWith(this.journal.bootId)) return since.uptimeMs - uptimeMs;
      if (since.uptimeMs > 0) return Infinity;
    }
    return timeMs && since?.timeMs ? since.timeMs - timeMs : 0;
  }

  private mayShow(packed: Packed): boolean {
    if (this.query.isAdmin || isAction(packed)) return true;
    const { type } = packed[6];
    return type !== "access_refused" && !type.startsWith("token_");
  }
}
