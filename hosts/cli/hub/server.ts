import {
  INVALID_PARAMS,
  ProtocolError,
  Server,
  type CallToolRequest,
  type CallToolResult,
  type Progress,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { quote } from "../../../drivers/core/schema.js";
import { SENT_MS_AGO } from "../../../mcp/protocol/message-parser.js";
import { STATUSES_EXPLAINED } from "../../../mcp/tools/instructions.js";
import { VERSION } from "../version.js";
import type { Caller } from "./board.js";
import type { Directory } from "./directory.js";
import { forward } from "./forward.js";
import { LIST_DEVICES, listDevices } from "./list-devices.js";
import { DEVICE, OWN_DEVICE } from "./merge-tools.js";
import { rejected } from "./results.js";

const INSTRUCTIONS =
  "This hub serves many boards. Find one with list_devices, by name, description or part, and pass its name as " +
  `device to any other tool. ${STATUSES_EXPLAINED}`;

/** The low-level server, because the tools change with the fleet and each board checks its own. */
export function createServer(directory: Directory, caller: Caller, listChanged: boolean): Server {
  const server = new Server(
    { name: "readback-hub", title: "Readback hub", version: VERSION },
    { capabilities: { tools: { listChanged } }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler("tools/list", async () => {
    const tools = await directory.mergedTools(caller);
    return { tools: [LIST_DEVICES, ...tools.filter(({ name }) => name !== LIST_DEVICES.name)] };
  });
  server.setRequestHandler("tools/call", ({ params }, context) =>
    callTool(directory, caller, params, context),
  );
  return server;
}

async function callTool(
  directory: Directory,
  caller: Caller,
  { name, arguments: given = {} }: CallToolRequest["params"],
  { mcpReq }: ServerContext,
): Promise<CallToolResult> {
  if (name === LIST_DEVICES.name) return listDevices(directory, caller, given);
  const { [DEVICE]: device, [OWN_DEVICE]: own, ...args } = given;
  const boards = typeof device === "string" ? directory.named(device, caller) : [];
  const [board] = boards;
  const tool = boards.length === 1 && board.tools.find((each) => each.name === name);
  if (!tool) {
    const isListed = directory.boardsOf(caller).some(({ about }) => about?.tools.includes(name));
    if (board && !board.isOnline) return rejected("offline", board.problem!);
    if (!isListed) throw new ProtocolError(INVALID_PARAMS, `Unknown tool: ${name.slice(0, 64)}`);
    return rejected("bad_argument", whyNoBoard(device, boards.length, name));
  }
  if (own !== undefined) args[DEVICE] = own;
  const { progressToken, [SENT_MS_AGO]: ago } = mcpReq._meta ?? {};
  let shown = -Infinity;
  const onProgress = (progress: Progress): void => {
    // It must rise, even across a repeat.
    if (progress.progress <= shown) return;
    shown = progress.progress;
    const params = { ...progress, progressToken };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  // The SDK also aborts its signal after the answer, which must cancel nothing.
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  if (mcpReq.signal.aborted) cancel();
  mcpReq.signal.addEventListener("abort", cancel);
  try {
    return await forward(board, caller, tool, {
      args,
      sentMsAgo: typeof ago === "number" ? ago : undefined,
      signal: controller.signal,
      onProgress: progressToken === undefined ? undefined : onProgress,
    });
  } finally {
    mcpReq.signal.removeEventListener("abort", cancel);
  }
}

function whyNoBoard(device: unknown, count: number, tool: string): string {
  if (typeof device !== "string") return "device must be a board's name; list_devices has them";
  if (count === 0) return `there is no board ${quote(device)}; list_devices has their names`;
  if (count === 1) return `the board ${device} has no tool ${tool}`;
  return `${count} boards are named ${device}; the hub must be started with --device NAME=URL`;
}
