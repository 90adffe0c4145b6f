import { describeWith } from "../support/needs.js";
import { decode } from "./decode.js";
import { FFMPEG, largestDifference, made, measure, tone, wav } from "./files.js";
import { deviceServed } from "./rig.js";

const URL = "http://media.test/clip?key=secret";
const FINISHED = { url: URL, until: "finished" };
const BYTES_A_MS = 48 * 4;
const clip = (durationMs) => tone(1000, 48000, 48 * durationMs);

const soundingFrames = (samples) => samples.filter(Boolean).length / 2;

describe.each(["virtual", "virtual-es8311", "virtual-amp"])("on %s", (board) => {
  test.each(["60x2", "1000x8"])(
    "with a ring of %s, finished means that the last frame has sounded",
    async (dma) => {
      // It ends on a peak, so its last frame comes out of the resampler's tail.
      const body = wav(tone(1050, 44100, 42 * 200 + 1), { rateHz: 44100 });
      const { call, heard, board: hardware } = await deviceServed({ body }, { board, dma });
      const expected = decode(body, { outputHz: hardware.speaker.sampleRateHz }).samples;
      expect(await call("play_audio", FINISHED)).toMatchObject({
        status: "confirmed",
        actual: "finished",
        underruns: 0,
      });
      expect(largestDifference(heard(), expected)).toBeLessThanOrEqual(1);
    },
  );

  test("sound in the right channel alone is heard", async () => {
    const { call, heard } = await deviceServed(
      { body: wav(clip(50).map((sample, i) => sample * (i % 2))) },
      { board },
    );
    await call("play_audio", FINISHED);
    expect(Math.max(...heard())).toBeGreaterThan(7000);
  });
});

test("started means that the first frame has sounded, and get_action tells the end", async () => {
  const { call, heard, http } = await deviceServed({ body: wav(clip(500)) });
  const started = await call("play_audio", { url: URL });
  expect(started).toMatchObject({ status: "confirmed", target: "started", actual: "started" });
  expect(heard()[0]).toBe(16384);
  expect(heard().length).toBeLessThan(clip(20).length);
  const ended = await call("get_action", { action_id: started.action_id });
  expect(ended).toMatchObject({ status: "confirmed", actual: "finished", played_ms: 500 });
  expect([largestDifference(heard(), clip(500)), http.open]).toEqual([0, 0]);
});

describeWith("ffmpeg")("with ffmpeg", () => {
  test("float WAV and MP3 play, whatever the URL calls them", async () => {
    for (const output of ["-c:a pcm_f32le out.wav", "out.mp3"]) {
      const { call, heard } = await deviceServed({
        body: made(`${FFMPEG} -f lavfi -i sine=1000:d=0.4 ${output}`),
      });
      expect(await call("play_audio", FINISHED)).toMatchObject({
        status: "confirmed",
        played_ms: 400,
      });
      const { toneDb, restDb } = measure(heard(), 1000, 48000);
      expect(toneDb - restDb).toBeGreaterThan(30);
    }
  });
});

test("a 5 ms clip and then another each play once, when asked", async () => {
  const { call, heard, clock, board } = await deviceServed(({ pathname }) => ({
    body: wav(clip(Number(pathname.slice(1)))),
  }));
  for (const durationMs of [5, 7]) {
    board.speaker.clear();
    await call("play_audio", { url: `http://media.test/${durationMs}`, until: "finished" });
    expect(largestDifference(heard(), clip(durationMs))).toBe(0);
    await clock.advance(300);
    expect(largestDifference(heard(), clip(durationMs))).toBe(0);
  }
});

test("with the DMA stalled it times out soon, and lets go of the server", async () => {
  const { call, board, http, heard } = await deviceServed({ body: wav(clip(2000)) });
  board.faults.start("dma_stall");
  const result = await call("play_audio", { url: URL });
  expect(result).toMatchObject({ status: "timeout", actual: "not_started", played_ms: 0 });
  expect(result.elapsed_ms).toBeLessThan(1200);
  expect([heard().length, http.open]).toEqual([0, 0]);
});

test("starved for 2 s, it plays silence, counts the underrun and loses no frame", async () => {
  const steady = new Int16Array(2 * 48_000).fill(9000);
  const arrived = (ms) => (ms < 2500 ? 500 * BYTES_A_MS : Infinity);
  const { call, heard } = await deviceServed({ body: wav(steady), arrived });
  expect(await call("play_audio", FINISHED)).toMatchObject({
    status: "confirmed",
    played_ms: 1000,
    underruns: 1,
  });
  expect(soundingFrames(heard().subarray(96 * 510, 96 * 2490))).toBe(0);
  expect(soundingFrames(heard())).toBe(48_000);
  expect((await call("get_device_status")).playback).toEqual({ state: "idle", underruns: 1 });
});

