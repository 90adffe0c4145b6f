/** IMA ADPCM, L16 and Opus. */
import { describeWith } from "../support/needs.js";
import { decode } from "./decode.js";
import {
  decodedByFfmpeg,
  FFMPEG,
  largestDifference,
  made,
  measure,
  samplesOf,
  tone,
  wav,
} from "./files.js";
import { deviceServed } from "./rig.js";

const FINISHED = { url: "http://tts.test/", until: "finished" };
const SOURCE = wav(tone(1000, 48000, 24_000).map((sample, i) => (i % 2 ? -sample / 2 : sample)));

describeWith("sox", "ffmpeg")("IMA ADPCM", () => {
  test.each([1, 2])(
    "from sox with %d channels has its length, and the samples that sox makes of it",
    (channels) => {
      const file = made(`sox -t wav - -c ${channels} -e ima-adpcm out.wav`, SOURCE);
      const { samples, durationMs, problem } = decode(file, { pieceBytes: [7, 1000] });
      expect([samples.length, durationMs, problem]).toEqual([48_000, 500, undefined]);
      const expected = samplesOf(made("sox -t wav - -c 2 -t s16 -", file)).subarray(0, 48_000);
      expect(largestDifference(samples, expected)).toBe(0);
    },
  );

  test.each(["out.wav", "-f wav - | cat"])("from ffmpeg's %s has the right pitch", (output) => {
    const { samples, problem } = decode(
      made(`${FFMPEG} -i - -ar 16000 -c:a adpcm_ima_wav ${output}`, SOURCE),
    );
    const { toneDb, restDb } = measure(samples.subarray(0, 48_000), 1000, 48000);
    expect([problem, Math.round(Math.abs(toneDb)), restDb < -20]).toEqual([undefined, 0, true]);
  });
});

describe("audio/L16", () => {
  const mono = tone(700, 24000, 7200).filter((_, index) => index % 2);
  const little = Buffer.from(mono.buffer);
  const big = Buffer.from(little).swap16();
  const expected = decode(wav(mono, { channels: 1, rateHz: 24000 })).samples;
  const play = async (contentType, body) => {
    const { call, heard } = await deviceServed({ body, head: { contentType } });
    return { result: await call("play_audio", FINISHED), heard: heard() };
  };

  test.each([
    ["audio/L16;rate=24000", big],
    ['Audio/l16; channels=1; rate="24000"', big],
    ["audio/l16;rate=24000;endianness=little-endian", little],
    ["audio/L16;codec=pcm;rate=24000", little],
    ["audio/L16;rate=8000", wav(mono, { channels: 1, rateHz: 24000 })],
  ])("%s plays", async (contentType, body) => {
    const { result, heard } = await play(contentType, body);
    expect(result).toMatchObject({ status: "confirmed", played_ms: 300 });
    expect(largestDifference(heard, expected)).toBe(0);
  });

  test("a square wave in stereo is not taken for little-endian", async () => {
    const square = Int16Array.from({ length: 9600 }, (_, i) => (i & 8 ? -16384 : 8192 << (i & 1)));
    const { heard } = await play(
      "audio/L16;rate=48000;channels=2",
      Buffer.from(square.slice().buffer).swap16(),
    );
    expect(largestDifference(heard, square)).toBe(0);
  });

  test("with no rate it is refused by name", async () => {
    expect((await play("audio/L16", big)).result.error).toEqual({
      code: "unsupported_format",
      message: expect.stringContaining("audio/L16 with no rate"),
    });
  });
});

describeWith("ffmpeg")("Opus", () => {
  const opus = (options) => made(`${FFMPEG} -i - -c:a libopus ${options} -f ogg -`, SOURCE);
  let file;
  beforeAll(() => void (file = opus("-b:a 96k -page_duration 100000")));

  test.each([
    [2, "-b:a 96k"],
    [1, "-ac 1 -b:a 12k -application voip -frame_duration 60"],
    [2, "-b:a 510k -frame_duration 120"],
  ])("with %d channels and %s has the source's length and ffmpeg's sound", (channels, options) => {
    const encoded = opus(options);
    const { samples, problem } = decode(encoded, { pieceBytes: [5, 900] });
    expect([samples.length, problem]).toEqual([48_000, undefined]);
    const [ours, theirs] = [samples, decodedByFfmpeg(encoded, channels)].map((each) =>
      measure(each, 1000, 48000),
    );
    expect(ours.toneDb).toBeCloseTo(theirs.toneDb, 1);
    expect(ours.restDb).toBeLessThan(theirs.restDb + 3);
  });

  test.each([16000, 22050, 44100])("has the right pitch and length at %d Hz", (outputHz) => {
    const { samples } = decode(file, { outputHz });
    expect(Math.abs(samples.length - outputHz)).toBeLessThanOrEqual(2);
    expect(measure(samples, 1000, outputHz).toneDb).toBeCloseTo(0, 0);
  });

  test("streams that follow each other, as a station's songs do, play in turn", () => {
    const once = [...decode(file).samples];
    expect(largestDifference(decode(Buffer.concat([file, file])).samples, [...once, ...once])).toBe(
      0,
    );
  });

  test("damage, a cut and a lack of memory are each told", () => {
    const damaged = file.map((byte, at) => (at === 2000 ? byte ^ 1 : byte));
    expect(
      [decode(damaged), decode(file.subarray(0, -9)), decode(file, { spareBytes: 25_000 })].map(
        ({ problem }) => problem,
      ),
    ).toEqual([
      "bad_audio: a page of the Ogg file fails its CRC",
      "cut_off: the Ogg file ends inside a page",
      "out_of_memory: this board has no memory for Opus, which needs PSRAM",
    ]);
  });
});
