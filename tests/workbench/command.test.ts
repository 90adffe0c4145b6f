/** `readback workbench` without a browser: its guards, and how it fails. */
import { once } from "node:events";
import { get } from "node:http";
import WebSocket from "ws";
import { freePort, run, start, until } from "../cli/command.js";
import { connectClient } from "../support/clients.js";
import { startTarget } from "../support/target.js";

const token = "the-owners-token-for-this-test-only";
let target, relay, url;

beforeAll(async () => {
  target = await startTarget({ token });
  relay = start(["workbench", target.http, "--port", "0"], { env: { READBACK_TOKEN: token } });
  url = new URL(await until(() => /http:\S+/.exec(relay.output.stdout)?.[0]));
});
afterAll(async () => {
  relay?.child.kill();
  await relay?.ended;
  await target?.stop();
});

const openSocket = (headers) => new WebSocket(`ws://${url.host}/mcp`, "mcp", { headers });

test.each([
  { origin: "http://other.example" },
  { origin: "http://127.0.0.1:3000" },
  { origin: "null" },
  { host: "other.example", origin: "http://other.example" },
  { host: "localhost.other.example" },
])("another site, known by %j, gets neither the setup nor the relay", async (headers) => {
  const [response] = await once(get(new URL("/workbench/setup", url), { headers }), "response");
  expect(response.resume().statusCode).toBe(403);
  const [error] = await once(openSocket(headers), "error");
  expect(error.message).toContain("403");
});

test("it holds a connection only while a page does, and outlives a page that sends nonsense", async () => {
  const other = await connectClient(target);
  const connections = async () => (await other.call("get_device_status")).connections;
  await until(async () => (await connections()) === 1);
  const page = openSocket({ origin: url.origin });
  await once(page, "open");
  page.send('{"jsonrpc":"2.0","id":"a","method":"initialize"}');
  expect(JSON.parse((await once(page, "message"))[0])).toMatchObject({
    id: "a",
    result: { serverInfo: { name: "virtual" } },
  });
  expect(await connections()).toBe(2);
  page.send("null");
  expect((await once(page, "close"))[0]).toBe(1007);
  await until(async () => (await connections()) === 1);
  await other.close();
  expect((await fetch(url)).headers.get("content-security-policy")).toContain(
    "frame-ancestors 'none'",
  );
});

test("it ends at once, with advice, if it cannot serve", async () => {
  const runs = [
    await run(["workbench", `127.0.0.1:${await freePort()}`]),
    await run(["workbench", target.http]),
    await run(["workbench", target.http, "--token", token, "--port", url.port]),
  ];
  expect(runs).toMatchObject([
    { code: 3, stderr: expect.stringContaining("Nothing listens") },
    { code: 4, stderr: expect.stringContaining("needs a token") },
    { code: 1, stderr: expect.stringContaining("is in use") },
  ]);
});
