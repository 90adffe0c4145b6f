import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { packageRoot } from "../../hosts/node/package-root.js";
import { describeIf, describeWith } from "../support/needs.js";
import { decode } from "./decode.js";
import {
  apeTag,
  chunk,
  decodedByFfmpeg,
  FFMPEG,
  formatChunk,
  id3v2,
  largestDifference,
  made,
  measure,
  riff,
  samplesOf,
  tone,
  wav,
} from "./files.js";

const CLIP = tone(1000, 48000, 2400);
const DATA = chunk("data", Buffer.from(CLIP.buffer));
/** Half a second of 1 kHz on the left and 3 kHz on the right. */
const source = (rateHz, channels = 2) =>
  `sox -n -r ${rateHz} -c ${channels} -b 16 in.wav synth 0.5 sine 1000 sine 3000 vol 0.5`;

describe("WAV", () => {
  describeWith("sox", "ffmpeg")("with sox and ffmpeg", () => {
    test.each([
      ...[
        "-b 8",
        "-b 16",
        "-b 24",
        "-b 32",
        "-e float -b 32",
        "-e float -b 64",
        "-e a-law",
        "-e mu-law",
      ].map((encoding) => `sox in.wav ${encoding} out.wav`),
      ...["-b 16", "-b 24", "-e float -b 32"].map(
        (encoding) => `sox in.wav -B ${encoding} out.wav`,
      ),
      ...["u8", "s24le", "s32le", "s64le", "f32le", "f64le", "alaw", "mulaw"].map(
        (codec) =>
          `${FFMPEG} -i in.wav -c:a pcm_${codec} -metadata title=odd -write_bext 1 out.wav`,
      ),
      `${FFMPEG} -i in.wav -rf64 always out.wav`,
      `${FFMPEG} -i in.wav -rf64 always -f wav - | cat`,
      `${FFMPEG} -i in.wav -f wav - | cat`,
      "sox in.wav -t raw - | sox -t s16 -r 44100 -c 2 - -b 24 -t wav - | cat",
      ...[8000, 11025, 16000, 22050, 32000, 88200, 192000, 384000].map(
        (rateHz) => `sox in.wav -r ${rateHz} out.wav remix 1`,
      ),
    ])("has the right pitch and length from %s", (command) => {
      const { samples, problem } = decode(made(`${source(44100)}; ${command}`));
      expect(problem).toBeUndefined();
      expect(Math.abs(samples.length / 2 - 24000)).toBeLessThanOrEqual(3);
      const { toneDb, restDb } = measure(samples, 1000, 48000);
      expect(toneDb).toBeCloseTo(0, 0);
      expect(restDb).toBeLessThan(-25);
    });
  });

  describeWith("ffmpeg")("with ffmpeg", () => {
    test.each([
      ["A-law", 6],
      ["µ-law", 7],
    ])("every %s code is what ffmpeg makes of it", (_, tag) => {
      const codes = Uint8Array.from({ length: 256 }, (_, code) => code);
      const file = wav(codes, { tag, bits: 8 });
      expect(decode(file).samples).toEqual(decodedByFfmpeg(file));
    });
  });

  test("floats beyond full scale clip, and NaN is silence", () => {
    const file = wav(Float32Array.of(1, -1, 9, -Infinity, NaN, 0.5), { tag: 3, bits: 32 });
    expect([...decode(file).samples]).toEqual([32767, -32768, 32767, -32768, 0, 16384]);
  });

  describeWith("ffmpeg")("with ffmpeg", () => {
    test.each(["3.0", "quad", "5.1", "7.1"])("%s is mixed down as ffmpeg does it", (layout) => {
      const channels = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => `0.9*sin(${n * 1000}*t)`);
      const count = layout === "quad" ? 4 : Number(layout[0]) + Number(layout[2]);
      const file = made(
        `${FFMPEG} -f lavfi -i 'aevalsrc=${channels.slice(0, count).join("|")}:c=${layout}:s=48000:d=0.05' out.wav`,
      );
      expect(largestDifference(decode(file).samples, decodedByFfmpeg(file))).toBeLessThanOrEqual(4);
    });
  });

  describeWith("espeak-ng", "sox")("with espeak-ng and sox", () => {
    test.each(["-w out.wav", "--stdout | cat"])(
      "espeak-ng %s sounds as sox resamples it",
      (output) => {
        const file = made(`espeak-ng 'The volume is sixty' ${output}`);
        const expected = samplesOf(made("sox -t wav - -D -r 48000 -c 2 -t s16 -", file));
        const { samples, problem } = decode(file);
        expect(problem).toBeUndefined();
        expect(Math.abs(samples.length - expected.length)).toBeLessThanOrEqual(2);
        const energy = (of) =>
          expected.reduce((sum, sample, i) => sum + of(sample, samples[i] ?? 0) ** 2, 0);
        expect(energy((a, b) => a - b) / energy((a) => a)).toBeLessThan(0.01);
      },
    );
  });

  test.each([
    ["a padded odd chunk", riff(chunk("JUNK", Buffer.alloc(4), 3), formatChunk(), DATA)],
    ["an odd chunk with no pad", riff(formatChunk(), chunk("LIST", Buffer.from("abc")), DATA)],
    [
      "a megabyte of other chunks",
      riff(formatChunk(), chunk("id3 ", Buffer.alloc(2 ** 20, "data")), DATA),
    ],
    ["a chunk after the samples", riff(formatChunk(), DATA, chunk("LIST", Buffer.alloc(99, 127)))],
    ["an ID3 tag in front", Buffer.concat([id3v2(Buffer.alloc(5000)), wav(CLIP)])],
    ...[0, 0x7fffffff, 0x80000000, 0xffffffff].map((size) => [
      `the length 0x${size.toString(16)} from a pipe`,
      Buffer.concat([
        riff(formatChunk(), chunk("data", Buffer.alloc(0), size)),
        Buffer.from(CLIP.buffer),
      ]),
    ]),
  ])("plays exactly its samples with %s", (_, file) => {
    const { samples, problem } = decode(file);
    expect([largestDifference(samples, CLIP), problem]).toEqual([0, undefined]);
  });
});

