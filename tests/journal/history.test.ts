import { startVirtualDevice } from "../../hosts/node/testing.js";
import { VERSION } from "../../main.js";
import { dials } from "../core/maker.js";
import { rejected } from "../house/rig.js";
import { post, rpc } from "../transport/wire.js";
import { useYards, yard, YARD } from "./rig.js";

const start = useYards();
const HOUR_MS = 3_600_000;
const flashText = ({ journalFlash }) => Buffer.from(journalFlash.bytes).toString("latin1");

test("it has actions, inputs, what the device did by itself and each start, newest first", async () => {
  const { relay, set, device, clock, history } = await start();
  const on = await relay("lamp", true, { for_ms: 100 });
  await clock.advance(500);
  await set("bell", true);
  await device.restartMcu();
  const entries = await history();
  expect(entries).toMatchObject(
    [
      { type: "start", cause: "watchdog", firmware: VERSION },
      { type: "input", name: "bell", active: true },
      { type: "action", tool: "timed_switch_off", name: "lamp", caller: "device", target: false },
      { ...on, message: undefined, tool: "set_relay", name: "lamp", caller: "local" },
      { type: "start", cause: "power_on" },
    ].map((entry) => JSON.parse(JSON.stringify(entry))),
  );
  expect(entries[3].boot).toBe(on.action_id.split("-")[0]);
  expect(entries[0].boot).not.toBe(entries[1].boot);
  expect(Date.parse(entries[1].time) - Date.parse(entries[3].time)).toBeCloseTo(
    entries[1].uptime_ms - entries[3].uptime_ms,
    -1,
  );
});

test("without the time of day, entries still have their boot and uptime, and since takes a span", async () => {
  const { relay, clock, history } = await start(YARD, { timeOfDayMs: () => 0 });
  await relay("lamp", true);
  await clock.advance(HOUR_MS);
  await relay("lamp", false);
  expect(await history({ since: "30m" })).toMatchObject([
    { target: false, time: null, uptime_ms: expect.closeTo(HOUR_MS, -3) },
  ]);
});

test("name, since, limit and cursor select entries, and a wrong one is named", async () => {
  const { relay, call, clock, history } = await start();
  const ids = [];
  for (let hour = 0; hour < 6; hour++) {
    ids.unshift((await relay(hour % 2 ? "lamp" : "strike", true)).action_id);
    await clock.advance(HOUR_MS);
  }
  const idsOf = (entries) => entries.map(({ action_id }) => action_id);
  expect(idsOf(await history({ name: "lamp", limit: 1 }))).toEqual([ids[0], ids[2], ids[4]]);
  const [, second] = await history();
  expect(idsOf(await history({ since: second.time }))).toEqual(ids.slice(0, 2));
  expect(idsOf(await history({ since: "3.5h" }))).toEqual(ids.slice(0, 3));
  expect(await call("get_history", { limit: 7 })).not.toHaveProperty("cursor");
  expect(await call("get_history", { name: "nothing" })).toEqual({ entries: [] });
  for (const wrong of [{ since: "yesterday" }, { since: "2030-01-01T10:00" }, { cursor: "x" }])
    expect(await call("get_history", wrong)).toMatchObject({
      ...rejected("bad_argument"),
      message: expect.stringContaining(Object.keys(wrong)[0]),
    });
});

test("a page's text is its structured content", async () => {
  const { relay, device, clock } = await start();
  await relay("lamp", true);
  const { content, structuredContent } = await clock.until(device.client.callTool("get_history"));
  expect(JSON.parse(content[0].text)).toEqual(structuredContent);
});

test("get_action finds an action from before a restart, exactly as it was answered", async () => {
  const { relay, call, device } = await start();
  const dose = await relay("pump", true, { amount: 0.05 });
  await device.powerCycle();
  expect(await call("get_action", { action_id: dose.action_id })).toEqual(dose);
  for (const action_id of [dose.action_id.split("-")[0], "relay pump", '"', "\n-"])
    expect(await call("get_action", { action_id })).toMatchObject(rejected("unknown_action"));
});

test("a chattering input with a call of its own, and floods of refusals, leave the actions and little wear", async () => {
  const on_active = { tool: "set_relay", arguments: { name: "pump", on: true, for_ms: 35 } };
  const profile = yard(
    { pump: { daily_on_ms: HOUR_MS } },
    { inputs: { bell: { pin: 8, on_active }, key: { pin: 5 } } },
  );
  const { relay, set, board, device, clock, history } = await start(profile, {
    token: "x".repeat(32),
  });
  const { action_id } = await relay("strike", true);
  const flood = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      await set("bell", round % 2 === 0, 60);
      await relay("nothing", true);
      if (round % 10 === 0)
        device
          .openSocket()
          .on("error", () => {})
          .end(post(rpc(1, "ping")))
          .resume();
    }
  };
  await flood(1000);
  const before = board.journalFlash.steps;
  await flood(2000);
  // Two minutes of it, at no more than 1,500 bytes a minute.
  expect(board.journalFlash.steps - before).toBeLessThan(3000);
  await set("key", true);
  await clock.advance(60_000);
  const entries = await history();
  expect(entries.map((entry) => entry.action_id)).toContain(action_id);
  expect(entries).toContainEqual(expect.objectContaining({ type: "input", name: "key" }));
  expect(entries).toContainEqual(
    expect.objectContaining({ type: "access_refused", http_status: 401 }),
  );
  const sum = (numbers) => numbers.reduce((all, count = 0) => all + count, 0);
  const heard = entries.filter(({ type, name }) => type === "input" && name === "bell").length;
  expect(heard + sum(entries.map(({ inputs }) => inputs))).toBe(3000);
});

test("no query, password or wrong argument reaches the flash", async () => {
  const url = "http://me:hunter2@example.test/a.wav?key=hunter2";
  const { extension } = dials({
    change: () => ({ run: (action) => action.fail("broken", `could not get ${url} at all`) }),
  });
  const { call, board } = await startVirtualDevice({ extensions: [extension] });
  await call("turn", { to: 1, request_id: "hunter2" });
  await call("set_volume", { volume: "hunter2" });
  await call("set_volume", { volume: 1, hunter2: 1 });
  await call("get_history");
  expect(flashText(board)).toContain("could not get http://example.test/a.wav at all");
  expect(flashText(board)).not.toContain("hunter2");
});

test("an outcome that is longer than a block is stored in short", async () => {
  const { extension } = dials({ change: () => ({ details: () => ({ long: "é".repeat(3000) }) }) });
  const { call, history } = await start(YARD, { extensions: [extension] });
  const { action_id } = await call("turn", { to: 1 });
  expect((await history())[0]).toMatchObject({ action_id, name: "turn", status: "confirmed" });
  expect((await call("get_action", { action_id })).long).toHaveLength(3000);
});

test("entries wait out a failing flash, and those that could not are counted", async () => {
  const { relay, call, board, clock, status, history } = await start();
  board.faults.start("storage_fail");
  const { action_id } = await relay("lamp", true);
  expect(await call("get_history")).toMatchObject({
    entries: [{ type: "start" }],
    warning: expect.stringContaining("cannot be written"),
  });
  for (let count = 0; count < 30; count++) await relay("lamp", false);
  board.faults.end("storage_fail");
  await clock.advance(3000);
  const stored = await history({ name: "lamp" });
  expect(stored.at(-1).action_id).toBe(action_id);
  expect((await status()).warnings).toEqual([
    expect.stringContaining(` ${31 - stored.length} entries are lost`),
  ]);
});
