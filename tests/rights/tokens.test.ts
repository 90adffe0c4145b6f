import { rejected, useHouses } from "../house/rig.js";
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { rpc, STATELESS_META } from "../transport/wire.js";
import { ask } from "./rig.js";

const startHouse = useHouses();
const OWNER = "short";
const FORBIDDEN = rejected("forbidden");
const PING = rpc(1, "ping");

function withTokens(device, token) {
  const admin = (line, by = token) => ask(device, line, { token: by });
  const add = async (name, query) => (await admin(`PUT /admin/tokens/${name}?${query}`)).body.token;
  const holder = async (name, query) => {
    const secret = await add(name, query);
    const client = await device.connect(secret);
    const request = (...args) => device.clock.until(client.request(...args));
    return { secret, client, request, call: (...args) => device.clock.until(client.send(...args)) };
  };
  const ping = async (by, from) =>
    (await ask(device, "POST /mcp", { token: by, from, body: PING })).status;
  return { admin, add, holder, ping };
}

async function start(token = OWNER) {
  const rig = await startHouse(() => {}, { token });
  return { ...rig, ...withTokens(rig.device, token) };
}

const namesOf = ({ tools }) => tools.map(({ name }) => name).sort();

test("a token is shown once, is stored only as a hash, and outlasts a power cut", async () => {
  const { add, admin, ping, device, board } = await start();
  const token = await add("agent", "role=control&only=pump,garage");
  await device.powerCycle();
  expect(await ping(token, "192.0.2.1")).toBe(200);
  expect((await admin("GET /admin/tokens")).body.tokens).toEqual([
    { name: "owner", role: "admin" },
    { name: "agent", role: "control", only: ["pump", "garage"] },
  ]);
  for (const bytes of [board.flash.read("tokens"), board.journalFlash.bytes])
    expect(Buffer.from(bytes).includes(token.slice(4))).toBe(false);
});

test("a read token may look and wait, and is forbidden to act, to stop and to manage", async () => {
  const { holder, admin, relay, board } = await start();
  const { call, request, secret } = await holder("viewer", "role=read");
  const { action_id } = await relay("pump", true, { amount: 9, wait: false });
  expect(namesOf(await request("tools/list"))).toEqual([
    "get_action",
    "get_device_status",
    "get_history",
    "get_readings",
    "wait_for",
  ]);
  expect((await call("wait_for", { reading: "flow.rate", above: 1 })).status).toBe("confirmed");
  expect(await call("set_relay", { name: "pump", on: false })).toMatchObject(FORBIDDEN);
  expect(await call("stop_all")).toMatchObject(FORBIDDEN);
  expect(await call("cancel_action", { action_id })).toMatchObject(FORBIDDEN);
  const tasks = {
    "io.modelcontextprotocol/clientCapabilities": {
      extensions: { "io.modelcontextprotocol/tasks": {} },
    },
  };
  await expect(
    request("tasks/cancel", { taskId: action_id, _meta: { ...STATELESS_META, ...tasks } }),
  ).rejects.toThrow("forbidden");
  expect(board.relays.pump.energized).toBe(true);
  expect((await admin("PUT /admin/tokens/more?role=admin", secret)).status).toBe(403);
});

test("a read token's waits neither wear the flash nor push the actions out", async () => {
  const { holder, relay, board, clock } = await start();
  const { call } = await holder("viewer", "role=read");
  const { action_id } = await relay("gate", true);
  let count = 0;
  const wait = (request_id = `wait ${++count}`) =>
    call("wait_for", {
      reading: "doorbell",
      is: true,
      timeout_ms: count % 2 ? 1 : 1100,
      request_id,
    });
  for (let round = 0; round < 100; round++) await wait();
  const before = board.journalFlash.steps;
  for (let round = 0; round < 50; round++) await wait();
  expect(board.journalFlash.steps - before).toBeLessThan(1500);
  expect(await wait(`wait ${count}`)).toMatchObject({ status: "timeout", replayed: true });
  await clock.advance(60_000);
  const { entries } = await call("get_history", { limit: 100 });
  expect(entries.map((entry) => entry.action_id)).toContain(action_id);
  expect(entries).toContainEqual(
    expect.objectContaining({ type: "skipped", waits: expect.any(Number) }),
  );
});

