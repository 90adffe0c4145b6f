import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Label } from "../../drivers/audio/stream/decoder.js";
import { execFileSync } from "../support/blocking.js";
import { describeIf, describeWith } from "../support/needs.js";
import { buildHarness, STREAM_SOURCES } from "./build-harness.js";
import { decode } from "./decode.js";
import { decodedByFfmpeg, FFMPEG, id3v2, largestDifference, made } from "./files.js";
import { deviceServed } from "./rig.js";

const NOISE = "synth 0.25 pinknoise sine 700 vol 0.6";
/** A WAV file, and what `flac` makes of it. */
function encoded(format, options = "") {
  const source = made(`sox -R -n -r 48000 ${format} out.wav ${NOISE}`);
  return { source, file: made(`flac -s --no-padding ${options} -o out.flac -`, source) };
}

let harness;

/** Whether all bits of all channels have the MD5 that the encoder stored. */
function hasItsMd5(file) {
  const sources = STREAM_SOURCES.filter((path) => path.endsWith("flac_frame.c"));
  harness ??= buildHarness("flac-samples", "cc", ["-O1"], sources);
  const samples = execFileSync(harness, [], { input: file, maxBuffer: 2 ** 28 });
  return createHash("md5").update(samples).digest().equals(file.subarray(26, 42));
}

describeWith("sox", "flac")("FLAC", () => {
  let stereo;
  beforeAll(() => void (stereo = encoded("-c 2 -b 16")));

  test.each([
    ["-c 1 -b 16", "-5"],
    ["-c 2 -b 16", "-0"],
    ["-c 2 -b 16", "-8 -b 4608"],
    ["-c 2 -b 8", "-b 17"],
    ["-c 2 -b 24", "-8 -q 15"],
    ["-c 1 -b 24", "-l 0"],
    ["-c 2 -b 24", "--lax -l 32 -b 8192 -r 8,8"],
    ["-c 6 -b 16", "-5"],
  ])("%s with %s has every bit of its source", (format, options) => {
    const { source, file } = encoded(format, options);
    const { samples, durationMs, problem } = decode(file);
    expect([hasItsMd5(file), durationMs, problem]).toEqual([true, 250, undefined]);
    // Each of more than two channels is rounded as it is mixed in.
    const tolerance = format.includes("-c 6") ? 4 : 0;
    expect(largestDifference(samples, decode(source).samples)).toBeLessThanOrEqual(tolerance);
  });

  test("bytes may be split anywhere", () => {
    const whole = decode(stereo.file).samples;
    const pieces = fc.array(
      fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 2048 })),
      { minLength: 1 },
    );
    const property = fc.property(pieces, (pieceBytes) => {
      expect(largestDifference(decode(stereo.file, { pieceBytes }).samples, whole)).toBe(0);
    });
    fc.assert(property, { seed: 5, numRuns: 12 });
  });

  test("no sample of a frame with a changed bit is played", () => {
    const whole = decode(stereo.file).samples;
    const audioAt = stereo.file.indexOf(Buffer.of(0xff, 0xf8), 42);
    const bit = fc.integer({ min: 8 * audioAt, max: 8 * stereo.file.length - 1 });
    const property = fc.property(bit, (at) => {
      const damaged = Buffer.from(stereo.file);
      damaged[at >> 3] ^= 1 << (at & 7);
      const { samples, problem } = decode(damaged);
      expect([problem, samples.length % 8192]).toEqual([
        expect.stringMatching(/^(bad_audio|cut_off)/),
        0,
      ]);
      expect(largestDifference(samples, whole.subarray(0, samples.length))).toBe(0);
    });
    fc.assert(property, { seed: 5, numRuns: 100 });
  });

  test("tags around it, and a second file after it, do no harm", () => {
    const { file, source } = stereo;
    const joined = Buffer.concat([
      id3v2(Buffer.alloc(999)),
      file,
      file,
      Buffer.from("TAG".padEnd(128)),
    ]);
    const once = [...decode(source).samples];
    const { samples, problem } = decode(joined);
    expect([largestDifference(samples, [...once, ...once]), problem]).toEqual([0, undefined]);
  });

  test("a stream that is joined part-way plays from the next frame", () => {
    const { samples, problem } = decode(stereo.file.subarray(3000), { label: Label.flac });
    const rest = decode(stereo.source).samples.subarray(2 * 4096);
    expect([largestDifference(samples, rest), problem]).toEqual([0, undefined]);
  });

  test.each([
    [20, "cut_off: the FLAC file ends inside its metadata"],
    [-9, "cut_off: the FLAC file ends inside a frame"],
  ])("cut at byte %d, it says so", (end, problem) => {
    expect(decode(stereo.file.subarray(0, end)).problem).toBe(problem);
  });

  test("32 bits are refused by name", () => {
    expect(decode(encoded("-c 1 -b 32").file).problem).toMatch(/^unsupported_format: .*24 bits/);
  });

  test("a board with no memory to spare plays mono, and says that it lacks it for stereo", async () => {
    const files = { "/mono": encoded("-c 1 -b 16", "-b 4608").file, "/stereo": stereo.file };
    const { call } = await deviceServed(({ pathname }) => ({ body: files[pathname] }), {
      spareBytes: () => 0,
    });
    const play = (path) =>
      call("play_audio", { url: `http://media.test${path}`, until: "finished" });
    expect(await play("/mono")).toMatchObject({ status: "confirmed", played_ms: 250 });
    expect(await play("/stereo")).toMatchObject({
      status: "failed",
      error: { code: "out_of_memory" },
    });
  });
});

