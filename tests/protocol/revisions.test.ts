import { BATCH, NOTHING, ROOM_FOR_OTHERS, sum } from "../../drivers/core/limits.js";
import { Memory } from "../../drivers/core/memory.js";
import { startRig } from "../transport/rig.js";
import { head, post, rpc, STATELESS_META as _meta, toolCall } from "../transport/wire.js";

const REVISIONS = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const mirrors = (method, name) => ({
  "MCP-Protocol-Version": "2026-07-28",
  "Mcp-Method": method,
  "Mcp-Name": name,
});
const batchOf = (...texts) => `[${texts.join(",")}]`;

let rig;
beforeEach(() => (rig = startRig()));

describe("initialize", () => {
  test.each([
    ...REVISIONS.slice(1).map((each) => [each, each]),
    ["2026-07-28", "2025-11-25"],
    ["1999", "2025-11-25"],
  ])("asking for %s agrees on %s", (protocolVersion, agreed) => {
    expect(rig.webSocket().say(rpc(1, "initialize", { protocolVersion })).result).toEqual({
      protocolVersion: agreed,
      serverInfo: { name: "fixtures", version: "1" },
      capabilities: { tools: { listChanged: true }, resources: { subscribe: true } },
      instructions: "For tests.",
    });
  });

  test("is not needed before a call, and neither are Accept and Content-Type", () => {
    expect(rig.request(post(toolCall(1, "echo", { value: 5 }))).message.result).toEqual({
      content: [],
      structuredContent: { value: 5 },
    });
  });

  test("a session outlives a restart, and an id that was never issued gets 404", () => {
    expect(startRig().request(post(rpc(1, "ping"), rig.session())).status).toBe(200);
    expect(rig.request(post(rpc(1, "ping"), { "Mcp-Session-Id": "made-up" })).status).toBe(404);
  });

  test("an unknown version header gets 400 and the list", () => {
    expect(rig.request(post(rpc(1, "ping"), { "MCP-Protocol-Version": "1999" }))).toMatchObject({
      status: 400,
      message: {
        id: 1,
        error: { code: -32022, data: { supported: REVISIONS, requested: "1999" } },
      },
    });
  });
});

describe("batches", () => {
  test.each(REVISIONS.slice(1))(
    "after agreeing on %s, over either transport",
    (protocolVersion) => {
      const expected =
        protocolVersion === "2025-03-26" ? [{ id: 1, result: {} }] : { error: { code: -32600 } };
      const batch = batchOf(rpc(1, "ping"));
      expect(rig.webSocket().say(rpc(0, "initialize", { protocolVersion }), batch)).toMatchObject(
        expected,
      );
      expect(rig.request(post(batch, rig.session(protocolVersion))).message).toMatchObject(
        expected,
      );
    },
  );

  test("one reply holds every answer, once the slowest has come", () => {
    const socket = rig.webSocket();
    const members = [
      toolCall(1, "hold"),
      rpc(undefined, "note"),
      "5",
      rpc(2, "tools/list"),
      toolCall(3, "echo", { typo: 1 }),
      rpc(4, "initialize"),
    ];
    expect(socket.say(batchOf(...members))).toBeUndefined();
    expect(rig.request(post(batchOf(rpc(1, "ping")))).message).toMatchObject([
      { id: 1, result: {} },
    ]);
    rig.held[0].finish();
    expect(socket.seen.messages).toMatchObject([
      [
        { error: { code: -32600 } },
        { id: 2, result: { tools: { length: 3 } } },
        { id: 3, result: { structuredContent: { "": "typo" } } },
        { id: 4, error: { code: -32600 } },
        { id: 1, result: {} },
      ],
    ]);
  });

  test("one whose client has gone does not block the next", () => {
    rig.request(post(batchOf(toolCall(1, "hold"))));
    expect(rig.request(post(batchOf(rpc(undefined, "note")))).status).toBe(202);
  });

  test("when the heap cannot hold its replies, they go ahead of the slowest, over either transport", () => {
    const memory = new Memory();
    rig = startRig({ memory });
    memory.limitTo({ shared: sum([1, ROOM_FOR_OTHERS], [3, BATCH]), roomToRun: NOTHING });
    const batch = batchOf(
      toolCall(1, "hold"),
      toolCall(2, "echo", { value: "x".repeat(3 * BATCH.bytes) }),
    );
    for (const socket of [rig.webSocket(), rig.connect()]) {
      if (socket.writes.length > 0) socket.say(batch);
      else socket.send(post(batch));
      rig.held.at(-1).finish();
      expect(socket.seen.messages).toMatchObject([[{ id: 2 }], [{ id: 1 }]]);
    }
  });

  test.each([0, 11])("one of %i messages is refused whole", (count) => {
    expect(rig.request(post(batchOf(...Array(count).fill(toolCall(1, "hold"))))).status).toBe(400);
    expect(rig.held).toEqual([]);
  });
});

