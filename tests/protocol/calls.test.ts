import { startRig } from "../transport/rig.js";
import { head, post, rpc, STATELESS_META as _meta, toolCall } from "../transport/wire.js";

const cancel = (requestId) => rpc(undefined, "notifications/cancelled", { requestId });
const codeOf = (message) => message.result.structuredContent.code;
const range = (count) => [...Array(count).keys()];

let rig;
beforeEach(() => (rig = startRig()));

describe("cancellation", () => {
  test("reaches the tool, and nothing more is sent for the call", () => {
    const socket = rig.webSocket();
    socket.say(
      toolCall(0, "hold", {}, { progressToken: 1 }),
      toolCall("0", "hold"),
      cancel(0),
      cancel(99),
      cancel(),
    );
    rig.held[0].call.progress(1);
    rig.held.forEach((each) => each.finish());
    expect(rig.held.map((each) => each.cancelled)).toEqual([true, false]);
    expect(socket.seen.messages).toMatchObject([{ id: "0" }]);
  });

  test("over HTTP it hits only the same session's call, whose response then ends", () => {
    const sessions = [rig.session(), rig.session(), {}];
    const sockets = sessions.map((session) =>
      rig.connect().send(post(toolCall(1, "hold"), session)),
    );
    rig.request(post(cancel(1), sessions[1]));
    rig.request(post(cancel(1)));
    rig.webSocket().say(cancel(1));
    expect(rig.held.map((each) => each.cancelled)).toEqual([false, true, false]);
    expect(sockets[1].seen).toMatchObject({
      responses: [{ status: 200, complete: true }],
      messages: [],
    });
  });

  test("a session with a call in flight is remembered, however many come after it", () => {
    const session = rig.session();
    rig.connect().send(post(toolCall(1, "hold"), session));
    for (let count = 0; count < 160; count++) rig.request(post(rpc(1, "ping"), rig.session()));
    rig.request(post(cancel(1), session));
    expect(rig.held[0].cancelled).toBe(true);
  });

  test.each([
    ["an action of the initialize era runs on", "hold", undefined, false],
    ["a call that only reads ends", "watch", undefined, true],
    ["a stateless call is cancelled", "hold", _meta, true],
  ])("when the connection is lost, %s", (_title, name, meta, cancelled) => {
    const headers = meta && {
      "MCP-Protocol-Version": "2026-07-28",
      "Mcp-Method": "tools/call",
      "Mcp-Name": name,
    };
    const sockets = [
      rig.connect().send(post(toolCall(1, name, {}, meta), headers)),
      rig.webSocket(),
    ];
    sockets[1].say(toolCall(1, name, {}, meta));
    sockets.forEach((socket) => socket.drop());
    rig.held.forEach((each) => each.finish());
    expect(rig.held.map((each) => each.cancelled)).toEqual([cancelled, cancelled]);
    expect(rig.logged).toEqual([]);
  });
});

describe("progress", () => {
  function run(headers, meta) {
    const socket = rig.connect().send(post(toolCall(1, "hold", {}, meta), headers));
    for (const done of [0, 0, 2, 1, NaN]) rig.held[0].call.progress(done, 2, "busy");
    rig.held[0].finish();
    rig.held[0].call.progress(3);
    return socket.seen;
  }

  test("turns the response into a stream, only rises, and ends with the answer", () => {
    expect(
      run({ Accept: "application/json, text/event-stream" }, { progressToken: 0 }),
    ).toMatchObject({
      responses: [{ headers: { "content-type": "text/event-stream" }, complete: true }],
      messages: [
        { params: { progressToken: 0, progress: 0, total: 2, message: "busy" } },
        { params: { progress: 2 } },
        { id: 1 },
      ],
    });
  });

  test.each([
    ["application/json", { progressToken: 0 }, "application/json"],
    ["*/*", undefined, "application/json"],
    ["text/event-stream", undefined, "text/event-stream"],
  ])("is not sent with Accept: %s and _meta %j", (Accept, meta, type) => {
    expect(run({ Accept }, meta)).toMatchObject({
      responses: [{ headers: { "content-type": type } }],
      messages: [{ id: 1 }],
    });
  });
});