describeWith("ffmpeg")("speech as FLAC", () => {
  test("at 48 kHz in mono, with no length, plays whole", async () => {
    const body = made(
      `${FFMPEG} -f lavfi -i 'aevalsrc=0.5*cos(2000*t):s=48000:d=0.3' -sample_fmt s16 -f flac - | cat`,
    );
    const { call, heard } = await deviceServed({ body });
    expect(decode(body).durationMs).toBe(0);
    expect(await call("play_audio", { url: "http://tts.test/", until: "finished" })).toMatchObject({
      status: "confirmed",
      played_ms: 300,
    });
    expect(largestDifference(heard(), decodedByFfmpeg(body, 1))).toBe(0);
  });
});

const PUBLIC = process.env.FLAC_TEST_FILES;
const namesIn = (folder) =>
  PUBLIC ? readdirSync(join(PUBLIC, folder)).filter((name) => name.endsWith(".flac")) : ["each"];
const read = (folder, name) => readFileSync(join(PUBLIC, folder, name));

describeIf(PUBLIC, "the IETF's flac-test-files in the folder that FLAC_TEST_FILES names", {
  inCi: false,
})("the IETF's test files", () => {
  function expectExact(file) {
    const [rateHz, channels] = [file.readUIntBE(18, 3) >> 4, ((file[20] >> 1) & 7) + 1];
    const { samples, problem } = decode(file, { outputHz: rateHz });
    expect([hasItsMd5(file), problem]).toEqual([true, undefined]);
    const reference = decode(made("flac -sdc -", file), { outputHz: rateHz }).samples;
    expect(largestDifference(samples, reference)).toBeLessThanOrEqual(channels > 2 ? channels : 0);
  }

  test.each(namesIn("subset"))("subset/%s has its MD5, and plays as libFLAC decodes it", (name) =>
    expectExact(read("subset", name)),
  );

  test.each(namesIn("uncommon"))("uncommon/%s plays, or is refused by name", (name) => {
    const file = read("uncommon", name);
    if (/^0[789]/.test(name)) return expectExact(file);
    const { samples, problem } = decode(file, { label: Label.flac });
    const refusal = /^0[56]/.test(name) ? "unsupported_format" : undefined;
    expect([problem?.match(/^\w+/)[0], samples.length > 0]).toEqual([refusal, !refusal]);
  });

  test.each(namesIn("faulty"))("faulty/%s plays, or says that it is damaged", (name) => {
    const { samples, problem } = decode(read("faulty", name));
    const expected = name.startsWith("11") ? /^(bad_audio|cut_off)/ : /^plays$/;
    expect(problem ?? (samples.length > 0 ? "plays" : "is empty")).toMatch(expected);
  });
});
