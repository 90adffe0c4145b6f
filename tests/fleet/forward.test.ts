import { forward } from "../../hosts/cli/hub/forward.js";
import { REQUEST_ID } from "../../mcp/tools/requests.js";

const TOOL = { name: "set_relay", inputSchema: { properties: { request_id: REQUEST_ID } } };
const result = (structuredContent) => ({ type: "result", result: { structuredContent } });
const refused = (code) => result({ status: "rejected", error: { code, message: code } });

test.each([
  ["out_of_memory", "confirmed", 3],
  ["forbidden", "timeout", 2],
])("a lost call whose repeat is refused as %s ends as %s", async (code, status, askCount) => {
  const answers = [{ type: "lost", cause: "cut" }, refused(code), result({ status: "confirmed" })];
  const ids = [];
  const board = {
    ask: async (_caller, { params }) => answers[ids.push(params.arguments.request_id) - 1],
  };
  const { structuredContent } = await forward(board, { name: "owner" }, TOOL, { args: {} });
  expect([structuredContent.status, ids]).toEqual([status, Array(askCount).fill(ids[0])]);
});