const PUBLIC = join(packageRoot, "../shared/wav");
const publicFiles = existsSync(PUBLIC)
  ? readdirSync(PUBLIC, { recursive: true }).filter((name) => name.endsWith(".wav"))
  : [];

describeIf(publicFiles.length > 0, "the WAV files in ../shared/wav", { inCi: false })(
  "public WAV files",
  () => {
    const read = (name) => readFileSync(join(PUBLIC, name));

    /** The file or, where ffmpeg cannot read it, the same samples in a file that it can. */
    function readableByFfmpeg(name) {
      const file = read(name);
      if (name.includes("-be")) return read(name.replace("-be", "-le"));
      if (/(36|45|53)bit/.test(name)) return read(name.replace(/\d+bit/, "64bit"));
      // ffmpeg takes 24 bits in 4 bytes for a kind of float, and sox refuses or misreads them.
      if (name.includes("extensible-24bit-4byte"))
        return made(`${FFMPEG} -c:a pcm_s32le -i - out.wav`, file);
      if (!name.includes("24bit-4byte")) return file;
      return wav(
        Uint8Array.from(file.subarray(44)).filter((_, index) => index % 4 < 3),
        { bits: 24 },
      );
    }

    describeWith("ffmpeg", "ffprobe")("with ffmpeg and ffprobe", () => {
      test.each(publicFiles.length > 0 ? publicFiles : ["each"])("%s matches ffmpeg", (name) => {
        const reference = readableByFfmpeg(name);
        const probe = "ffprobe -v error -show_entries stream=sample_rate,channels -of csv=p=0 -";
        const [rateHz, channels] = String(made(probe, reference)).split(",").map(Number);
        const { samples, problem } = decode(read(name), { outputHz: rateHz });
        expect(problem).toBeUndefined();
        const difference = largestDifference(samples, decodedByFfmpeg(reference, channels));
        expect(difference).toBeLessThanOrEqual(channels > 2 ? 4 : 1);
      });
    });
  },
);

