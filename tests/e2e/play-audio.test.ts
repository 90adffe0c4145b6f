import { once } from "node:events";
import { createServer } from "node:http";
import { until } from "../cli/command.js";
import { decode } from "../stream/decode.js";
import {
  chunk,
  FFMPEG,
  formatChunk,
  largestDifference,
  made,
  riff,
  tone,
  wav,
} from "../stream/files.js";
import { withMetadata } from "../stream/station.js";
import { connectClient } from "../support/clients.js";
import { describeWith } from "../support/needs.js";
import { startTarget } from "../support/target.js";

const TOKEN = "a-token-that-stays-on-the-device";
const WAV = wav(tone(1000, 44100, 13230), { rateHz: 44100 });
const HALF = WAV.subarray(0, 44 + 6615 * 4);
const OPEN_ENDED = riff(formatChunk({ rateHz: 44100 }), chunk("data", Buffer.alloc(0), 0xffffffff));
const mp3 = () => made("lame -V 4 --tt Title --add-id3v2 - out.mp3", WAV);
let listens = 0;

const ROUTES = {
  "/length": (response) => response.end(WAV),
  "/mp3": (response) => response.end(mp3()),
  "/chunked": (response) => {
    for (let at = 0; at < WAV.length; at += 999) response.write(WAV.subarray(at, at + 999));
    response.addTrailers({ "Server-Timing": "total;dur=1" });
    response.end();
  },
  "/until-close": (response) =>
    response.socket.end(Buffer.concat([Buffer.from("HTTP/1.0 200 OK\r\n\r\n"), WAV])),
  "/redirect": (response) =>
    response.writeHead(302, { location: `//localhost:${port}/length` }).end("Moved"),
  "/cut": (response) =>
    response
      .writeHead(200, { "content-length": WAV.length })
      .write(HALF, () => response.socket.end()),
  "/cut-chunked": (response) => response.write(HALF, () => response.socket.end()),
  "/reset": ({ socket }) => {
    const reply = Buffer.concat([
      Buffer.from("HTTP/1.0 200 OK\r\n\r\n"),
      OPEN_ENDED,
      HALF.subarray(44),
    ]);
    socket.write(reply, () => setTimeout(() => socket.resetAndDestroy(), 100));
  },
  "/page": (response) =>
    response.writeHead(200, { "content-type": "audio/wav" }).end("<html>secret</html>"),
  "/hang-up": (response) => response.socket.end(),
  "/not-http": (response) => response.socket.end("secret\r\n"),
  "/l16": (response) =>
    response
      .writeHead(200, { "content-type": "audio/L16;rate=44100;channels=2" })
      .end(Buffer.from(HALF.subarray(44)).swap16()),
  "/radio.pls": (response) => response.end("[playlist]\r\nFile1=/icy\r\n"),
  "/icy": ({ socket }) => {
    const audio = Buffer.concat([
      OPEN_ENDED,
      ...Array(++listens === 1 ? 1 : 100).fill(WAV.subarray(44)),
    ]);
    socket.write("ICY 200 OK\r\nicy-name:Old\r\nicy-metaint:8192\r\n\r\n");
    socket.end(withMetadata(audio, 8192, [`StreamTitle='Connection ${listens}';`]));
  },
  "/endless": (response) =>
    response.write(Buffer.concat([OPEN_ENDED, ...Array(400).fill(WAV.subarray(44))])),
};

let target, host, server, port;
const requests = [];