test("a 90 s clip is read only as it plays, sends progress, and obeys volume, mute and stop", async () => {
  const device = await deviceServed({ body: wav(new Int16Array(2 * 48_000 * 90).fill(9000)) });
  const { call, clock, board, http } = device;
  const playing = device.send("play_audio", FINISHED);
  await clock.advance(3000);
  expect(http.readBytes).toBeLessThan(3000 * BYTES_A_MS + 64 * 1024);
  const { progress, total } = device.client.notifications.at(-1).params;
  expect([Math.ceil(progress / 500), total]).toEqual([6, 90_000]);

  expect(await call("set_volume", { volume: 60 })).toMatchObject({ status: "confirmed" });
  expect(board.speaker.recording().at(-1)).toBe(900);
  for (const muted of [true, false]) {
    expect(await call("set_mute", { muted })).toMatchObject({ status: "confirmed" });
    expect(board.speaker.recording().at(-1)).toBe(muted ? 0 : 900);
  }
  expect(await call("stop_audio")).toMatchObject({ status: "confirmed" });
  board.speaker.clear();
  await clock.advance(500);
  expect([device.heard().length, http.open]).toEqual([0, 0]);
  expect(await playing).toMatchObject({
    status: "cancelled",
    actual: "started",
    error: { code: "stopped" },
  });
});

test("a server that is slow to begin does not keep stop waiting", async () => {
  const { call, send, http } = await deviceServed({ body: wav(clip(100)), arrived: () => 0 });
  const playing = send("play_audio", { url: URL });
  const stopped = await call("stop_audio");
  expect([stopped.status, stopped.elapsed_ms < 400, http.open]).toEqual(["confirmed", true, 0]);
  expect(await playing).toMatchObject({ status: "cancelled", actual: "not_started" });
});

test("a new playback replaces the old, and none of the old follows it", async () => {
  const level = ({ pathname }) => Number(pathname.slice(1));
  const { call, heard, http } = await deviceServed((url) => ({
    body: wav(new Int16Array(96_000).fill(level(url))),
  }));
  const first = await call("play_audio", { url: "http://media.test/-5000" });
  expect(
    await call("play_audio", { url: "http://media.test/7000", until: "finished" }),
  ).toMatchObject({
    played_ms: 1000,
  });
  expect(await call("get_action", { action_id: first.action_id })).toMatchObject({
    error: { code: "replaced" },
  });
  expect(
    largestDifference(heard().subarray(heard().indexOf(7000)), new Int16Array(96_000).fill(7000)),
  ).toBe(0);
  expect(http.open).toBe(0);
});

describe("a stream that stops early plays what came, and fails with the cause and how much was heard", () => {
  const first300Ms = 44 + 300 * BYTES_A_MS;
  const cut = wav(clip(1000)).subarray(0, first300Ms);
  test.each([
    ["cut_off", /broke off: reset/, { body: cut, end: new Error("reset") }],
    ["cut_off", /shorter than its header/, { body: cut }],
    [
      "stalled",
      /media.test sent no audio for 35 s/,
      { body: wav(clip(1000)), arrived: () => first300Ms },
    ],
  ])("%s: %s", async (code, cause, reply) => {
    const { client, clock, heard, http } = await deviceServed(reply, { dma: "1000x8" });
    const playing = client.callTool("play_audio", FINISHED);
    await clock.advance(1000);
    const played = heard();
    const { structuredContent, content } = await clock.until(playing);
    expect(structuredContent).toMatchObject({
      status: "failed",
      actual: "started",
      played_ms: 300,
      error: { code },
    });
    expect(content[0].text).toMatch(cause);
    expect(content[0].text).toContain("300 ms");
    expect([largestDifference(played, clip(300)), http.open]).toEqual([0, 0]);
  });
});

test("speech may take 30 s to begin, and pause as long between its sentences", async () => {
  const arrived = (ms) => (ms < 30_000 ? 0 : ms < 60_000 ? 44 + 300 * BYTES_A_MS : Infinity);
  const body = wav(new Int16Array(96 * 600).fill(9000));
  const { send, clock, board, heard } = await deviceServed({ body, arrived }, { dma: "1000x8" });
  const playing = send("play_audio", FINISHED);
  await clock.advance(31_000);
  expect(heard().length).toBe(96 * 300);
  await clock.advance(28_000);
  board.speaker.clear();
  expect(await clock.until(playing)).toMatchObject({ status: "confirmed", played_ms: 600 });
  expect(heard().length).toBe(96 * 300);
});

