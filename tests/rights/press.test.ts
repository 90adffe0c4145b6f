import { rejected, useHouses } from "../house/rig.js";
import { useYards, yard } from "../journal/rig.js";

const start = useYards();
const startHouse = useHouses();
const require_press = { input: "key", within_ms: 5000 };
const guarded = yard({ strike: { require_press }, lamp: { require_press } });

test("a call waits for a press, says so, and acts once it comes", async () => {
  const { relay, call, clock, set, closes } = await start(guarded);
  const { action_id } = await relay("strike", true, { wait: false });
  await clock.advance(3000);
  expect((await call("get_action", { action_id, wait: false })).message).toContain(
    "a person to press key",
  );
  expect(closes("strike")).toBe(0);
  await set("key", true);
  expect((await call("get_action", { action_id })).status).toBe("unverified");
  expect(closes("strike")).toBe(1);
});

test("an input that is held down, or was pressed before, lets nothing go", async () => {
  const { relay, set, closes } = await start(guarded);
  await set("key", true);
  expect(await relay("strike", true)).toMatchObject(rejected("no_press"));
  await set("key", false);
  expect(await relay("strike", true)).toMatchObject(rejected("no_press"));
  expect(closes("strike")).toBe(0);
});

test("one press lets one action go", async () => {
  const { relay, set, closes } = await start(guarded);
  for (const name of ["strike", "lamp", "strike"]) await relay(name, true, { wait: false });
  await set("key", true, 1000);
  expect([closes("strike"), closes("lamp")]).toEqual([1, 0]);
});

test("a stop needs no press, and a call that it overtook does not act on a later one", async () => {
  const { relay, set, closes, board } = await start(guarded);
  await relay("lamp", true, { wait: false });
  await set("key", true);
  await set("key", false);
  await relay("lamp", true, { wait: false });
  expect((await relay("lamp", false)).status).toBe("unverified");
  await set("key", true);
  expect([closes("lamp"), board.relays.lamp.energized]).toEqual([1, false]);
});

test("an input's own call needs no further press", async () => {
  const on_active = { tool: "set_relay", arguments: { name: "strike", on: true } };
  const { set, closes } = await start({ ...guarded, inputs: { key: { pin: 5, on_active } } });
  await set("key", true, 500);
  expect(closes("strike")).toBe(1);
});

test.each([
  ["covers", "set_cover", { name: "garage", to: "open" }],
  ["lights", "set_light", { name: "grow", brightness: 80 }],
  ["servos", "set_servo", { name: "vent", angle: 10 }],
])("%s can require one too", async (kind, tool, args) => {
  const { call, send, clock, set } = await startHouse((profile) => {
    profile[kind][args.name].require_press = { input: "doorbell" };
  });
  expect(await call(tool, args)).toMatchObject(rejected("no_press"));
  const second = send(tool, args);
  await clock.advance(100);
  await set("doorbell", true);
  expect((await clock.until(second)).error).toBeUndefined();
});