beforeAll(async () => {
  server = createServer((request, response) => {
    requests.push({ url: request.url, headers: request.headers, closed: once(response, "close") });
    (ROUTES[request.url.split("?")[0]] ?? (() => response.writeHead(404).end("secret")))(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  ({ port } = server.address());
  target = await startTarget({ token: TOKEN });
  host = await connectClient(target);
  await host.call("set_volume", { volume: 100 });
});

afterAll(async () => {
  server.close().closeAllConnections();
  await host.close();
  await target.stop();
});

const urlOf = (path) => `http://127.0.0.1:${port}${path}?key=secret`;

/**
 * On a loaded machine the stream may starve, so silence is left out of what was heard and of what
 * is expected.
 */
async function play(url) {
  await target.benchClient.clearRecording();
  const result = await host.callTool("play_audio", { url, until: "finished" });
  expect(JSON.stringify(result) + target.log()).not.toContain("secret");
  return {
    result: result.structuredContent,
    heard: (await target.benchClient.recording()).filter(isLoud),
  };
}

const isLoud = (sample) => Math.abs(sample) > 500;
const loudIn = (file) => decode(file).samples.filter(isLoud);

test.each(["/length", "/chunked", "/until-close", "/redirect"])(
  "%s plays to its last frame",
  async (path) => {
    const { result, heard } = await play(urlOf(path));
    expect(result).toMatchObject({ status: "confirmed", actual: "finished", played_ms: 300 });
    expect(largestDifference(heard, loudIn(WAV))).toBeLessThanOrEqual(1);
  },
);

describeWith("lame")("an MP3", () => {
  test("plays to its last frame", async () => {
    const { result, heard } = await play(urlOf("/mp3"));
    expect(result).toMatchObject({ status: "confirmed", actual: "finished", played_ms: 300 });
    expect(largestDifference(heard, loudIn(mp3()))).toBeLessThanOrEqual(1);
  });
});

test.each(["/cut", "/cut-chunked"])("%s plays what came, and fails", async (path) => {
  const { result, heard } = await play(urlOf(path));
  const error = { code: "cut_off", message: expect.stringContaining("the connection closed") };
  expect(result).toMatchObject({ status: "failed", played_ms: 150, error });
  expect(largestDifference(heard, loudIn(HALF))).toBeLessThanOrEqual(1);
});

test("a reset is not the end of a file of unknown length", async () => {
  expect((await play(urlOf("/reset"))).result).toMatchObject({
    status: "failed",
    error: { code: "cut_off" },
  });
});

test("a request with the longest URL is sent whole", async () => {
  const { result } = await play(`http://127.0.0.1:${port}/length?${"é".repeat(330)}`);
  expect(result.status).toBe("confirmed");
  expect(requests.at(-1).url).toBe(`/length?${"%C3%A9".repeat(330)}`);
});

test.each([
  ["/missing", "http_status"],
  ["/page", "unsupported_format"],
  ["/hang-up", "unreachable"],
  ["/not-http", "unreachable"],
])("%s fails as %s", async (path, code) => {
  const { result, heard } = await play(urlOf(path));
  expect(result).toMatchObject({ status: "failed", actual: "not_started", error: { code } });
  expect(heard).toHaveLength(0);
});

test("the request has the query and the port, and not the device's token", async () => {
  await play(urlOf("/missing"));
  expect(requests.at(-1)).toMatchObject({
    url: "/missing?key=secret",
    headers: { host: `127.0.0.1:${port}` },
  });
  expect(JSON.stringify(requests)).not.toContain(TOKEN);
});

test("a URL is sent as a browser would send it, or else rejected", async () => {
  await play(` HTTP://127.0.0.1:${port}/my café.wav?a b\r\nc: d#part`);
  expect(requests.at(-1).url).toBe("/my%20caf%C3%A9.wav?a%20bc:%20d");
  for (const url of [
    "hello.wav",
    "file:///hello.wav",
    "http://",
    `http://me:secret@127.0.0.1:${port}/length`,
  ]) {
    expect((await play(url)).result).toMatchObject({
      status: "rejected",
      error: { code: "bad_argument" },
    });
  }
});

test("stop ends an endless stream, and closes its connection", async () => {
  const { action_id, status } = await host.call("play_audio", { url: urlOf("/endless") });
  expect(status).toBe("confirmed");
  expect(await host.call("stop_audio")).toMatchObject({ status: "confirmed" });
  await requests.at(-1).closed;
  expect(await host.call("get_action", { action_id })).toMatchObject({
    status: "cancelled",
    actual: "started",
  });
});

test("an old radio server plays through its playlist, with its title, and is asked again after a drop", async () => {
  const { status } = await host.call("play_audio", { url: urlOf("/radio.pls") });
  expect(status).toBe("confirmed");
  const title = async () => (await host.call("get_device_status")).playback.title;
  await until(async () => (await title()) === "Connection 2");
  expect(requests.at(-1).headers["icy-metadata"]).toBe("1");
  const announcement = { url: urlOf("/l16"), mode: "announce", until: "finished" };
  expect(await host.call("play_audio", announcement)).toMatchObject({
    status: "confirmed",
    played_ms: 150,
  });
  expect((await host.call("get_device_status")).playback).toMatchObject({
    state: "playing",
    station: "Old",
  });
  expect(await host.call("stop_audio")).toMatchObject({ status: "confirmed" });
});

describeWith("ffmpeg")("compressed speech", () => {
  test.each(["flac", "opus"])("as %s plays to its last frame", async (format) => {
    const file = made(`${FFMPEG} -i - out.${format}`, WAV);
    ROUTES["/speech"] = (response) => response.end(file);
    const { result, heard } = await play(urlOf("/speech"));
    expect(result).toMatchObject({ status: "confirmed", played_ms: 300 });
    expect(largestDifference(heard, loudIn(file))).toBeLessThanOrEqual(1);
  });
});
