import { startVirtualDevice } from "../../hosts/node/testing.js";
import { takesRequestId } from "../../hosts/cli/retry.js";
import { dials } from "../core/maker.js";
import { rejected } from "../house/rig.js";
import { useYards, yard } from "./rig.js";

const start = useYards();
const ID = { request_id: "first" };
const INTERRUPTED = { status: "timeout", error: { code: "interrupted" } };
const sameAs = (first) => ({
  ...first,
  replayed: true,
  message: expect.stringContaining(first.message),
});

test("every tool that acts takes a request_id that our own clients recognise, and no other does", async () => {
  const { clock, client } = await startVirtualDevice({ board: "virtual-house" });
  const { tools } = await clock.until(client.request("tools/list"));
  const without = tools.filter(({ inputSchema }) => !takesRequestId(inputSchema));
  expect(without.map(({ name }) => name).sort()).toEqual([
    "get_action",
    "get_device_status",
    "get_history",
    "get_readings",
  ]);
});

test("a retried pulse fires once: on another connection, and after a power cut", async () => {
  const { relay, closes, device, clock } = await start();
  const first = await relay("strike", true, ID);
  const other = await device.connect();
  const again = other.send("set_relay", {
    request_id: "first",
    on: "true",
    name: "strike",
    wait: false,
  });
  expect(await clock.until(again)).toEqual(sameAs(first));
  await device.powerCycle();
  expect(await relay("strike", true, ID)).toEqual(sameAs(first));
  expect(closes("strike")).toBe(1);
  await relay("strike", true, { request_id: "second" });
  expect(closes("strike")).toBe(2);
});

test("copies that arrive during a dose all get its outcome, and it is delivered once", async () => {
  const { send, closes, clock } = await start();
  const dose = () => send("set_relay", { name: "pump", on: true, amount: 0.1, ...ID });
  const [first, ...copies] = await clock.until(Promise.all([dose(), dose(), dose()]));
  expect(first.status).toBe("confirmed");
  expect(copies).toEqual([sameAs(first), sameAs(first)]);
  expect(closes("pump")).toBe(1);
});

test("giving up on the first copy does not cancel what a second still waits for", async () => {
  const { send, clock } = await start();
  const dose = () => send("set_relay", { name: "pump", on: true, amount: 0.1, ...ID });
  const [first, second] = [dose(), dose()];
  await clock.advance(50);
  first.cancel();
  expect(await clock.until(second)).toMatchObject({ status: "confirmed", replayed: true });
});

test("giving up on a copy does not cancel what the first call left to run by itself", async () => {
  const { send, call, clock } = await start();
  const dose = { name: "pump", on: true, amount: 0.1, ...ID };
  const { action_id } = await call("set_relay", { ...dose, wait: false });
  const copy = send("set_relay", dose);
  await clock.advance(50);
  copy.cancel();
  expect(await call("get_action", { action_id, wait: true })).toMatchObject({
    status: "confirmed",
  });
});

test("a copy's lost connection does not end a wait_for that was left to run by itself", async () => {
  const { call, device, clock } = await start();
  const awaited = { reading: "flow.rate", above: 1, timeout_ms: 500, ...ID };
  const { action_id } = await call("wait_for", { ...awaited, wait: false });
  const other = await device.connect();
  other.send("wait_for", awaited).catch(() => {});
  await clock.advance(50);
  other.close();
  expect(await call("get_action", { action_id, wait: true })).toMatchObject({ status: "timeout" });
});

test("giving up on every copy of a call that waited cancels its action", async () => {
  const { send, clock, board } = await start();
  const dose = () => send("set_relay", { name: "pump", on: true, amount: 0.1, ...ID });
  const copies = [dose(), dose()];
  await clock.advance(50);
  expect(board.relays.pump.energized).toBe(true);
  for (const copy of copies) copy.cancel();
  await clock.advance(50);
  expect(board.relays.pump.energized).toBe(false);
});

test("other arguments under a used id are rejected, but a stop is not", async () => {
  const { relay, closes, board } = await start();
  await relay("lamp", true, ID);
  expect(await relay("strike", true, ID)).toMatchObject(rejected("request_id_reused"));
  expect(closes("strike")).toBe(0);
  expect(await relay("lamp", false, ID)).toMatchObject({
    status: "unverified",
    ignored: "request_id",
  });
  expect(board.relays.lamp.energized).toBe(false);
});

test("a replayed stop touches nothing, unless the first one failed", async () => {
  const { relay, board } = await start();
  await relay("lamp", true);
  board.faults.start("pad_stuck");
  expect((await relay("lamp", false, ID)).status).toBe("failed");
  board.faults.end("pad_stuck");
  expect(await relay("lamp", false, ID)).not.toHaveProperty("replayed");
  await relay("lamp", true);
  expect(await relay("lamp", false, ID)).toMatchObject({ status: "unverified", replayed: true });
  expect(board.relays.lamp.energized).toBe(true);
});

test("a dose that a power cut ends is interrupted, in the journal too, and is not given again", async () => {
  const { relay, call, closes, device, clock, history } = await start();
  const { action_id } = await relay("pump", true, { amount: 5, wait: false, ...ID });
  await clock.advance(500);
  await device.powerCycle();
  expect(await relay("pump", true, { amount: 5, ...ID })).toMatchObject({
    ...INTERRUPTED,
    action_id,
    replayed: true,
  });
  expect(await call("get_action", { action_id })).toMatchObject(INTERRUPTED);
  await device.powerCycle();
  expect(await history({ name: "pump" })).toMatchObject([{ ...INTERRUPTED, action_id, target: 5 }]);
  expect(closes("pump")).toBe(1);
});

