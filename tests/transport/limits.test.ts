import { NOTHING } from "../../drivers/core/limits.js";
import { Memory } from "../../drivers/core/memory.js";
import { startRig } from "./rig.js";
import { fixtureTool } from "./serve.js";
import {
  chunkedPost,
  fragments,
  frame,
  head,
  paddedPing,
  PING,
  post,
  rpc,
  TEXT,
  toolCall,
  upgrade,
} from "./wire.js";

const KIB = 1024;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const inPieces = (text) => text.match(/.{1,700}/g);

let rig;
beforeEach(() => (rig = startRig()));

describe.each([
  ["a body", (text) => post(text), { statuses: [413] }],
  ["chunks", (text) => chunkedPost(inPieces(text)), { statuses: [413] }],
  [
    "a frame",
    (text) => Buffer.concat([upgrade(), frame(TEXT, text)]),
    { seen: { closeCode: 1009 } },
  ],
  [
    "fragments",
    (text) => Buffer.concat([upgrade(), ...fragments(inPieces(text))]),
    { seen: { closeCode: 1009 } },
  ],
])("a message in %s", (_title, wrap, refusal) => {
  test("is served at 16 KiB", async () => {
    const socket = rig.connect().send(wrap(paddedPing(1, 16 * KIB)));
    await rig.clock.advance(0);
    expect(socket.seen.messages).toMatchObject([{ id: 1, result: {} }]);
  });

  test.each([16 * KIB + 1, 160 * KIB])(
    "is refused at %i bytes, with the rest unread",
    async (byteCount) => {
      const socket = rig.connect().send(wrap(paddedPing(1, byteCount)));
      await rig.clock.advance(0);
      expect(socket).toMatchObject({ ...refusal, closed: true });
      expect(socket.unreadBytes).toBeGreaterThan(byteCount - 18 * KIB);
    },
  );
});

test("headers are served at 8 KiB, and refused past it whether long or many", async () => {
  const padded = (byteCount) =>
    head("GET /mcp HTTP/1.1", {
      Pad: "x".repeat(byteCount - head("GET /mcp HTTP/1.1", { Pad: "" }).length),
    });
  const many = head(
    "GET /mcp HTTP/1.1",
    Object.fromEntries(times(8000, (index) => [`H${index}`, "x"])),
  );
  const requests = [
    padded(8 * KIB),
    padded(8 * KIB + 1),
    padded(80 * KIB),
    many,
    "\r\n".repeat(40 * KIB),
  ];
  expect(requests.map((request) => rig.request(request).status)).toEqual([405, 431, 431, 431, 431]);
});

test("a request that stays incomplete is closed at 5 s, however it trickles", async () => {
  const [silent, http, ws] = [
    rig.connect(),
    rig.connect().send(post(rpc(1, "ping"))),
    rig.webSocket(),
  ];
  http.send("POST /mcp HTTP/1.1\r\nPad: ");
  ws.send(frame(TEXT, "{", { final: false }));
  for (let count = 0; count < 7; count++) {
    await rig.clock.advance(700);
    http.send("x");
    ws.send(frame(PING));
  }
  expect(rig.endpoint.connections).toBe(3);
  await rig.clock.advance(350);
  expect([silent.statuses, http.statuses, ws.seen.closeCode, rig.endpoint.connections]).toEqual([
    [408],
    [200, 408],
    1008,
    0,
  ]);
});

test("large messages take turns, and small ones pass them", async () => {
  const large = post(paddedPing(1, 16 * KIB));
  const slow = rig.connect().send(large.subarray(0, 2000));
  const waiting = times(3, () => rig.connect().send(large));
  await rig.clock.advance(4000);
  expect(rig.request(post(rpc(1, "ping"))).status).toBe(200);
  for (const socket of waiting) expect(socket.unreadBytes).toBeGreaterThan(15 * KIB);
  await rig.clock.advance(1500);
  expect([slow, ...waiting].map((socket) => socket.statuses)).toEqual([[408], [200], [200], [200]]);
});

