import { Label } from "../../drivers/audio/stream/decoder.js";
import { decode } from "./decode.js";
import { chunk, formatChunk, riff } from "./files.js";
import { deviceServed, steady, stretchesOf } from "./rig.js";
import { withMetadata } from "./station.js";

const OPEN_ENDED = riff(formatChunk(), chunk("data", Buffer.alloc(0), 0xffffffff));
const live = (level, durationMs) =>
  Buffer.concat([OPEN_ENDED, steady(level, durationMs).subarray(44)]);
const STATION = { station: { name: "Radio Test" } };
const DEEP = { dma: "1000x8" };
const URL = "http://radio.test/live";

describe("a playlist", () => {
  const LINK = "http://radio.test/caf%C3%A9%E2%80%99s one.mp3";
  const LISTS = {
    "a bare M3U": "http://radio.test/café’s one.mp3",
    "an extended M3U": "#EXTM3U\n\n#EXTINF:-1,Café\n  http://radio.test/café’s one.mp3 \n",
    "a PLS":
      "[Playlist]\nNumberOfEntries=1\nTitle1=File2=x\nFile1 = http://radio.test/café’s one.mp3\nLength1=-1\n",
    "a PLS with quotes": '[playlist]\nFile1="http://radio.test/café’s one.mp3"',
  };
  const SAVINGS = {
    "UTF-8": (text) => Buffer.from(text),
    "a byte-order mark and CRLF": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
    "bare CR": (text) => Buffer.from(text.replaceAll("\n", "\r")),
    "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    "big-endian UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    "UTF-16 with no mark": (text) => Buffer.from(text, "utf16le"),
    "Windows-1252": (text) => Buffer.from(text.replace("’", "\x92"), "latin1"),
  };

  describe.each(Object.keys(LISTS))("that is %s", (list) => {
    test.each(Object.keys(SAVINGS))("gives its entry when saved with %s", (saving) => {
      const { link, hasMoreLinks, problem } = decode(SAVINGS[saving](LISTS[list]), {
        pieceBytes: [3],
      });
      expect([link, hasMoreLinks, problem]).toEqual([LINK, false, undefined]);
    });
  });

  test("may begin with a relative link only if it is called a playlist", () => {
    const text = Buffer.from("Überall.mp3\nnext.mp3\n");
    expect(decode(text, { label: Label.playlist })).toMatchObject({
      link: "%C3%9Cberall.mp3",
      hasMoreLinks: true,
    });
    expect(decode(Buffer.from("Not found")).problem).toMatch(
      /^unsupported_format: the reply is text/,
    );
  });

  test.each([
    ["#EXTM3U\n#EXT-X-VERSION:3\na.ts", "unsupported_format", /HLS/],
    ["<ASX version=3>", "unsupported_format", /ASX/],
    ["<html>secret</html>", "unsupported_format", /HTML/],
    ["#EXTM3U\n", "bad_playlist", /no entry/],
    ["#EXTM3U\nC:\\secret\\a.mp3", "bad_playlist", /entry does not begin with http/],
    [`http://radio.test/${"secret".repeat(900)}`, "bad_playlist", /longer than 2048/],
    ["list.m3u", "bad_playlist", /only to further playlists/],
  ])("%.30s fails as %s", async (text, code, message) => {
    const { call, http } = await deviceServed({ body: Buffer.from(text) });
    const result = await call("play_audio", { url: "http://radio.test/list.m3u" });
    expect([result.error, http.open]).toEqual([
      { code, message: expect.stringMatching(message) },
      0,
    ]);
    expect(JSON.stringify(result)).not.toContain("secret");
  });

  test("plays its entries in turn, relative to where it was found, and says how many failed", async () => {
    const replies = {
      "/list": { status: 302, location: "/music/all.M3U?v=2" },
      "/music/all.M3U": { body: Buffer.from("a.wav\ngone.wav\nmore\\b.pls\n") },
      "/music/a.wav": { body: steady(1000, 200) },
      "/music/more/b.pls": { body: Buffer.from("[playlist]\nFile1=/b.wav") },
      "/b.wav": { body: steady(2000, 300) },
    };
    const { call, heard, http } = await deviceServed(
      ({ pathname }) => replies[pathname] ?? { status: 404 },
    );
    const result = await call("play_audio", { url: "http://radio.test/list", until: "finished" });
    expect(result).toMatchObject({ status: "confirmed", played_ms: 500, skipped: 1 });
    expect([stretchesOf(heard()), http.open]).toEqual([
      [
        [1000, 200],
        [2000, 300],
      ],
      0,
    ]);
  });
});