test("a token with parts is shown no other: in tools, instructions, status, readings, actions or history", async () => {
  const { holder, relay, light, set } = await start();
  const { call, request } = await holder("gardener", "role=control&only=pump,soil,flow");
  const { action_id } = await relay("gate", true);
  await light("porch", 50);
  await set("doorbell", true);
  expect(await call("set_relay", { name: "pump", on: true })).toMatchObject({
    status: "confirmed",
  });
  const refusals = [
    await call("set_relay", { name: "fan", on: true }),
    await call("set_relay", { name: "no-such", on: true }),
    await call("set_cover", { name: "blind", to: "stop" }),
    await call("get_readings", { name: "air.humidity" }),
    await call("wait_for", { reading: "door_shut", is: true }),
    await call("get_action", { action_id }),
    await call("get_history", { name: "gate" }),
    await call("stop_all"),
  ];
  expect(refusals).toMatchObject(refusals.map(() => FORBIDDEN));
  const listed = await request("tools/list");
  const shown = {
    listed,
    refusals: [
      ...refusals,
      await call("set_relay", { on: true }),
      await call("get_readings", { name: 5 }),
    ],
    opening: await request("initialize", { protocolVersion: "2025-11-25" }),
    status: await call("get_device_status"),
    resource: await request("resources/read", { uri: "readback://status" }),
    readings: await call("get_readings", { name: "" }),
    history: await call("get_history"),
  };
  delete shown.opening.instructions;
  expect(JSON.stringify(shown)).not.toMatch(
    /\b(gate|fan|porch|garage|blind|door_shut|doorbell|air|vent)\b/,
  );
  expect((await request("initialize", { protocolVersion: "2025-11-25" })).instructions).toContain(
    "It has for you pump, soil, flow.",
  );
  expect(namesOf(listed)).toEqual([
    "cancel_action",
    "get_action",
    "get_device_status",
    "get_history",
    "get_readings",
    "set_relay",
    "wait_for",
  ]);
  expect(Object.keys(shown.status.relays)).toEqual(["pump"]);
  expect(Object.keys(shown.readings.readings)).toEqual(["soil", "flow.rate", "flow.total"]);
  expect(shown.history.entries.at(-1)).toMatchObject({ name: "pump", caller: "gardener" });
});

test("audio is one part", async () => {
  const device = await startVirtualDevice();
  const { holder } = withTokens(device);
  const [speaker, lamp] = [
    await holder("a", "role=control&only=audio"),
    await holder("b", "role=control&only=lamp"),
  ];
  expect((await speaker.call("set_volume", { volume: 30 })).status).toBe("confirmed");
  expect(await lamp.call("set_volume", { volume: 30 })).toMatchObject(FORBIDDEN);
  expect(await speaker.call("get_device_status")).toMatchObject({
    volume: { actual: 30 },
    relays: {},
  });
  expect(await lamp.call("get_device_status")).not.toHaveProperty("volume");
});

test("only an admin's history has refused access and changes of tokens", async () => {
  const { holder, ping, call } = await start();
  const agent = await holder("agent", "role=control");
  await ping("wrong", "192.0.2.9");
  expect((await call("get_history")).entries).toMatchObject([
    { type: "access_refused", address: "192.0.2.9", http_status: 401 },
    { type: "token_added", token_name: "agent", caller: "owner" },
    { type: "start" },
  ]);
  expect((await agent.call("get_history")).entries).toMatchObject([{ type: "start" }]);
});