test("wherever in its writes the power is cut, a retried pulse fires at most once", async () => {
  const counts = new Set();
  for (let steps = 0, wasCut = true; wasCut; steps += 3) {
    const { relay, send, closes, board, device, clock } = await start(
      yard({ strike: { cooldown_ms: 50 } }),
    );
    board.journalFlash.cutPower(steps);
    void send("set_relay", { name: "strike", on: true, ...ID });
    await clock.advance(400);
    ({ wasCut } = board.journalFlash);
    await device.powerCycle();
    await clock.advance(100);
    const again = await relay("strike", true, ID);
    expect(closes("strike")).toBe(1);
    counts.add(`${again.status} ${again.replayed}`);
  }
  expect([...counts]).toEqual(["unverified undefined", "timeout true", "unverified true"]);
});

test("with no flash to record it, what is unsafe to repeat is rejected, and all else works", async () => {
  const { bench, extension } = dials();
  const { relay, call, closes, board, status } = await start(undefined, {
    extensions: [extension],
  });
  board.faults.start("storage_fail");
  const refusal = rejected("storage_error");
  expect(await relay("strike", true, ID)).toMatchObject(refusal);
  expect(await relay("pump", true, { amount: 0.1 })).toMatchObject(refusal);
  expect(await relay("lamp", true, { for_ms: 100 })).toMatchObject(refusal);
  expect(await call("turn", { to: 5 })).toMatchObject(refusal);
  expect([closes("strike"), closes("pump"), closes("lamp"), bench.turns]).toEqual([0, 0, 0, []]);
  const on = await relay("lamp", true, { request_id: "lamp" });
  expect(await relay("lamp", true, { request_id: "lamp" })).toEqual(sameAs(on));
  expect((await call("stop_all")).status).toBe("confirmed");
  expect((await status()).warnings).toEqual([expect.stringContaining("journal cannot be written")]);
  board.faults.end("storage_fail");
  expect(await relay("strike", true, ID)).toMatchObject({ status: "unverified" });
});

test.each([
  ["set_volume", { volume: 20 }],
  ["stop_audio", {}],
  ["set_relay", { name: "motor_up", on: false }],
  ["stop_all", {}],
])("nothing is written to the flash between a call of %s and its answer", async (tool, args) => {
  const device = await startVirtualDevice();
  const { board, clock } = device;
  await device.call("set_relay", { name: "motor_up", on: true });
  const before = board.journalFlash.steps;
  const answer = device.send(tool, { ...args, ...ID });
  let stepsAtEnd;
  await clock.advance(0);
  device.firmware.actions.live[0].follow({
    onOutcome: () => (stepsAtEnd = board.journalFlash.steps),
  });
  // Its entry has to wait.
  void device.send("set_servo", { name: "arm", angle: 999 });
  const first = await clock.until(answer);
  expect(stepsAtEnd).toBe(before);
  await device.powerCycle();
  expect(await device.call(tool, { ...args, ...ID })).toEqual(sameAs(first));
});

test("a retry of a playback that has started gets the first answer at once", async () => {
  const { call } = await startVirtualDevice();
  const tone = { frequency_hz: 440, duration_ms: 60_000, until: "started", ...ID };
  const first = await call("play_tone", tone);
  expect(await call("play_tone", tone)).toEqual(sameAs(first));
});

test("cancel_action is replayed too, and the journal says who cancelled", async () => {
  const { relay, call, history } = await start();
  const { action_id } = await relay("pump", true, { amount: 5, wait: false });
  const first = await call("cancel_action", { action_id, ...ID });
  expect(await call("cancel_action", { action_id, ...ID })).toEqual(sameAs(first));
  expect(await relay("lamp", true, ID)).toMatchObject(rejected("request_id_reused"));
  expect(await history()).toContainEqual(
    expect.objectContaining({ type: "cancel", cancelled_action: action_id, caller: "local" }),
  );
});

test("a pulse's id outlasts its entry, however many safe actions follow", async () => {
  const { relay, closes } = await start();
  const { action_id } = await relay("strike", true, ID);
  for (let count = 0; count < 2500; count++) await relay("lamp", count % 2 === 0);
  expect(await relay("strike", true, ID)).toMatchObject({
    action_id,
    replayed: true,
    status: "timeout",
    error: { code: "expired" },
  });
  expect(closes("strike")).toBe(1);
});

test("a retry that was first sent before this start, and is not known, does not act", async () => {
  const { device, clock, closes } = await start();
  await clock.advance(1000);
  const retry = async (ageMs) => {
    const params = { name: "set_relay", arguments: { name: "strike", on: true, ...ID } };
    const sent = device.client.request("tools/call", {
      ...params,
      _meta: { "readback/sentMsAgo": ageMs },
    });
    return (await clock.until(sent)).structuredContent;
  };
  expect(await retry(2000)).toMatchObject(INTERRUPTED);
  expect(closes("strike")).toBe(0);
  expect(await retry(500)).toMatchObject({ status: "unverified" });
});

test("a maker's own parameter named request_id stays theirs", async () => {
  const request_id = { type: "integer", minimum: 0, maximum: 9, description: "Theirs" };
  const to = { type: "integer", minimum: 0, maximum: 100, description: "Where" };
  const dial = { type: "string", enum: ["a"], default: "a", description: "Which" };
  const { bench, extension } = dials({ tool: { parameters: { to, dial, request_id } } });
  const { call } = await start(undefined, { extensions: [extension] });
  for (const position of [1, 2]) await call("turn", { to: position, request_id: 7 });
  expect(bench.turns).toEqual([1, 2]);
});
