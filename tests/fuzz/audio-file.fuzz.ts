/**
 * The readers of audio files and playlists, and the resampler, under libFuzzer with the address and
 * undefined-behaviour sanitizers.
 */
import { buildHarness } from "../stream/build-harness.js";
import { apeTag, FFMPEG, id3v2, made } from "../stream/files.js";
import { CLANG, runSanitized, SANITIZED } from "./sanitized.js";

const SOX = [
  "-b 8",
  "-b 16",
  "-b 24 -c 6",
  "-b 16 -B",
  "-e float -b 32",
  "-e float -b 64",
  "-e a-law",
  "-e mu-law",
  "-e ima-adpcm -c 2",
];

function seeds() {
  const sine = (rateHz, seconds) => `${FFMPEG} -f lavfi -i sine=r=${rateHz}:d=${seconds}`;
  const mp3 = made(`${sine(16000, 0.05)} -b:a 16k out.mp3`);
  return [
    ...SOX.map((encoding) => made(`sox -n -r 48000 ${encoding} out.wav synth 8s sine 5000`)),
    made(`${sine(44100, 0.001)} -ac 2 -rf64 always out.wav`),
    made(`${sine(96000, 0.001)} -f wav -`),
    made(`${sine(48000, 0.03)} -ac 2 -q:a 9 out.mp3`),
    ...["-ac 1", "-ac 2 -frame_size 64", "-ac 2 -sample_fmt s32", "-ac 6 -lpc_type fixed"].map(
      (options) => made(`${sine(48000, 0.004)} ${options} -metadata_header_padding 0 out.flac`),
    ),
    ...["-ac 2 -b:a 48k", "-b:a 8k -application voip"].map((options) =>
      made(`${sine(48000, 0.04)} ${options} out.opus`),
    ),
    Buffer.from("#EXTM3U\r\n#EXTINF:1,a\r\nhttp://a.test/é\r\nb.mp3"),
    Buffer.from("\ufeff[playlist]\nFile1=http://a.test/𝄞\nFile2=b", "utf16le"),
    Buffer.concat([
      id3v2(Buffer.alloc(9)),
      mp3,
      mp3,
      apeTag(Buffer.alloc(9)),
      Buffer.from("TAG".padEnd(128)),
    ]),
  ];
}

export default async function fuzz(seconds) {
  return runSanitized(buildHarness("fuzz", CLANG, SANITIZED), {
    seeds: seeds().map((file) => Buffer.concat([file, Buffer.of(0)])),
    seconds,
    maxBytes: 6000,
  });
}