test("two tokens' request ids never meet", async () => {
  const { holder, relay } = await start();
  const { call } = await holder("agent", "role=control");
  await relay("fan", true, { request_id: "1" });
  expect(await call("set_relay", { name: "fan", on: true, request_id: "1" })).not.toHaveProperty(
    "replayed",
  );
});

test.each([OWNER, ""])(
  "revoking closes a token's connection and ends its dose (the owner's token is %j)",
  async (owner) => {
    const { holder, admin, ping, board, clock, device } = await start(owner);
    const { call, client, secret } = await holder("agent", "role=control");
    await call("set_relay", { name: "pump", on: true, amount: 9, wait: false });
    await clock.advance(1000);
    expect((await admin("DELETE /admin/tokens/agent")).status).toBe(200);
    await clock.advance(1);
    expect([client.isOpen, board.relays.pump.energized, device.client.isOpen]).toEqual([
      false,
      false,
      true,
    ]);
    expect(await ping(secret)).toBe(401);
    await device.powerCycle();
    expect(await ping(secret)).toBe(401);
  },
);

test("with a failing flash no token is added, and a revoked one stops at once and stays revoked", async () => {
  const { add, admin, ping, board, clock, device } = await start();
  const token = await add("agent", "role=admin");
  board.faults.start("storage_fail");
  expect(await admin("PUT /admin/tokens/more?role=read")).toMatchObject({ status: 507 });
  expect(await admin("DELETE /admin/tokens/agent", token)).toMatchObject({
    status: 507,
    body: { error: expect.stringContaining("restart would bring it back") },
  });
  expect(await ping(token)).toBe(401);
  board.faults.end("storage_fail");
  await clock.advance(3000);
  await device.powerCycle();
  expect(await ping(token)).toBe(401);
});

test.each([
  ["PUT /admin/tokens/agent?role=read", 409, "already"],
  ["PUT /admin/tokens/a%20b?role=read", 400, "name must be"],
  ["PUT /admin/tokens/device?role=read", 400, "reserved"],
  ["PUT /admin/tokens/new?role=root", 400, "role must be"],
  ["PUT /admin/tokens/new?role=read&only=pmup", 400, "the parts are: "],
  ["PUT /admin/tokens/new?role=read&only=", 400, "the parts are: "],
  ["PUT /admin/tokens/new?role=read&only=%ff", 400, "not encoded"],
  ["PUT /admin/tokens/new?role=admin&only=pump", 400, "has all parts"],
  ["DELETE /admin/tokens/owner", 400, "over USB"],
  ["DELETE /admin/tokens/nobody", 404, "no token named"],
  ["GET /admin/constructor", 404, "no such route"],
])("%s is refused", async (line, status, words) => {
  const { add, admin } = await start();
  await add("agent", "role=read");
  expect(await admin(line)).toMatchObject({
    status,
    body: { error: expect.stringContaining(words) },
  });
});

test("the seventeenth token is refused", async () => {
  const { add, admin } = await start();
  for (let count = 0; count < 16; count++) await add(`agent${count}`, "role=read");
  expect((await admin("PUT /admin/tokens/more?role=read")).status).toBe(507);
});

test("wrong tokens are throttled, guesses at a short token take turns, and right ones get in", async () => {
  const { add, ping, clock } = await start();
  const named = await add("agent", "role=read");
  const startMs = clock.nowMs();
  const statuses = [];
  for (let count = 0; count < 30; count++) statuses.push(await ping(`guess${count}`, "192.0.2.9"));
  expect([statuses[0], statuses[9], statuses[10], statuses[11]]).toEqual([401, 401, 429, 429]);
  expect(clock.nowMs() - startMs).toBeGreaterThan(19 * 200);
  const floodEndMs = clock.nowMs();
  expect([await ping(named, "192.0.2.9"), await ping(OWNER)]).toEqual([200, 200]);
  expect(clock.nowMs()).toBe(floodEndMs);
  expect(await ping(OWNER, "192.0.2.9")).toBe(200);
  await clock.advance(10_000);
  expect(await ping("wrong")).toBe(401);
});
