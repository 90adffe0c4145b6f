import { once } from "node:events";
import { connect, createServer } from "node:net";
import { listening, run } from "../cli/command.js";
import { connectClient } from "../support/clients.js";
import { startTarget } from "../support/target.js";

const token = "the-owners-token";
const GATE = { name: "gate", on: true };
let target;
beforeEach(async () => (target = await startTarget({ board: "virtual-house", token })));
afterEach(() => target.stop());

const closes = async (name) => (await target.benchClient.state()).relays[name].closes;
const readback = (...args) => run([...args, "--token", token]);

/** Passes everything on, but breaks the connection in place of the first answer to an action. */
async function lossyProxy() {
  let hasLost = false;
  const server = createServer((near) => {
    const far = connect(new URL(target.http).port, "127.0.0.1");
    near
      .on("error", () => {})
      .on("close", () => far.destroy())
      .pipe(far);
    far.on("error", () => {}).on("close", () => near.end());
    far.on("data", (bytes) => {
      if (hasLost || !bytes.includes('"elapsed_ms":')) return void near.write(bytes);
      hasLost = true;
      near.destroy();
    });
  });
  const authority = `127.0.0.1:${await listening(server)}`;
  return {
    http: `http://${authority}/mcp`,
    ws: `ws://${authority}/mcp`,
    close: () => once(server.close(), "close"),
  };
}

test("an id holds across transports and a power cut, and the journal pages through it all", async () => {
  const args = { ...GATE, request_id: "open the gate" };
  const overWs = await connectClient(target, { over: "ws" });
  const first = await overWs.call("set_relay", args);
  await target.benchClient.powerCycle();
  const { call, close } = await connectClient(target, { sdk: "2.x", over: "http" });
  expect(await call("set_relay", args)).toMatchObject({
    action_id: first.action_id,
    replayed: true,
  });
  expect(await call("set_relay", GATE)).toMatchObject({ error: { code: "cooldown" } });
  expect(await closes("gate")).toBe(1);
  const page = await call("get_history", { name: "gate", limit: 1 });
  expect((await call("get_history", { name: "gate", cursor: page.cursor })).entries).toMatchObject([
    { action_id: first.action_id, caller: "owner", time: expect.stringMatching(/^20\d\d-/) },
  ]);
  await close();
});

test.each(["http", "ws"])("readback call over %s asks again for a lost answer", async (over) => {
  const proxy = await lossyProxy();
  const { code, stdout } = await readback(
    "call",
    proxy[over],
    "set_relay",
    "name=gate",
    "on=true",
    "--json",
  );
  await proxy.close();
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { status: "unverified", replayed: true }]);
  expect(await closes("gate")).toBe(1);
});

test("so does the bridge", async () => {
  const proxy = await lossyProxy();
  const host = await connectClient({ ...proxy, token }, { over: "bridge" });
  expect(await host.call("set_relay", GATE)).toMatchObject({
    status: "unverified",
    replayed: true,
  });
  await host.close();
  await proxy.close();
  expect(await closes("gate")).toBe(1);
});

test("the command line adds, lists and revokes a token, and prints what its holder did", async () => {
  const added = await readback(
    "token",
    "add",
    target.http,
    "agent",
    "--role",
    "control",
    "--only",
    "fan",
    "--json",
  );
  const secret = JSON.parse(added.stdout).token;
  const asAgent = (...args) => run([...args, "--token", secret]);
  expect((await asAgent("call", target.http, "set_relay", "name=fan", "on=true")).code).toBe(0);
  expect((await asAgent("token", "list", target.http)).code).toBe(4);
  expect((await readback("token", "list", target.http)).stdout).toMatch(/agent +control +fan/);
  expect((await readback("token", "revoke", target.http, "agent")).code).toBe(0);
  expect((await asAgent("history", target.http)).code).toBe(4);
  const { stdout } = await readback("history", target.http, "--since", "1h");
  expect(stdout).toMatch(
    /access refused.*token revoked.*agent +set_relay fan true: unverified.*token added.*start/s,
  );
  expect(stdout + target.log()).not.toContain(secret);
});
