import { TRIAL_MS } from "../../mcp/admin/trial.js";
import { ask } from "../rights/rig.js";
import { NEW, OLD, RESTART_MS, shed } from "./rig.js";

async function rewired(rig, profile = NEW) {
  const { id } = (await rig.sendProfile(profile)).body;
  await rig.restarted();
  expect((await rig.keep("profile", id)).status).toBe(200);
  return id;
}

test("a new profile runs on trial, and once it is kept it outlasts power cuts", async () => {
  const rig = await shed();
  const { id } = (await rig.sendProfile(NEW)).body;
  expect(await rig.restarted()).toMatchObject({ profile: id, on_trial: "profile" });
  expect((await rig.keep("profile", id)).body).toMatchObject({
    last_change: { what: "profile", id, outcome: "kept" },
  });
  await rig.clock.advance(2 * TRIAL_MS);
  await rig.device.powerCycle();
  expect((await rig.report()).on_trial).toBeUndefined();
  expect((await rig.admin("GET /profile")).body).toEqual(NEW);
  expect(await rig.history()).toContainEqual(
    expect.objectContaining({ type: "profile_kept", id, caller: "local" }),
  );
  expect(rig.moves).toEqual([]);
});

test("the board's wiring follows the profile", async () => {
  const rig = await shed();
  await rewired(rig);
  expect(await rig.relayNames()).toEqual(["pump", "fan"]);
  await rig.device.call("set_relay", { name: "fan", on: true });
  await rig.clock.advance(100);
  expect(rig.moves).toContainEqual(expect.objectContaining({ name: "fan" }));
  expect(rig.device.board.relays.lamp).toBeUndefined();
});

test("what is on is switched off before the restart", async () => {
  const rig = await shed();
  await rig.device.call("set_relay", { name: "lamp", on: true });
  const { lamp } = rig.device.board.relays;
  await rig.sendProfile(NEW);
  await rig.clock.advance(50);
  expect([lamp.energized, rig.device.board.profile.relays.lamp.pin]).toEqual([false, 4]);
});

test("the built-in profile reads back as one that can be sent", async () => {
  const rig = await shed();
  const { body } = await rig.admin("GET /profile");
  expect(body).toMatchObject(OLD);
  await rewired(rig, body);
  expect(await rig.relayNames()).toEqual(["pump", "lamp"]);
});

test.each([
  ["nobody reached it", (rig) => rig.clock.advance(TRIAL_MS)],
  ["the power was cut", (rig) => rig.device.powerCycle()],
  ["the device restarted (watchdog)", (rig) => rig.device.restartMcu()],
])("it goes back to the last kept profile when %s", async (why, trouble) => {
  const rig = await shed();
  const kept = await rewired(rig);
  await rig.sendProfile(OLD);
  await rig.restarted();
  await trouble(rig);
  expect(await rig.restarted()).toMatchObject({
    profile: kept,
    last_change: { outcome: "rolled_back", why: expect.stringContaining(why) },
    warnings: [expect.stringContaining(why)],
  });
  expect([await rig.relayNames(), rig.moves]).toEqual([["pump", "fan"], []]);
});

test.each([
  ["trial_crash", "it crashed"],
  ["trial_hang", "stuck"],
])("under %s it goes back, and says why", async (fault, why) => {
  const rig = await shed();
  rig.device.board.faults.start(fault);
  await rig.sendProfile(NEW);
  await rig.clock.advance(6000);
  expect((await rig.restarted()).last_change.why).toContain(why);
  expect(await rig.relayNames()).toEqual(["pump", "lamp"]);
});

test.each([
  [{ ...NEW, relays: { a: { pin: 4 }, b: { pin: 4 } } }, "GPIO 4"],
  [{ ...NEW, relais: {} }, "relais"],
  ["{", "not JSON"],
  [`${"[".repeat(50)}${"]".repeat(50)}`, "nested"],
  [{ ...NEW, description: "x".repeat(9000) }, "bytes"],
])("a bad profile is refused with its cause, and nothing restarts (%#)", async (profile, cause) => {
  const rig = await shed();
  const { boot } = await rig.report();
  const text = typeof profile === "string" ? profile : JSON.stringify(profile);
  const { status, body } = await rig.admin("PUT /profile", text);
  expect([status >= 400, JSON.stringify(body)]).toEqual([true, expect.stringContaining(cause)]);
  expect(await rig.restarted()).toMatchObject({ boot, profile: "built-in" });
  await rig.device.powerCycle();
  expect(await rig.relayNames()).toEqual(["pump", "lamp"]);
});

