import { largestStep } from "../audio/rig.js";
import { wav } from "./files.js";
import { deviceServed, steady, stretchesOf } from "./rig.js";

const slowBy = (delayMs) => (ms) => (ms < delayMs ? 0 : Infinity);
/** The path is the level and the length. A query is the server's delay, or its status if negative. */
function served(options) {
  return deviceServed(({ pathname, search }) => {
    const [level, durationMs, rateHz] = pathname.slice(1).split("/").map(Number);
    const query = Number(search.slice(1));
    if (query < 0) return { status: -query };
    return {
      body: level ? steady(level, durationMs, rateHz) : Buffer.from("<html>"),
      arrived: slowBy(query),
    };
  }, options);
}
const clip = (path, mode, until = "finished") => ({
  url: `http://media.test/${path}`,
  mode,
  until,
});
const TONE = { frequency_hz: 1000, duration_ms: 1000 };
const soundOf = (samples) => stretchesOf(samples).filter(([level]) => level !== 0);
const totalMs = (stretches, level) =>
  stretches.reduce((sum, [each, ms]) => sum + (each === level ? ms : 0), 0);

describe.each(["60x2", "1000x8"])("with a ring of %s", (dma) => {
  test("queued clips follow with no gap, and each is confirmed as its own last frame leaves", async () => {
    const { send, clock, heard } = await served({ dma });
    const paths = ["1000/700", "2000/13", "3000/400?250", "4000/5"];
    const calls = paths.map((path, index) =>
      send("play_audio", clip(path, index ? "queue" : "replace")),
    );
    for (const [index, path] of paths.entries()) {
      const [level, durationMs] = path.split(/[/?]/).map(Number);
      expect(await clock.until(calls[index])).toMatchObject({
        status: "confirmed",
        played_ms: durationMs,
        underruns: 0,
      });
      expect(totalMs(stretchesOf(heard()), level)).toBe(durationMs);
    }
    expect(heard().length).toBe(96 * 1118);
  });

  test("speech follows a chime with no gap, and a tone follows the speech", async () => {
    const { call, send, clock, heard } = await served({ dma });
    const chime = await call("play_tone", { ...TONE, until: "started" });
    const speech = send("play_audio", clip("3000/200?700", "queue"));
    expect(await call("play_tone", { ...TONE, duration_ms: 100, mode: "queue" })).toMatchObject({
      played_ms: 100,
    });
    expect(await clock.until(speech)).toMatchObject({ status: "confirmed", played_ms: 200 });
    expect(await call("get_action", { action_id: chime.action_id })).toMatchObject({
      status: "confirmed",
      played_ms: 1000,
    });
    expect(Math.abs(heard().length / 2 - 48 * 1300)).toBeLessThanOrEqual(2);
  });

  test("an announcement pauses a clip only once it has come, and the clip loses no frame", async () => {
    const { call, send, clock, heard } = await served({ dma });
    const radio = send("play_audio", clip("1000/2000"));
    const announcement = await call("play_audio", clip("-9000/300?500", "announce"));
    expect(announcement).toMatchObject({ status: "confirmed", played_ms: 300, underruns: 0 });
    expect(await clock.until(radio)).toMatchObject({
      status: "confirmed",
      played_ms: 2000,
      underruns: 0,
    });
    const stretches = soundOf(heard());
    expect(stretches.map(([level]) => level)).toEqual([1000, -9000, 1000]);
    expect([stretches[0][1] > 500, stretches[1][1]]).toEqual([true, 300]);
    // The line up from silence ends on the level.
    expect(totalMs(stretches, 1000)).toBeCloseTo(2000 + 1 / 48, 5);
  });
});

test("a paused clip goes on with its next frame, and neither its pause nor its return clicks", async () => {
  const ramp = Int16Array.from({ length: 2 * 24_000 }, (_, index) => 1000 + (index >> 1));
  const { call, send, clock, heard } = await deviceServed({ body: wav(ramp) });
  const radio = send("play_audio", clip("ramp"));
  await clock.advance(100);
  await call("play_tone", { frequency_hz: 100, duration_ms: 50, mode: "announce" });
  await clock.until(radio);
  const left = heard().filter((_, index) => index % 2 === 0);
  const rising = left.filter(
    (sample, i) => sample - left[i - 1] === 1 && sample - left[i - 2] === 2,
  );
  expect(new Set(rising).size).toBeGreaterThanOrEqual(24_000 - 4);
  expect(largestStep(left)).toBeLessThan(250);
});

test("a resampled clip keeps its length through announcements of another rate", async () => {
  const { call, send, clock } = await served();
  const radio = send("play_audio", clip("1000/1500/44100"));
  for (let count = 0; count < 2; count++) {
    await clock.advance(200);
    expect(await call("play_audio", clip("5000/100/16000", "announce"))).toMatchObject({
      played_ms: 100,
    });
  }
  expect((await clock.until(radio)).played_ms).toBeCloseTo(1500, 0);
});

test("a tone is paused too, and still plays for its whole length", async () => {
  const { call, send, clock, heard } = await served();
  const tone = send("play_tone", TONE);
  await clock.advance(200);
  await call("play_audio", clip("3000/2000", "announce"));
  expect(heard().length).toBeLessThan(96 * 2300);
  expect(await clock.until(tone)).toMatchObject({ status: "confirmed", played_ms: 1000 });
});