describe("a station", () => {
  test("has its titles in the status, and none of their bytes in the sound", async () => {
    const titles = [
      "StreamTitle='Björk - It's Oh So Quiet';StreamUrl='';",
      "",
      Buffer.from("StreamTitle='Mot\xf6rhead\r\n- Ace';", "latin1"),
      `StreamTitle='${"é".repeat(2000)}';`,
    ];
    const body = withMetadata(live(1000, 2500), 96_000, titles);
    const head = { station: { name: "Radio Test", metadataEveryBytes: 96_000 } };
    const { send, call, clock, heard } = await deviceServed({ body, head });
    const playing = send("play_audio", { url: URL, until: "finished" });
    const seen = [];
    for (let count = 0; count < 5; count++) {
      await clock.advance(count === 0 ? 200 : 500);
      const { playback } = await call("get_device_status");
      seen.push(playback.title);
      expect(playback).toMatchObject({ state: "playing", station: "Radio Test" });
    }
    const first = "Björk - It's Oh So Quiet";
    expect(seen).toEqual([undefined, first, first, "Motörhead - Ace", "é".repeat(120)]);
    expect(await clock.until(playing)).toMatchObject({ status: "confirmed", played_ms: 2500 });
    expect(stretchesOf(heard())).toEqual([[1000, 2500]]);
  });

  test.each([
    ["closes", {}],
    ["resets", { end: new Error("reset") }],
    ["goes quiet", { body: live(1000, 400), arrived: () => 44 + 300 * 192 }],
  ])("that %s is asked again, and the playback goes on", async (_, drop) => {
    const replies = [
      { body: live(1000, 300), ...drop },
      { status: 503 },
      { body: live(2000, 15_000) },
    ];
    const { call, clock, heard } = await deviceServed(
      () => ({ head: STATION, ...replies.shift() }),
      DEEP,
    );
    const { action_id } = await call("play_audio", { url: URL });
    await clock.advance(12_000);
    const stretches = stretchesOf(heard()).filter(([level]) => level !== 0);
    expect(stretches).toEqual([
      [1000, 300],
      [2000, expect.any(Number)],
    ]);
    expect(await call("get_action", { action_id, wait: false })).toMatchObject({
      status: "accepted",
    });
  });

  test("whose first mirror has gone is found at the second", async () => {
    let isUp = true;
    const { call, clock, heard } = await deviceServed(({ host }) => {
      if (host === "radio.test") return { body: Buffer.from("http://one.test/\nhttp://two.test/") };
      if (host === "two.test") return { head: STATION, body: live(2000, 5000) };
      return isUp ? ((isUp = false), { head: STATION, body: live(1000, 300) }) : { status: 404 };
    });
    await call("play_audio", { url: URL });
    await clock.advance(1500);
    expect(heard().at(-1)).toBe(2000);
  });

  test("that stays away is asked ever less often, and then given up on", async () => {
    const replies = [{ head: STATION, body: live(1000, 300) }];
    const { call, clock, http } = await deviceServed(
      () => replies.shift() ?? { status: 503 },
      DEEP,
    );
    const { action_id } = await call("play_audio", { url: URL });
    await clock.advance(5000);
    expect((await call("get_device_status")).playback.reconnecting).toBe(true);
    expect(await call("get_action", { action_id })).toMatchObject({
      status: "failed",
      played_ms: 300,
      error: { code: "cut_off", message: expect.stringMatching(/did not come back.*HTTP 503/) },
    });
    expect([http.requested.length < 15, http.open]).toEqual([true, 0]);
  });

  test("is not asked again after a stop", async () => {
    const replies = [{ head: STATION, body: live(1000, 300) }];
    const { call, clock, http } = await deviceServed(() => replies.shift() ?? { status: 503 });
    await call("play_audio", { url: URL });
    await clock.advance(1000);
    expect(await call("stop_audio")).toMatchObject({ status: "confirmed" });
    const count = http.requested.length;
    await clock.advance(3000);
    expect([http.requested.length, http.open]).toEqual([count, 0]);
  });
});
