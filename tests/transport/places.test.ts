import { NOTHING } from "../../drivers/core/limits.js";
import { Memory } from "../../drivers/core/memory.js";
import { startRig } from "./rig.js";
import { fixtureTool, textResult } from "./serve.js";
import { head, post, rpc, toolCall } from "./wire.js";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const stop = {
  ...fixtureTool("stop", (_args, call) => call.respond(textResult("stopped"))),
  isStop: () => true,
};

let rig;
beforeEach(() => (rig = startRig({ tools: [stop] })));

const idleHttp = () => rig.connect().send(post(rpc(1, "ping")));
const busy = () => rig.connect().send(post(toolCall(1, "hold")));
const subscriber = () => {
  const socket = rig.webSocket();
  socket.say(rpc(1, "resources/subscribe", { uri: "test://state" }));
  return socket;
};
/** As on a chip whose shared heap is used up: it has room for one guest. */
const startWithFullHeap = () => {
  const memory = new Memory();
  rig = startRig({ tools: [stop], memory });
  const sockets = times(8, busy);
  memory.limitTo({ shared: NOTHING, roomToRun: NOTHING });
  return sockets;
};

describe("a ninth connection", () => {
  test("replaces a stranger, a stream, an idle HTTP connection, then an idle WebSocket, and else gets 503", async () => {
    const caller = rig.webSocket();
    caller.say(toolCall(1, "hold"));
    const kept = [subscriber(), caller, busy(), busy()];
    const [ws, stream, http] = [
      rig.webSocket(),
      rig.connect().send(head("GET /mcp HTTP/1.1", rig.session())),
      idleHttp(),
    ];
    const stranger = rig.connect().send("GET");
    await rig.clock.advance(1000);
    for (const next of [stranger, stream, http, ws]) {
      expect(next.closed).toBe(false);
      kept.push(busy());
      await rig.clock.advance(300);
      expect(next.closed).toBe(true);
    }
    const refused = [...times(40, () => rig.connect()), ...times(40, idleHttp)];
    await rig.clock.advance(1050);
    expect(refused).toMatchObject(times(80, () => ({ statuses: [503], closed: true })));
    expect(kept.filter((socket) => socket.closed)).toEqual([]);
    expect([ws.seen.closeCode, rig.held.length]).toEqual([1013, 7]);
  });

  test("spares an idle connection whose next request has arrived and is not yet read", async () => {
    const http = idleHttp();
    times(7, busy);
    await rig.clock.advance(1000);
    http.onReadable = undefined;
    http.send(post(rpc(2, "ping")));
    const ninth = idleHttp();
    await rig.clock.advance(300);
    expect([http.statuses, ninth.statuses]).toEqual([[200, 200], [200]]);
  });

  test("is served if it brings a stop, though sixteen others wait with half a request", async () => {
    times(8, busy);
    const halves = times(16, () => rig.connect().send(post(rpc(1, "ping")).slice(0, -5)));
    const stopper = rig.connect().send(post(toolCall(1, "stop")));
    await rig.clock.advance(0);
    expect(stopper.statuses).toEqual([200]);
    expect(halves.map(({ statuses }) => statuses)).toEqual([[503], ...times(15, () => [])]);
  });

  test("ends a stream with no subscription, cleanly, before it closes a kept-alive connection", async () => {
    const session = rig.session();
    const kept = times(7, idleHttp);
    await rig.clock.advance(1000);
    const stream = rig.connect().send(head("GET /mcp HTTP/1.1", session));
    const ninth = idleHttp();
    await rig.clock.advance(25);
    expect([stream.closed, stream.writes.at(-1).toString(), ninth.statuses]).toEqual([
      true,
      "0\r\n\r\n",
      [200],
    ]);
    expect(kept.filter((socket) => socket.closed)).toEqual([]);
  });

  test("does not close a kept-alive connection whose request is on its way", async () => {
    const kept = times(8, idleHttp);
    await rig.clock.advance(1000);
    const newcomers = times(8, idleHttp);
    await rig.clock.advance(5);
    for (const socket of kept) socket.send(post(rpc(2, "ping")));
    await rig.clock.advance(5);
    expect(kept.map(({ statuses }) => statuses)).toEqual(times(8, () => [200, 200]));
    expect(newcomers.map(({ statuses }) => statuses)).toEqual(times(8, () => [200]));
  });

  test("and eighty more that send nothing leave the owner's connections alone, and let another in", async () => {
    const owner = [idleHttp(), idleHttp(), rig.webSocket()];
    times(80, () => rig.connect());
    const another = idleHttp();
    await rig.clock.advance(300);
    expect([...owner.map(({ closed }) => closed), another.statuses]).toEqual([
      false,
      false,
      false,
      [200],
    ]);
  });

  test("while the system has no memory, gets in only in place of an idle one", async () => {
    rig = startRig({ hasRoom: () => false });
    const [idle, second] = [idleHttp(), busy()];
    await rig.clock.advance(300);
    const third = idleHttp();
    await rig.clock.advance(1050);
    expect([idle.statuses, idle.closed, second.closed, third.statuses]).toEqual([
      [200],
      true,
      false,
      [503],
    ]);
  });
});

test("a burst of 24 loses none and keeps its order, as each answer gives up its place and says so", async () => {
  const burst = times(24, busy);
  for (let index = 0; index < burst.length; index++) {
    await rig.clock.advance(100);
    rig.held[index].finish(String(index));
  }
  expect(burst.map(({ seen }) => seen.messages[0].result.content[0].text)).toEqual(
    times(24, String),
  );
  expect(burst.map(({ closed }) => closed)).toEqual(
    burst.map(({ seen }) => seen.responses[0].headers.connection === "close"),
  );
  expect(rig.endpoint.connections).toBe(8);
});

describe("with every place busy", () => {
  test("a stop is served at once, and so are the steps before it", () => {
    const sockets = times(8, busy);
    const session = rig.session();
    const messages = [
      rpc(undefined, "notifications/initialized"),
      rpc(1, "tools/list"),
      toolCall(2, "stop"),
    ];
    expect(messages.map((text) => rig.request(post(text, session)).status)).toEqual([
      202, 200, 200,
    ]);
    expect(sockets.filter(({ closed }) => closed)).toEqual([]);
  });

  test("and the heap full, fifteen guests ahead of a stop delay it by under half a second", async () => {
    startWithFullHeap();
    const guests = times(15, idleHttp);
    const stopper = rig.connect().send(post(toolCall(1, "stop")));
    await rig.clock.advance(480);
    expect(stopper.seen.messages).toMatchObject([{ result: { content: [{ text: "stopped" }] } }]);
    expect(guests.map(({ statuses }) => statuses)).toEqual(times(15, () => [503]));
  });
});

test("eight subscribers keep their places against an HTTP call, and one gives way to a WebSocket", async () => {
  const subscribers = times(8, subscriber);
  const poller = idleHttp();
  await rig.clock.advance(1050);
  expect([poller.statuses, subscribers.filter(({ closed }) => closed)]).toEqual([[503], []]);
  const ninth = rig.webSocket();
  await rig.clock.advance(300);
  expect(ninth.say(toolCall(1, "stop"))).toMatchObject({
    result: { content: [{ text: "stopped" }] },
  });
  expect(subscribers.map(({ seen }) => seen.closeCode).filter(Boolean)).toEqual([1013]);
});
