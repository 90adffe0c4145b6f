import { STATELESS_META } from "../transport/wire.js";

/** One request of revision 2026-07-28 over real HTTP. Gives the reply with the HTTP `status`. */
export async function askStateless({ http }, method, params = {}, capabilities = {}, signal) {
  const name = params.name ?? params.taskId;
  const _meta = { ...STATELESS_META, "io.modelcontextprotocol/clientCapabilities": capabilities };
  const response = await fetch(http, {
    method: "POST",
    signal,
    headers: {
      "MCP-Protocol-Version": "2026-07-28",
      "Mcp-Method": method,
      ...(name && { "Mcp-Name": name }),
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }),
  });
  return { status: response.status, ...(await response.json()) };
}
