/** The WAV and MP3 readers and the resampler, under libFuzzer with the address and undefined-behaviour sanitizers. */
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { buildHarness } from "../stream/build-harness.js";
import { apeTag, FFMPEG, id3v2, made } from "../stream/files.js";

const SOX = ["-b 8", "-b 16", "-b 24 -c 6", "-b 16 -B", "-e float -b 32", "-e float -b 64", "-e a-law", "-e mu-law"];

function seeds() {
  const sine = (rateHz, seconds) => `${FFMPEG} -f lavfi -i sine=r=${rateHz}:d=${seconds}`;
  const mp3 = made(`${sine(16000, 0.05)} -b:a 16k out.mp3`);
  return [
    ...SOX.map((encoding) => made(`sox -n -r 48000 ${encoding} out.wav synth 8s sine 5000`)),
    made(`${sine(44100, 0.001)} -ac 2 -rf64 always out.wav`),
    made(`${sine(96000, 0.001)} -f wav -`),
    made(`${sine(48000, 0.03)} -ac 2 -q:a 9 out.mp3`),
    Buffer.concat([id3v2(Buffer.alloc(9)), mp3, mp3, apeTag(Buffer.alloc(9)), Buffer.from("TAG".padEnd(128))]),
  ];
}

export default async function fuzz(seconds) {
  const flags = ["-g", "-O2", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"];
  const program = buildHarness("fuzz", process.env.CLANG ?? "clang", flags);
  const corpus = `${program}-corpus`;
  mkdirSync(corpus, { recursive: true });
  seeds().forEach((seed, index) => writeFileSync(`${corpus}/seed-${index}`, seed));
  const options = [`-max_total_time=${seconds}`, "-max_len=6000", "-timeout=20", `-artifact_prefix=${program}-`];
  const { status, stderr } = spawnSync(program, [...options, corpus], { encoding: "utf8", maxBuffer: 2 ** 26 });
  if (status !== 0) throw new Error(stderr.slice(-4000));
  const [, runs, edges] = stderr.match(/#(\d+)\s+DONE\s+cov: (\d+)/);
  return `${runs} inputs in ${seconds} s reached ${edges} edges, with no finding`;
}