test("a flash that refuses changes nothing", async () => {
  const rig = await shed();
  const { boot } = await rig.report();
  rig.device.board.faults.start("storage_fail");
  expect((await rig.sendProfile(NEW)).body.error).toContain("flash");
  expect(await rig.restarted()).toMatchObject({ boot });
});

test("no second change is taken during a trial, and only what runs can be kept", async () => {
  const rig = await shed();
  await rig.sendProfile(NEW);
  await rig.restarted();
  expect((await rig.sendProfile(OLD)).body.error).toContain("on trial");
  expect((await rig.keep("profile", "built-in")).body.error).toBe("another profile runs");
  expect((await rig.report()).on_trial).toBe("profile");
});

test("a stored profile with a flipped bit runs no part, rather than the built-in pins", async () => {
  const rig = await shed();
  await rewired(rig);
  rig.device.board.memories.profile.bytes[70] ^= 1;
  await rig.device.powerCycle();
  expect(await rig.relayNames()).toEqual([]);
  expect((await rig.report()).warnings).toEqual([expect.stringContaining("checksum")]);
  await rewired(rig);
  expect(await rig.relayNames()).toEqual(["pump", "fan"]);
});

test("a damaged profile does not pass for its own copy, whose trial was cut short", async () => {
  const rig = await shed();
  const id = await rewired(rig);
  rig.device.board.memories.profile.bytes[70] ^= 1;
  await rig.device.powerCycle();
  await rig.sendProfile(NEW);
  await rig.restarted();
  await rig.device.powerCycle();
  expect(await rig.report()).toMatchObject({
    profile: "unusable",
    last_change: { id, outcome: "rolled_back" },
  });
  expect((await rig.keep("profile", id)).status).toBe(409);
});

test("only an admin may read or change it, and no tool does", async () => {
  const token = "the-owners-long-token";
  const rig = await shed({ token });
  const made = await ask(rig.device, "PUT /admin/tokens/agent?role=control", { token });
  for (const line of ["GET ", "GET /profile", "PUT /profile", "PUT /image"]) {
    expect((await rig.admin(line, undefined, made.body.token)).status).toBe(403);
    expect((await rig.admin(line, undefined, "")).status).toBe(401);
  }
  const { tools } = await rig.device.client.request("tools/list");
  expect(tools.filter(({ name }) => /profile|configure|update|image/.test(name))).toEqual([]);
});

test("clients that listen, and sessions that come back, learn that the tools changed", async () => {
  const rig = await shed();
  const changed = expect.objectContaining({ method: "notifications/tools/list_changed" });
  const { client } = rig.device;
  await rig.sendProfile(NEW);
  await rig.clock.advance(RESTART_MS);
  expect(client.notifications).toContainEqual(changed);
  expect(client.isOpen).toBe(false);
});

test("after a power cut at any step the board has the old profile or the new, and nothing moved", async () => {
  const cuts = [
    (memories, step) => (memories.profile.cutPower(step), memories.profile),
    (memories, step) => (memories.settings.cutPower({ afterWrites: step }), memories.settings),
  ];
  const outcomes = new Set();
  for (const cut of cuts)
    for (let step = 0, wasCut = true; wasCut; step++) {
      const rig = await shed({ seed: step });
      await rewired(rig, OLD);
      const flash = cut(rig.device.board.memories, step);
      // The plan must outlast the restart, and the cut must last until the power is back.
      flash.restorePower = () => {};
      const wasKept = await rewired(rig).then(Boolean, () => false);
      ({ wasCut } = flash);
      delete flash.restorePower;
      await rig.device.powerCycle();
      await rig.clock.advance(TRIAL_MS);
      await rig.restarted();
      const [, second] = await rig.relayNames();
      outcomes.add(second);
      expect([(await rig.admin("GET /profile")).body, rig.moves]).toEqual([
        wasKept || second === "fan" ? NEW : OLD,
        [],
      ]);
    }
  expect([...outcomes]).toEqual(["lamp", "fan"]);
});