test("a server that only trickles is given up on", async () => {
  const { call, http } = await deviceServed(
    {
      body: wav(clip(1000)),
      arrived: (ms) => Math.floor(ms / 1000),
    },
    { dma: "1000x8" },
  );
  const result = await call("play_audio", FINISHED);
  expect([result.status, Math.floor(result.elapsed_ms / 1000), http.open]).toEqual([
    "timeout",
    70,
    0,
  ]);
});

test.each([
  [
    "http_status",
    /media.test answered with HTTP 404/,
    { status: 404, body: Buffer.from("secret") },
  ],
  ["http_status", /HTTP 302/, { status: 302 }],
  ["unsupported_format", /HTML page/, { body: Buffer.from("<html>secret</html>") }],
  ["bad_audio", /no audio/, {}],
  ["bad_redirect", /more than 5 redirects/, { status: 302, location: "/again?secret" }],
  ["bad_redirect", /http:\/\/ or https:\/\//, { status: 301, location: "ftp://media.test/secret" }],
])("%s (%s) is failed, with nothing of the reply or the query", async (code, cause, reply) => {
  const { client, clock, heard, http, log } = await deviceServed(reply);
  const result = await clock.until(client.callTool("play_audio", { url: URL }));
  const error = { code, message: expect.stringMatching(cause) };
  expect(result.structuredContent).toMatchObject({
    status: "failed",
    actual: "not_started",
    played_ms: 0,
    error,
  });
  expect(JSON.stringify([result, log])).not.toContain("secret");
  expect([heard().length, http.open]).toEqual([0, 0]);
});

test("five redirects are followed, relative ones too", async () => {
  const hops = ["b", "/c/d", "e?f", "//other.test/g", "https://other.test:8443/h"];
  const statuses = [301, 302, 303, 307, 308];
  const { call, http } = await deviceServed(() => ({
    status: statuses.shift(),
    location: hops.shift(),
    body: wav(clip(9)),
  }));
  expect(await call("play_audio", FINISHED)).toMatchObject({ status: "confirmed", played_ms: 9 });
  expect(http.requested.slice(3)).toEqual([
    "http://media.test/c/e?f",
    "http://other.test/g",
    "https://other.test:8443/h",
  ]);
});

test.each([
  "file:///secret.wav",
  "secret.wav",
  "C:\\secret.wav",
  "",
  "http://me:secret@media.test/a.wav",
])("the url %j is rejected, and what plays goes on", async (url) => {
  const { call, http } = await deviceServed({});
  await call("play_tone", { frequency_hz: 440, duration_ms: 900, until: "started" });
  const result = await call("play_audio", { url });
  expect(result).toMatchObject({
    status: "rejected",
    error: { message: expect.stringMatching(/^url /) },
  });
  expect(JSON.stringify(result)).not.toContain("secret");
  expect([(await call("get_device_status")).playback.state, http.requested]).toEqual([
    "playing",
    [],
  ]);
});

describe.each([
  [
    "2,000 CJK characters",
    "音".repeat(2000),
    /longer than 2048 characters once it is percent-encoded/,
  ],
  ["700 spaces", `a${" ".repeat(700)}b`, /longer than 2048 characters once it is percent-encoded/],
  ["1,000 query parameters", `?${"a&".repeat(1000)}`, /more than 100 folders and query parameters/],
  ["1,000 folders", "a/".repeat(1000), /more than 100 folders and query parameters/],
])("a URL with %s", (_, path, message) => {
  const error = (code) => ({ code, message: expect.stringMatching(message) });

  test("is rejected", async () => {
    const { call, http } = await deviceServed({});
    expect(await call("play_audio", { url: `http://media.test/${path}` })).toMatchObject({
      status: "rejected",
      error: error("bad_argument"),
    });
    expect(http.requested).toEqual([]);
  });

  test("is not followed in a redirect", async () => {
    const { call, http } = await deviceServed({ status: 302, location: `/${path}` });
    expect(await call("play_audio", FINISHED)).toMatchObject({
      status: "failed",
      error: error("bad_redirect"),
    });
    expect(http.requested).toEqual([URL]);
  });
});

test("a URL that is 2,048 characters once encoded plays, and relative redirects cannot grow past that", async () => {
  const url = `http://media.test/${"音".repeat(225)}a.wav`;
  const growing = { status: 302, location: `${"x".repeat(900)}/` };
  const { call, http } = await deviceServed(({ href }) =>
    href.endsWith(".wav") ? { body: wav(clip(10)) } : growing,
  );
  expect(await call("play_audio", { url })).toMatchObject({ status: "confirmed" });
  expect(await call("play_audio", FINISHED)).toMatchObject({ error: { code: "bad_redirect" } });
  expect(Math.max(...http.requested.map((href) => href.length))).toBe(2048);
});
