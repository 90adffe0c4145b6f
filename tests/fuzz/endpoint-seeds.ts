import { paddedPing, rpc, STATELESS_META as _meta, toolCall } from "../transport/wire.js";

const uri = "test://state";

export const MESSAGES = [
  rpc(0, "initialize", { protocolVersion: "2025-03-26", capabilities: {} }),
  rpc("a", "tools/list"),
  toolCall(1, "echo", { value: [{ é: "\\" }], other: 1 }, { progressToken: 1 }),
  toolCall(2, "hold", {}, _meta),
  rpc(undefined, "notifications/cancelled", { requestId: 2 }),
  rpc(3, "resources/read", { uri }),
  rpc(4, "resources/subscribe", { uri }),
  rpc(5, "subscriptions/listen", { _meta, notifications: { resourceSubscriptions: [uri] } }),
  rpc(6, "server/discover", { _meta }),
  `[${rpc(7, "ping")},${rpc(8, "resources/list")}]`,
  `{"id":9,"params":${"[".repeat(33)}`,
  paddedPing(10, 1100),
];