test("a large message gets no prompt client closed on a full heap, wherever a turn ends", async () => {
  for (let smallCount = 0; smallCount < 16; smallCount++) {
    const memory = new Memory();
    rig = startRig({ memory });
    memory.limitTo({ shared: NOTHING, roomToRun: NOTHING });
    const bytes = Buffer.from(post(paddedPing(1, 16 * KIB)));
    const small = times(smallCount, (index) => bytes.subarray(200 * index, 200 * (index + 1)));
    const socket = rig.connect();
    // All of it has arrived by the time that the device looks.
    const { onReadable } = socket;
    socket.onReadable = undefined;
    socket.send(...small, bytes.subarray(200 * smallCount));
    onReadable();
    await rig.clock.advance(0);
    expect([smallCount, socket.statuses]).toEqual([smallCount, [200]]);
  }
});

test("large requests that stall do not get 5 s each", async () => {
  const stalled = times(3, () => rig.connect().send(post(paddedPing(1, 5000)).subarray(0, 200)));
  await rig.clock.advance(7250);
  expect(stalled.map((socket) => socket.statuses)).toEqual(times(3, () => [408]));
});

test("a sender cannot keep its turn by not reading", async () => {
  const slow = Object.assign(rig.webSocket(), { window: 0 });
  slow.send(frame(TEXT, " ".repeat(2 * KIB), { final: false }), frame(PING));
  const waiting = rig.connect().send(post(paddedPing(1, 2 * KIB)));
  await rig.clock.advance(5500);
  expect([slow.closed, waiting.statuses]).toEqual([true, [200]]);
});

describe("back-pressure", () => {
  test.each([
    ["HTTP", (text) => post(text)],
    ["an event stream", (text) => post(text, { Accept: "text/event-stream" })],
    ["WebSocket", (text) => Buffer.concat([upgrade(), frame(TEXT, text)])],
  ])(
    "every tool arrives through a tiny send window over %s, each described only when there is room",
    (_title, wrap) => {
      let described = 0;
      const tools = times(20, (index) => ({
        ...fixtureTool(`tool_${index}`),
        describe: () => (
          described++,
          { description: "é".repeat(1000), inputSchema: { type: "object" } }
        ),
      }));
      const socket = Object.assign(startRig({ tools }).connect(), { window: 1000 });
      described = 0;
      socket.send(wrap(rpc(1, "tools/list")));
      expect(described).toBe(1);
      while (socket.window === 0) socket.take(7);
      expect(socket.seen.messages[0].result.tools.slice(3).map(({ name }) => name)).toEqual(
        tools.map(({ name }) => name),
      );
    },
  );

  test("a client that does not read is not read from, and loses nothing", async () => {
    const socket = Object.assign(rig.webSocket(), { window: 0 });
    socket.send(Buffer.concat(times(1000, (id) => frame(TEXT, rpc(id, "ping")))));
    await rig.clock.advance(10_000);
    expect(socket.unreadBytes).toBeGreaterThan(45 * KIB);
    socket.take(Infinity);
    await rig.clock.advance(0);
    expect(socket.seen.messages.map(({ id }) => id)).toEqual(times(1000, (id) => id));
  });

  test("it is closed after 30 s, or as soon as its answers pile up", async () => {
    const [stalled, hoarder] = times(2, () => Object.assign(rig.webSocket(), { window: 0 }));
    stalled.say(rpc(1, "ping"));
    hoarder.say(...times(20, (id) => toolCall(id, "hold")));
    rig.held.forEach((each) => each.finish("x".repeat(KIB)));
    await rig.clock.advance(29_000);
    expect([stalled.closed, hoarder.closed]).toEqual([false, true]);
    await rig.clock.advance(1500);
    expect(stalled.closed).toBe(true);
  });

  test("a flood is served a little at a time, so that timers run in between", () => {
    const socket = rig
      .webSocket()
      .send(Buffer.concat(times(1000, (id) => frame(TEXT, rpc(id, "ping")))));
    expect(socket.seen.messages.length).toBeLessThanOrEqual(12);
  });
});

test("an idle HTTP connection is closed after two minutes, and one that waits for an answer is not", async () => {
  const sockets = [rpc(1, "ping"), toolCall(1, "hold")].map((text) =>
    rig.connect().send(post(text)),
  );
  await rig.clock.advance(121_000);
  expect(sockets.map(({ closed }) => closed)).toEqual([true, false]);
});
