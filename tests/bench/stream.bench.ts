/**
 * What converting, resampling and decoding cost in time and memory. Needs sox, lame, flac,
 * ffmpeg, and the headers of speexdsp and libFLAC (libspeexdsp-dev, libflac-dev).
 */
import { spawnSync } from "node:child_process";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { VirtualClock } from "../../hosts/node/virtual-clock.js";
import { buildHarness } from "../stream/build-harness.js";
import { FFMPEG, largestDifference, made, measure, samplesOf, tone, wav } from "../stream/files.js";
import { memoryHttp } from "../stream/memory-http.js";
import { percentile, table } from "./figures.js";

const SECONDS = 4;

export default async function bench() {
  const program = buildHarness("bench", "cc", ["-O3", "-lspeexdsp", "-lFLAC"]);
  const run = (way, input) => {
    const { status, stdout, stderr } = spawnSync(program, [way], { input, maxBuffer: 2 ** 26 });
    if (status !== 0) throw new Error(`${program} ${way} failed: ${String(stderr)}`);
    return { samples: samplesOf(stdout), ns: String(stderr).trim().split(" ").map(Number) };
  };
  return `${costs(run)}\n\n${quality(run)}\n\n${method()}\n\n${await memory()}`;
}

function costs(run) {
  const noise = (format) =>
    `sox -R -n ${format} -t wav - synth ${SECONDS} pinknoise pinknoise vol 0.5`;
  const plain = made(noise("-r 48000 -c 2 -b 16"));
  const stereo = noise("-r 48000 -c 2 -b 16");
  const plainFlac = made(`${stereo} | flac -s -5 -o out.flac -`);
  const peers = {
    memcpy: () => run("memcpy", plain),
    speexdsp: (file) => run("speex", file),
    libFLAC: (file) => run("libflac", file),
    "libFLAC, 16-bit stereo": () => run("libflac", plainFlac),
  };
  const row = (name, file, peerName = "memcpy", way = "stream") => {
    const [{ ns, samples }, theirs] = [run(way, file), peers[peerName](file)];
    if (peerName === "libFLAC" && largestDifference(samples, theirs.samples) > 0)
      throw new Error(`libFLAC decodes "${name}" differently`);
    const [p50, peer] = [ns, theirs.ns].map((all) => percentile(all, 50));
    const figures = [p50, percentile(ns, 99), p50 * 0.048, peer, p50 / peer].map((figure) =>
      figure.toFixed(2),
    );
    return [name, ...figures.slice(0, 3), peerName, ...figures.slice(3)];
  };
  const converted = (name, format) => row(`WAV, ${name}`, made(noise(`-r 48000 ${format}`)));
  const resampled = (rateHz) =>
    row(`WAV, ${rateHz / 1000} to 48 kHz`, made(noise(`-r ${rateHz} -c 2 -b 16`)), "speexdsp");
  const mp3 = (rateHz, kbps) =>
    row(
      `MP3, ${kbps} kbit/s, ${rateHz / 1000} kHz`,
      made(`${noise(`-r ${rateHz} -c 2 -b 16`)} | lame -b ${kbps} - out.mp3`),
    );
  const flac = (name, format, level) =>
    row(
      `FLAC, ${name}, level ${level}`,
      made(`${noise(`-r 48000 ${format}`)} | flac -s -${level} -o out.flac -`),
      "libFLAC",
    );
  const other = (name, command, way) =>
    row(name, made(`${stereo} | ${command}`), "libFLAC, 16-bit stereo", way);
  return table(
    ["File", "ns a frame, p50", "p99", "ms a second of audio", "Beside", "Its p50", "Ratio"],
    [
      converted("16-bit stereo", "-c 2 -b 16"),
      converted("24-bit stereo", "-c 2 -b 24"),
      converted("float stereo", "-c 2 -e float -b 32"),
      converted("µ-law mono", "-c 1 -e mu-law"),
      converted("16-bit 5.1", "-c 6 -b 16"),
      ...[44100, 22050, 16000, 96000].map(resampled),
      mp3(48000, 128),
      mp3(44100, 320),
      flac("16-bit mono", "-c 1 -b 16", 5),
      flac("16-bit stereo", "-c 2 -b 16", 5),
      flac("24-bit stereo", "-c 2 -b 24", 8),
      other("IMA ADPCM, stereo", "sox - -e ima-adpcm out.wav"),
      other("L16, stereo", "sox - -B -t s16 -", "l16"),
      other("Opus, 128 kbit/s", `${FFMPEG} -i - -b:a 128k out.opus`),
    ],
  );
}

function quality(run) {
  const rows = Object.entries({ Readback: "stream", "speexdsp, quality 3": "speex" }).map(
    ([name, way]) => {
      const of = (frequencyHz, rateHz, heardHz = frequencyHz) =>
        measure(
          run(way, wav(tone(frequencyHz, rateHz, rateHz), { rateHz })).samples,
          heardHz,
          48000,
        );
      const noise = of(1000, 44100);
      const levels = [
        noise.restDb - noise.toneDb,
        of(18000, 44100).toneDb,
        of(24500, 96000, 1000).restDb,
        of(30000, 96000, 1000).restDb,
      ];
      return [
        name,
        ...levels.map((level) =>
          Number.isFinite(level) ? `${level.toFixed(1)} dB` : "below 16 bits",
        ),
      ];
    },
  );
  return table(
    [
      "Resampler",
      "THD+N, 1 kHz from 44.1 kHz",
      "Level at 18 kHz",
      "24.5 kHz from 96 kHz",
      "30 kHz from 96 kHz",
    ],
    rows,
  );
}

function method() {
  return (
    `CPU time of 31 runs over ${SECONDS} s of pink noise, for each stereo frame at 48 kHz, in calls of 256 frames. ` +
    "Readback's time includes its input buffer and parsing; the peers are handed bare samples."
  );
}

async function memory() {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const second = made("sox -R -n -r 44100 -c 2 -b 16 -t wav - synth 1 pinknoise | lame - out.mp3");
  const file = Buffer.alloc(600 * second.length, second);
  const clock = new VirtualClock();
  const http = memoryHttp(clock, ({ pathname }) => ({
    body: file.subarray(0, pathname.slice(1) * second.length),
  }));
  const { call } = await startVirtualDevice({ clock, http, dma: "1000x8" });
  const nearTheEnd = async (seconds) => {
    const { action_id } = await call("play_audio", { url: `http://media.test/${seconds}` });
    await clock.advance(seconds * 1000 - 500);
    collect();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    const { status, played_ms } = await call("get_action", { action_id });
    if (status !== "confirmed") throw new Error(`the playback ended as ${String(status)}`);
    return [
      `${played_ms / 1000} s`,
      ...[heapUsed, arrayBuffers].map((bytes) => `${Math.round(bytes / 1024)} KiB`),
    ];
  };
  // Until then the engine is still compiling.
  await nearTheEnd(300);
  const rows = [await nearTheEnd(10), await nearTheEnd(600)];
  return (
    `${table(["MP3 played", "Node's heap", "Its buffers"], rows)}\n\n` +
    "The whole process, with the virtual board and the file, half a second before the end. The C allocates " +
    "when a playback begins, and no more for a longer file."
  );
}
