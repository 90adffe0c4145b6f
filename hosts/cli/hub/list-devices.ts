import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../../drivers/core/outcome.js";
import { checkArguments, inputSchema } from "../../../drivers/core/parameters.js";
import type { Board, Caller } from "./board.js";
import type { Directory } from "./directory.js";
import { jsonResult, rejected } from "./results.js";

/** Of a longer list only names and presence are given, so that it fits a model's context. */
const MAX_DETAILED = 50;

const PARAMETERS = {
  query: {
    type: "string",
    maxLength: 200,
    optional: true,
    description: "Words that must all be in a board's name, description or parts",
  },
  device: {
    type: "string",
    maxLength: 100,
    optional: true,
    description: "Only this board, with its own description of each of its tools",
  },
} as const;

export const LIST_DEVICES: Tool = {
  name: "list_devices",
  title: "Find boards",
  description:
    "Lists the boards, each with its name, whether it is online, its description and its parts. Every other tool " +
    `takes one of these names as device. A list of over ${MAX_DETAILED} has only names, so narrow it with query.`,
  inputSchema: inputSchema(PARAMETERS) as Tool["inputSchema"],
  annotations: { readOnlyHint: true, openWorldHint: false },
};

export async function listDevices(
  directory: Directory,
  caller: Caller,
  given: JsonObject,
): Promise<CallToolResult> {
  const args = checkArguments(PARAMETERS, given);
  if (typeof args === "string") return rejected("bad_argument", args);
  const words = (args.query ?? "").toLowerCase().split(/[\s,]+/);
  const found = directory
    .boardsOf(caller)
    .filter(({ name }) => name === (args.device ?? name))
    .map((board) => ({ board, entry: entryOf(board, caller) }))
    .filter(({ entry: { name, profile, description, parts, notes } }) => {
      const text = [name, profile, description, parts, notes].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .sort((a, b) => (a.board.name < b.board.name ? -1 : 1));
  const devices = found.map(async ({ board, entry }) => {
    if (found.length > MAX_DETAILED) return { name: entry.name, online: entry.online };
    if (args.device === undefined) return entry;
    const tools = (await directory.toolsOf(board, caller)).map(
      ({ name, description, inputSchema }) => ({ name, description, inputSchema }),
    );
    return { ...entry, tools };
  });
  return jsonResult({ devices: await Promise.all(devices), warnings: directory.warnings() });
}

/** A token for some parts is shown nothing of the others. */
function entryOf({ name, isOnline, problem, about }: Board, { hash }: Caller) {
  const only = about?.tokens.find((token) => token.hash === hash)?.only;
  return {
    name,
    online: isOnline,
    problem,
    profile: about?.board === name ? undefined : about?.board,
    description: about?.description || undefined,
    parts: only ?? about?.parts,
    notes: (!only && about?.notes) || undefined,
  };
}
