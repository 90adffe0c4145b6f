import { isLimited, type Grant } from "../../drivers/core/rights.js";
import type { Piece, Pieces } from "./pieces.js";
import type { Tool } from "./tool.js";

/** About the longest entry. */
const PIECE_BYTES = 2000;
const LIST_END = "]}}";

/** The entries of `tools/list`, piece by piece: the whole would take a quarter of the XS heap. */
export class ToolListing {
  /** A tool whose entry is made each time, or the entries of several in a row, with their commas. */
  readonly #runs: (Tool | Uint8Array)[] = [];

  /** The entries of `fixed` are made once, and kept outside the XS heap. */
  constructor(
    readonly tools: readonly Tool[],
    fixed: readonly Tool[] = [],
  ) {
    for (let from = 0; from < tools.length;) {
      let to = from;
      while (fixed.includes(tools[to])) to++;
      this.#runs.push(to > from ? keep(tools.slice(from, to)) : tools[to++]);
      from = to;
    }
  }

  /** Fills the empty list at the end of a reply with what this caller may use. */
  fill(emptyList: string, grant: Grant): Pieces<Piece> {
    const start = emptyList.slice(0, -LIST_END.length);
    if (!isLimited(grant)) return new Entries(start, this.#runs);
    const allowed = this.tools.filter((tool) => !tool.forbids?.(grant));
    return new Entries(start, allowed, grant.parts && grant);
  }
}

function entryOf(tool: Tool, grant?: Grant): string {
  return `,${JSON.stringify({ name: tool.name, ...tool.describe(grant) })}`;
}

/** Each entry is made twice, so that only one is on the heap at a time. */
function keep(tools: readonly Tool[]): Uint8Array {
  const bytesOf = (tool: Tool): Uint8Array => new TextEncoder().encode(entryOf(tool));
  const length = tools.reduce((sum, tool) => sum + bytesOf(tool).length, 0);
  const kept = new Uint8Array(new SharedArrayBuffer(length));
  let at = 0;
  for (const tool of tools) {
    const bytes = bytesOf(tool);
    kept.set(bytes, at);
    at += bytes.length;
  }
  return kept;
}

class Entries implements Pieces<Piece> {
  #index = -1;
  /** Within a run. The list's first comma is left out. */
  #at = 1;

  constructor(
    readonly start: string,
    readonly runs: readonly (Tool | Uint8Array)[],
    readonly grant?: Grant,
  ) {}

  pull(): Piece | undefined {
    const index = this.#index;
    const run = this.runs[index];
    const at = this.#at;
    if (run instanceof Uint8Array && at + PIECE_BYTES < run.length)
      return run.subarray(at, (this.#at += PIECE_BYTES));
    this.#index++;
    if (index < 0) return this.start;
    if (!run) return index === this.runs.length ? LIST_END : undefined;
    this.#at = 0;
    if (run instanceof Uint8Array) return run.subarray(at);
    const entry = entryOf(run, this.grant);
    return at ? entry.slice(at) : entry;
  }
}