describeWith(
  "sox",
  "lame",
  "ffmpeg",
)("MP3", () => {
  let mp3;
  beforeAll(() => {
    mp3 = made(`${source(48000)}; lame in.wav out.mp3`);
  });

  test.each([
    [44100, 2, "lame -b 320 in.wav out.mp3"],
    [44100, 2, "lame -V 2 --tt Title --add-id3v2 in.wav out.mp3"],
    [44100, 2, "lame -p in.wav out.mp3"],
    [32000, 1, "lame --abr 64 in.wav out.mp3"],
    [22050, 2, "lame -b 64 in.wav out.mp3"],
    [24000, 1, `${FFMPEG} -i in.wav -q:a 4 out.mp3`],
    [8000, 1, `${FFMPEG} -i in.wav out.mp3`],
  ])(
    "at %d Hz with %d channels from %s has the source's length and ffmpeg's samples",
    (rateHz, channels, command) => {
      const file = made(`${source(rateHz, channels)}; ${command}`);
      const { samples, durationMs, problem } = decode(file, { outputHz: rateHz });
      expect([samples.length / 2, Math.round(durationMs), problem]).toEqual([
        rateHz / 2,
        500,
        undefined,
      ]);
      expect(largestDifference(samples, decodedByFfmpeg(file, channels))).toBeLessThanOrEqual(2);
    },
  );

  test.each([
    "lame -t in.wav out.mp3",
    `${FFMPEG} -i in.wav -f mp3 - | cat`,
    "sox in.wav -t wav - | lame - - | cat",
  ])("with no length in it, from %s, plays every frame", (command) => {
    const file = made(`${source(48000)}; ${command}`);
    const { samples, durationMs, problem } = decode(file);
    expect([durationMs, problem]).toEqual([0, undefined]);
    expect(largestDifference(samples, decodedByFfmpeg(file))).toBeLessThanOrEqual(2);
  });

  test("tags of any size are skipped, even those that hold MP3 frames", () => {
    const art = Buffer.alloc(3 * 2 ** 20, mp3);
    const tagged = Buffer.concat([
      id3v2(art),
      Buffer.alloc(900),
      mp3,
      apeTag(art),
      Buffer.from("TAG".padEnd(128)),
    ]);
    const { samples, problem } = decode(tagged);
    expect([largestDifference(samples, decode(mp3).samples), problem]).toEqual([0, undefined]);
  });

  test("files joined end to end play in turn, each at its own rate", () => {
    const second = made(`${source(16000, 1)}; ${FFMPEG} -i in.wav out.mp3`);
    const { samples, problem } = decode(Buffer.concat([second, mp3, second]));
    const parts = [second, mp3, second].flatMap((file) => [...decode(file).samples]);
    expect([largestDifference(samples, parts), problem]).toEqual([0, undefined]);
  });

  test("a stream joined in the middle of a frame plays from the next whole one", () => {
    const { samples, problem } = decode(mp3.subarray(2000));
    expect(problem).toBeUndefined();
    expect(samples.length / 2).toBeGreaterThan(13 * 1152);
    expect(measure(samples, 1000, 48000).toneDb).toBeGreaterThan(-1);
  });

  test.each([
    [4000, "cut_off: the MP3 file ends inside a frame"],
    [10 * 384, "cut_off: the MP3 file is shorter than its header says"],
  ])("cut after %d bytes, it plays what came and says so", (bytes, expected) => {
    const { samples, problem } = decode(mp3.subarray(0, bytes));
    expect(problem).toBe(expected);
    expect(largestDifference(samples, decode(mp3).samples.subarray(0, 2 * (9 * 1152 - 1105)))).toBe(
      0,
    );
  });

  test("damaged frames are not decoded from what the stack happened to hold", () => {
    for (let first = 0; first < 7; first++) {
      const damaged = mp3.map((byte, at) =>
        at > 384 && at % 384 >= 4 && at % 7 === first ? ~byte : byte,
      );
      expect(
        largestDifference(decode(damaged).samples, decode(damaged, { pieceBytes: [61] }).samples),
      ).toBe(0);
    }
  });

  test("free format is refused by name", () => {
    const { samples, problem } = decode(
      made(`${source(44100)}; lame --freeformat -b 400 in.wav out.mp3`),
    );
    expect([samples.length, problem]).toEqual([
      0,
      expect.stringMatching(/^unsupported_format: .*free format/),
    ]);
  });

  test("endless junk after the audio is given up on", () => {
    expect(decode(Buffer.concat([mp3, Buffer.alloc(70_000)])).problem).toMatch(
      /^bad_audio: .* not audio/,
    );
  });
});