test.each([
  ["1/9?-404", "http_status", {}],
  ["0/0?300", "unsupported_format", {}],
  ["1/9", "out_of_memory", { spareBytes: () => 9000 }],
])("if the announcement %s fails as %s, the radio never notices", async (path, code, options) => {
  const { call, send, clock, heard } = await served(options);
  const radio = send("play_audio", clip("1000/1000"));
  await clock.advance(100);
  const result = await call("play_audio", clip(path, "announce"));
  expect(result).toMatchObject({ status: "failed", actual: "not_started", error: { code } });
  expect(result.message).not.toContain("stopped");
  expect(await clock.until(radio)).toMatchObject({ status: "confirmed", underruns: 0 });
  expect([stretchesOf(heard()), heard().length]).toEqual([[[1000, 1000]], 96_000]);
});

test("what is queued behind an announcement plays before the radio returns, and the rest after it", async () => {
  const { call, send, clock, heard } = await served();
  const calls = [
    clip("1000/900"),
    clip("2000/100", "queue"),
    clip("3000/300", "announce"),
    clip("4000/200", "queue"),
  ].map((args) => send("play_audio", args));
  await clock.advance(300);
  expect((await call("get_device_status")).playback).toMatchObject({
    state: "playing",
    announcing: true,
    queued: 2,
  });
  await clock.until(Promise.all(calls));
  expect(soundOf(heard()).map(([level]) => level)).toEqual([1000, 3000, 4000, 1000, 2000]);
});

test("cancelling one playback leaves the others to go on", async () => {
  const { call, clock, heard, http } = await served();
  const start = async (...args) =>
    (await call("play_audio", { ...clip(...args), wait: false })).action_id;
  const ids = [
    await start("1000/5000"),
    await start("2000/5000", "queue"),
    await start("3000/100", "queue"),
  ];
  await clock.advance(100);
  const announcement = await start("4000/5000", "announce");
  for (const action_id of [ids[1], announcement, ids[0]]) {
    await clock.advance(300);
    expect(await call("cancel_action", { action_id })).toMatchObject({ status: "cancelled" });
  }
  expect(await call("get_action", { action_id: ids[2] })).toMatchObject({
    status: "confirmed",
    played_ms: 100,
  });
  expect([soundOf(heard()).map(([level]) => level), http.open]).toEqual([
    [1000, 4000, 1000, 3000],
    0,
  ]);
});

test.each([
  ["stop_audio", {}, "stopped"],
  ["stop_all", {}, expect.any(String)],
  ["play_tone", { ...TONE, duration_ms: 5 }, "replaced"],
])("%s ends all that plays, is paused or waits", async (tool, args, code) => {
  const { call, send, clock, board, heard, http } = await served();
  const calls = [
    clip("1000/5000"),
    clip("2000/100", "queue"),
    clip("3000/5000", "announce"),
    clip("4000/100?9000", "announce"),
  ].map((each) => send("play_audio", each));
  await clock.advance(500);
  expect(await call("set_volume", { volume: 90 })).toMatchObject({
    status: "confirmed",
    queued_ms: 0,
  });
  expect((await call(tool, args)).error).toBeUndefined();
  board.speaker.clear();
  await clock.advance(500);
  expect([heard().length, http.open]).toEqual([0, 0]);
  for (const result of await Promise.all(calls))
    expect(result).toMatchObject({ status: "cancelled", error: { code } });
});

test("sixteen short tones may wait, and no more", async () => {
  const { call, send, clock } = await served();
  await call("play_tone", { ...TONE, until: "started" });
  const calls = [];
  for (let count = 0; count < 17; count++) {
    calls.push(send("play_tone", { ...TONE, duration_ms: 2, mode: "queue" }));
    await clock.advance(1);
  }
  const results = await clock.until(Promise.all(calls));
  expect(results.map(({ error, played_ms }) => error?.code ?? played_ms)).toEqual([
    ...Array(16).fill(2),
    "queue_full",
  ]);
});

test("a clip is not fetched while the one before has long to go", async () => {
  const { call, clock, http } = await served({ dma: "1000x8" });
  await call("play_tone", { ...TONE, duration_ms: 40_000, until: "started" });
  await call("play_audio", { ...clip("1000/100", "queue"), wait: false });
  await clock.advance(4000);
  expect(http.requested).toHaveLength(0);
  await clock.advance(2000);
  expect(http.requested).toHaveLength(1);
});

test("with the DMA stalled, what waits times out with what plays", async () => {
  const { send, clock, board, http } = await served();
  const calls = [clip("1000/5000"), clip("2000/100", "queue")].map((args) =>
    send("play_audio", args),
  );
  await clock.advance(300);
  board.faults.start("dma_stall");
  const results = await clock.until(Promise.all(calls));
  expect(results).toMatchObject([
    { status: "timeout" },
    { status: "timeout", actual: "not_started" },
  ]);
  expect([results[1].elapsed_ms < 1600, http.open]).toEqual([true, 0]);
});
