/** `readback configure` and `readback update` as processes, against `readback sim`. */
import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { signImage } from "../../hosts/node/image/signature.js";
import { listening, run } from "../cli/command.js";
import { startTarget } from "../support/target.js";
import { hashOf, image, NEW, OLD } from "./rig.js";

const folder = mkdtempSync(join(tmpdir(), "readback-change-"));
const running = [];
afterEach(() => Promise.all(running.splice(0).map((target) => target.stop())));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, contents) {
  const path = join(folder, name);
  writeFileSync(path, Buffer.isBuffer(contents) ? contents : JSON.stringify(contents));
  return path;
}

async function board(name = "shed", flags = []) {
  const profile = file(`${name}.json`, { ...OLD, name });
  running.push(await startTarget({ board: profile, simulator: false, flags }));
  return running.at(-1);
}

const relaysOf = async (target) => Object.keys((await target.benchClient.state()).relays);
const reportOf = async (target) => (await fetch(new URL("/admin/device", target.http))).json();

test("configure shows the change, makes it, reads it back, and it outlasts the process", async () => {
  const flags = ["--state", join(folder, "state")];
  const target = await board("shed", flags);
  const next = file("new.json", NEW);
  const dry = await run(["configure", target.http, next, "--dry-run"]);
  expect(dry.stdout).toMatch(/^- relays\.lamp\n\+ relays\.fan: .*"pin":5.*\nNothing was sent/);
  expect(await relaysOf(target)).toEqual(["pump", "lamp"]);
  expect(await run(["configure", target.ws, next])).toMatchObject({ code: 0 });
  expect(await relaysOf(target)).toEqual(["pump", "fan"]);
  expect(JSON.parse((await run(["configure", target.http])).stdout)).toEqual(NEW);
  expect((await run(["configure", target.http, next])).stdout).toContain("already serves");
  await running.pop().stop();
  expect(await relaysOf(await board("shed", flags))).toEqual(["pump", "fan"]);
});

test("configure exits with 1 and the device's reason after a rollback, and with 2 for a bad file", async () => {
  const target = await board();
  await target.benchClient.startFault("trial_crash");
  expect(await run(["configure", target.http, file("new.json", NEW)])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/serves with its old profile.*crashed/),
  });
  expect(await run(["configure", target.http, file("bad.json", { relais: {} })])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("relais"),
  });
  expect(await relaysOf(target)).toEqual(["pump", "lamp"]);
});

test("update exits with 0 once the new image serves, and else says which runs and why", async () => {
  const target = await board();
  const [two, three] = [image("2.0.0", {}, 100_000), image("3.0.0")];
  expect(await run(["update", target.http, file("two.bin", two)])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`${hashOf(two).slice(0, 12)} (2.0.0)`),
    stderr: expect.stringContaining("100%"),
  });
  await target.benchClient.startFault("trial_crash");
  const octal = image("3.0.0", { psram: "octal" });
  for (const [bytes, code, message] of [
    [three, 1, /runs the image \w+ \(2\.0\.0\).*rolled back: it crashed/],
    [octal, 2, /memory class[^]*still runs the image \w+ \(2\.0\.0\)/],
    [Buffer.from(three).fill(0, 500, 501), 2, /damaged/],
  ])
    expect(await run(["update", target.http, file("next.bin", bytes)])).toMatchObject({
      code,
      stderr: expect.stringMatching(message),
    });
  expect((await reportOf(target)).image.hash).toBe(hashOf(two));
});

test("update names the two keys when an image is not the owner's", async () => {
  const target = await board();
  const signed = (version) =>
    signImage(
      image(version, { checks_signatures: true }),
      generateKeyPairSync("rsa", { modulusLength: 3072 }).privateKey,
    );
  expect((await run(["update", target.http, file("own.bin", signed("2")), "--json"])).code).toBe(0);
  expect(await run(["update", target.http, file("other.bin", signed("3"))])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/owner's key, \w{12}\. This one is signed with \w{12}/),
  });
});

test("update goes on through connections that drop", async () => {
  const target = await board();
  let drops = 0;
  const proxy = createServer((near) => {
    const far = connect(new URL(target.http).port, "127.0.0.1");
    let bytes = 0;
    for (const end of [near, far]) end.on("error", () => {});
    near.on("close", () => far.destroy());
    near.on("data", (data) => (bytes += data.length) > 10_000 && (drops++, near.destroy()));
    near.pipe(far).pipe(near);
  });
  const url = `http://127.0.0.1:${await listening(proxy)}/mcp`;
  const two = image("2.0.0", {}, 40_000);
  const { code } = await run(["update", url, file("two.bin", two)]);
  proxy.close();
  expect([code, drops > 2, (await reportOf(target)).image.hash]).toEqual([0, true, hashOf(two)]);
});

test("update gives up after --wait while a relay runs, and leaves it running", async () => {
  const target = await board();
  await run([
    "call",
    target.http,
    "set_relay",
    "name=pump",
    "on=true",
    "for_ms=50000",
    "wait=false",
  ]);
  expect(
    await run(["update", target.http, file("two.bin", image("2.0.0")), "--wait", "0.3"]),
  ).toMatchObject({ code: 1, stderr: expect.stringMatching(/pump[^]*still runs/) });
  expect((await target.benchClient.state()).relays.pump.energized).toBe(true);
});

test("several boards are changed one by one and keep their names, until one fails", async () => {
  const boards = await Promise.all(["a", "b", "c"].map((name) => board(name)));
  const urls = boards.map(({ http }) => http);
  const hosts = urls.map((url) => new URL(url).host);
  await boards[1].benchClient.startFault("trial_crash");
  for (const args of [
    ["configure", ...urls, file("new.json", NEW)],
    ["update", ...urls, file("two.bin", image("2.0.0"))],
  ])
    expect(await run(args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(
        `Stopped at ${hosts[1]}. Done: ${hosts[0]}. Not touched: ${hosts[2]}.`,
      ),
    });
  expect(await Promise.all(boards.map(reportOf))).toMatchObject([
    { name: "a", image: { version: "2.0.0" } },
    { name: "b", image: { version: "0.1.0" }, profile: expect.any(String) },
    { name: "c", image: { version: "0.1.0" }, profile: "built-in" },
  ]);
  expect(await Promise.all(boards.map(relaysOf))).toEqual([
    ["pump", "fan"],
    ["pump", "lamp"],
    ["pump", "lamp"],
  ]);
});