describeWith(
  "sox",
  "lame",
  "ffmpeg",
)("with sox, lame and ffmpeg", () => {
  test("bytes may be split anywhere", () => {
    const tagged = made(`${source(22050)}; lame -V 5 --tt Title --add-id3v2 in.wav out.mp3`);
    const files = [
      tagged,
      made(`${source(8000)}; ${FFMPEG} -i in.wav -c:a pcm_s24le -rf64 always out.wav`),
    ];
    const wholes = files.map((file) => decode(file).samples);
    const pieces = fc.array(
      fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 2048 })),
      {
        minLength: 1,
      },
    );
    const property = fc.property(fc.nat(1), pieces, (index, pieceBytes) => {
      expect(largestDifference(decode(files[index], { pieceBytes }).samples, wholes[index])).toBe(
        0,
      );
    });
    fc.assert(property, { seed: 5, numRuns: 30 });
  });
});

describe("what cannot be played says why", () => {
  describeWith("ffmpeg")("with ffmpeg", () => {
    test.each([
      ["out.ogg", /Ogg Vorbis/],
      ["-c:a flac out.oga", /FLAC inside Ogg/],
      ["-frame_duration 2.5 out.opus", /frames of 2.5 ms/],
      ["-ac 8 -sample_fmt s32 out.flac", /over 6 channels of over 16 bits/],
      ["-ac 6 out.opus", /Opus file is not plain mono or stereo/],
      ["out.m4a", /M4A/],
      ["out.aac", /AAC/],
      ["out.webm", /WebM/],
      ["out.aiff", /AIFF/],
      ["out.mp2", /Layer I or II/],
      ["-f s16le -", /no known format/],
      ["-c:a adpcm_ms out.wav", /Microsoft ADPCM/],
    ])("ffmpeg's %s", (output, cause) => {
      const { samples, problem } = decode(made(`${FFMPEG} -f lavfi -i sine=d=0.3 ${output}`));
      expect([samples.length, problem]).toEqual([0, expect.stringMatching(cause)]);
    });
  });

  test.each([
    ["an HTML page", Buffer.from("\ufeff\r\n<!doctype html><title>Sign in</title>"), /is text/],
    ["nothing", Buffer.alloc(0), /no audio/],
    [
      "no samples",
      riff(formatChunk(), chunk("data", Buffer.alloc(0)), chunk("LIST", Buffer.alloc(8, 127))),
      /no audio/,
    ],
    ["half a header", wav(CLIP).subarray(0, 30), /inside its header/],
    ["half a tag", id3v2(Buffer.alloc(900)).subarray(0, 500), /inside its tag/],
    ["no format", riff(DATA), /no fmt chunk/],
    ["no channels", wav(CLIP, { channels: 0 }), /channel count/],
    ["a rate of 0", wav(CLIP, { rateHz: 0 }), /rate is 0/],
    ["a rate of 1 MHz", wav(CLIP, { rateHz: 1e6 }), /over 12 times/],
  ])("%s", (_, file, cause) => {
    const { samples, problem } = decode(file);
    expect([samples.length, problem]).toEqual([0, expect.stringMatching(cause)]);
  });
});
