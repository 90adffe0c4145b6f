import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseEndpoint } from "../../hosts/cli/endpoint.js";
import { contentOf, serveFile } from "../../hosts/cli/file-server.js";
import { FFMPEG, made } from "../stream/files.js";
import { describeWith } from "../support/needs.js";
import { startTarget } from "../support/target.js";
import { run, start, until } from "./command.js";

const RATE = 48_000;
const folder = mkdtempSync(join(tmpdir(), "readback-play-"));
let target;
beforeAll(async () => (target = await startTarget()));
afterAll(async () => {
  rmSync(folder, { recursive: true });
  await target.stop();
});

function save(name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

/** A 16-bit mono square wave, so that no frame is silent. */
function clip(name, seconds) {
  const samples = Int16Array.from({ length: RATE * seconds }, (_, frame) =>
    frame & 64 ? 16_000 : -16_000,
  );
  const header = Buffer.from("RIFF____WAVEfmt ____________________data____");
  [16, 0x1_0001, RATE, RATE * 2, 0x10_0002].forEach((field, index) =>
    header.writeUInt32LE(field, 16 + 4 * index),
  );
  header.writeUInt32LE(36 + samples.byteLength, 4);
  header.writeUInt32LE(samples.byteLength, 40);
  return save(name, Buffer.concat([header, Buffer.from(samples.buffer)]));
}

const framesHeard = async () =>
  (await target.benchClient.recording()).filter((sample) => sample !== 0).length / 2;

test("the whole file has left the speaker when the command ends", async () => {
  await target.benchClient.clearRecording();
  const { code, stdout } = await run(["play", target.http, clip("door bell #1 ü.wav", 0.5)]);
  expect(stdout).toMatch(/^Confirmed/);
  expect(code).toBe(0);
  expect(await framesHeard()).toBe(RATE / 2);
});

test("Ctrl-C stops the sound", async () => {
  await target.benchClient.clearRecording();
  const { child, ended } = start(["play", target.ws, clip("long.wav", 60)]);
  await until(framesHeard);
  child.kill("SIGINT");
  expect((await ended).code).toBe(130);
  const { stdout } = await run(["call", target.ws, "get_device_status", "--json"]);
  expect(JSON.parse(stdout).playback.state).toBe("idle");
});

test("a file that is not audio fails with the device's reason", async () => {
  const { code, stdout, stderr } = await run([
    "play",
    target.http,
    save("notes.wav", "not audio at all"),
    "--json",
  ]);
  expect(JSON.parse(stdout)).toMatchObject({ status: "failed" });
  expect([code, JSON.parse(stdout).error.message, stderr]).toEqual([
    1,
    expect.stringContaining("is text"),
    expect.stringContaining("ffmpeg"),
  ]);
});

describeWith("ffmpeg")("a file that the device cannot play", () => {
  const aiff = () =>
    save("-a: b.aiff", made(`${FFMPEG} -i - out.aiff`, readFileSync(clip("a.wav", 0.25))));

  test("is converted, and plays whole", async () => {
    await target.benchClient.clearRecording();
    const { code, stdout } = await run(["play", target.http, aiff(), "--json"]);
    expect([code, JSON.parse(stdout).played_ms, await framesHeard()]).toEqual([0, 250, RATE / 4]);
  });

  test("is refused by name if there is no ffmpeg, with that advice", async () => {
    expect(await run(["play", target.http, aiff()], { env: { PATH: folder } })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("AIFF"),
      stderr: expect.stringContaining("With ffmpeg installed"),
    });
  });
});

test.each([
  [join(folder, "missing.wav"), "cannot be read"],
  [folder, "is a folder"],
  ["http://music.example/a.mp3", "play_audio"],
])("a path that is no file is bad usage (%#)", async (file, advice) => {
  expect(await run(["play", target.http, file])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(advice),
  });
});

test("only the one file is served, on the address that faces the device, until the end", async () => {
  const served = await serveFile(
    await contentOf(save("one.wav", "one")),
    parseEndpoint(target.http),
  );
  expect(served.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f-]{36}$/);
  expect(await (await fetch(served.url)).text()).toBe("one");
  for (const path of ["/", "/one.wav"])
    expect((await fetch(new URL(path, served.url))).status).toBe(404);
  served.close();
  await expect(fetch(served.url)).rejects.toThrow("fetch failed");
});