describe("2026-07-28", () => {
  test.each([
    ["server/discover", {}, { supportedVersions: REVISIONS, instructions: "For tests." }],
    ["tools/list", {}, { tools: { length: 3 } }],
    ["resources/list", {}, { resources: [{ uri: "test://state" }] }],
    ["resources/templates/list", {}, { resourceTemplates: [] }],
    ["resources/read", { uri: "test://state" }, { ttlMs: 0, contents: [{ text: "now" }] }],
  ])("%s says how long it may be cached, over either transport", (method, params, fields) => {
    const text = rpc(1, method, { ...params, _meta });
    const response = rig.request(
      post(text, { ...mirrors(method, params.uri), "Mcp-Session-Id": "ignored" }),
    );
    expect(response.headers).not.toHaveProperty("mcp-session-id");
    expect(response.message.result).toMatchObject({
      resultType: "complete",
      ttlMs: expect.any(Number),
      cacheScope: "private",
      ...fields,
    });
    expect(rig.webSocket().say(text)).toEqual(response.message);
  });

  test.each([
    { "MCP-Protocol-Version": undefined },
    { "MCP-Protocol-Version": "2025-11-25" },
    { "Mcp-Method": undefined },
    { "Mcp-Method": "Tools/Call" },
    { "Mcp-Name": undefined },
    { "Mcp-Name": "echo" },
    { "Mcp-Name": "=?base64?aG9sZA?=" },
    { "Mcp-Name": "=?base64?aG9s!A==?=" },
  ])("with the headers %j nothing runs", (wrong) => {
    const response = rig.request(
      post(toolCall(1, "hold", {}, _meta), { ...mirrors("tools/call", "hold"), ...wrong }),
    );
    expect(response).toMatchObject({ status: 400, message: { id: 1, error: { code: -32020 } } });
    expect(rig.held).toEqual([]);
  });

  test("a name may come in base64", () => {
    const response = rig.request(
      post(toolCall(1, "echo", {}, _meta), mirrors("tools/call", "=?base64?ZWNobw==?=")),
    );
    expect(response.message.result.resultType).toBe("complete");
  });

  test.each([
    ["tools/list", {}, 400, -32602],
    [
      "tools/list",
      { _meta: { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } },
      400,
      -32602,
    ],
    ["ping", { _meta }, 404, -32601],
    ["initialize", { _meta }, 404, -32601],
    ["resources/subscribe", { _meta }, 404, -32601],
    ["resources/read", { uri: "test://other", _meta }, 200, -32602],
  ])("%s with %j gets HTTP %i and the error %i", (method, params, status, code) => {
    expect(rig.request(post(rpc(1, method, params), mirrors(method, params.uri)))).toMatchObject({
      status,
      message: { error: { code } },
    });
  });
});

describe("the specification's corners", () => {
  test("initialize with an unknown MCP-Protocol-Version gets 400", () => {
    const initialize = rpc(1, "initialize", { protocolVersion: "2025-11-25" });
    const ask = (version) => rig.request(post(initialize, { "MCP-Protocol-Version": version }));
    expect(ask("1999-01-01")).toMatchObject({
      status: 400,
      message: { id: 1, error: { code: -32022 } },
    });
    expect(ask("2025-06-18").status).toBe(200);
  });

  test.each([
    ["with params that are no object", rpc(undefined, "notifications/initialized", [])],
    ["of another JSON-RPC", '{"jsonrpc":"1.0","method":"notifications/initialized"}'],
  ])("a notification %s gets no reply on a WebSocket, and 400 over HTTP", (_title, text) => {
    const socket = rig.webSocket();
    socket.say(text, rpc(1, "ping"));
    expect(socket.seen.messages).toEqual([{ jsonrpc: "2.0", id: 1, result: {} }]);
    expect(rig.request(post(text)).status).toBe(400);
  });

  test("the stream of a session that was dropped gets 404, and its calls are still served", () => {
    const dropped = rig.session();
    for (let count = 0; count < 16; count++) rig.session();
    expect(rig.request(head("GET /mcp HTTP/1.1", dropped)).status).toBe(404);
    expect(rig.request(post(rpc(1, "ping"), dropped)).status).toBe(200);
  });
});