describe("limits", () => {
  test("200 calls pass at once and 100 a second after that, whatever other clients do", async () => {
    const socket = rig.webSocket();
    const passed = (count) => {
      socket.writes.length = 1;
      socket.say(...range(count).map((id) => toolCall(id, "echo")));
      return socket.seen.messages.filter((each) => codeOf(each) !== "rate_limit").length;
    };
    expect(passed(2000)).toBe(200);
    expect(codeOf(rig.webSocket().say(toolCall(1, "echo")))).toBeUndefined();
    await rig.clock.advance(500);
    expect(passed(100)).toBe(50);
  });

  test("new connections do not reset the rate of a client without a session", () => {
    const codes = range(201).map(() => codeOf(rig.request(post(toolCall(1, "echo"))).message));
    expect(codes.indexOf("rate_limit")).toBe(200);
  });

  test("one client may have 24 calls in flight, and busy clients leave room for a quiet one", () => {
    const sockets = range(3).map(() => rig.webSocket());
    expect(codeOf(sockets[0].say(...range(25).map((id) => toolCall(id, "hold"))))).toBe(
      "too_many_calls",
    );
    expect(rig.held).toHaveLength(24);
    sockets[1].say(...range(24).map((id) => toolCall(id, "hold")));
    expect(rig.held).toHaveLength(32);
    expect(codeOf(sockets[2].say(toolCall(1, "echo")))).toBeUndefined();
  });

  test("an id that is in flight cannot be used again", () => {
    expect(rig.webSocket().say(toolCall(1, "hold"), toolCall(1, "hold")).error.code).toBe(-32600);
    expect(rig.held).toHaveLength(1);
  });
});

describe("subscriptions", () => {
  const uri = "test://state";
  const updated = { method: "notifications/resources/updated", params: { uri } };
  const listen = (id, resourceSubscriptions = [uri, "test://other"]) =>
    rpc(id, "subscriptions/listen", {
      _meta,
      notifications: { toolsListChanged: true, resourceSubscriptions },
    });
  const tag = (id) => ({ "io.modelcontextprotocol/subscriptionId": id });

  async function change() {
    for (let count = 0; count < 50; count++) rig.changed.notify();
    await rig.clock.advance(1000);
  }

  test("many changes give one notification, and none after unsubscribing", async () => {
    const socket = rig.webSocket();
    socket.say(rpc(1, "resources/subscribe", { uri }), rpc(2, "resources/subscribe", { uri }));
    await change();
    socket.say(rpc(3, "resources/unsubscribe", { uri }));
    await change();
    expect(socket.seen.messages).toMatchObject([{ id: 1 }, { id: 2 }, updated, { id: 3 }]);
  });

  test("a client that was not reading hears of the last change when it reads again", async () => {
    const socket = rig.webSocket();
    socket.window = 0;
    socket.say(rpc(1, "resources/subscribe", { uri }));
    for (let count = 0; count < 5; count++) await change();
    socket.take(Infinity);
    await rig.clock.advance(1000);
    expect(socket.seen.messages).toMatchObject([{ id: 1 }, updated]);
  });

  test("an HTTP session hears on its newest GET stream", async () => {
    const session = rig.session();
    const streams = range(2).map(() => rig.connect().send(head("GET /mcp HTTP/1.1", session)));
    rig.request(post(rpc(1, "resources/subscribe", { uri }), session));
    await change();
    expect(streams.map(({ seen }) => seen)).toMatchObject([
      { responses: [{ complete: true }], messages: [] },
      { responses: [{ complete: false }], messages: [updated] },
    ]);
  });

  test("listen acknowledges what it will send, tags each message, and ends in order at shutdown", async () => {
    const headers = { "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "subscriptions/listen" };
    const sockets = [rig.connect().send(post(listen(7), headers)), rig.webSocket()];
    sockets[1].say(listen(7));
    await change();
    rig.endpoint.close();
    for (const { seen } of sockets) {
      expect(seen.messages.map((each) => each.params ?? each.result)).toEqual([
        { _meta: tag(7), notifications: { toolsListChanged: true, resourceSubscriptions: [uri] } },
        { _meta: tag(7), uri },
        { _meta: tag(7), resultType: "complete" },
      ]);
    }
  });

  test("a client may listen four times; cancelling ends one", async () => {
    const socket = rig.webSocket();
    expect(socket.say(listen(0), listen(1), listen(2, []), listen(3, []), listen(4))).toMatchObject(
      {
        id: 4,
        error: {},
      },
    );
    socket.say(cancel(0));
    await change();
    expect(socket.seen.messages.slice(5)).toMatchObject([{ params: { _meta: tag(1), uri } }]);
  });
});
