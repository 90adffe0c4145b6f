/** Audio files, from real programs and from parts, and measures of what was played. */
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execFileSync } from "../support/blocking.js";

/**
 * Runs a shell command in an empty folder, and returns the file `out.*` if it makes one, or else
 * what it prints.
 */
export function made(command, input) {
  const cwd = mkdtempSync(join(tmpdir(), "readback-audio-"));
  try {
    const printed = execFileSync("sh", ["-c", command], {
      cwd,
      input,
      stdio: "pipe",
      maxBuffer: 2 ** 28,
    });
    const file = command.match(/out\.\w+/)?.[0];
    return file ? readFileSync(join(cwd, file)) : printed;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export const FFMPEG = "ffmpeg -v error";

/** A file as ffmpeg decodes it: 16-bit, at its own rate, with mono in both channels. */
export function decodedByFfmpeg(file, channels = 2) {
  const layout = channels === 1 ? "-af 'pan=stereo|c0=c0|c1=c0'" : "-ac 2";
  return samplesOf(made(`cat > in; ${FFMPEG} -i in ${layout} -f s16le -`, file));
}

export function samplesOf(bytes) {
  return new Int16Array(new Uint8Array(bytes).buffer);
}

/**
 * Interleaved stereo, 6 dB below full scale. It starts on a peak, so that its first frame is not
 * silence.
 */
export function tone(frequencyHz, rateHz, frames) {
  const sample = (_, i) =>
    Math.round(16384 * Math.cos((2 * Math.PI * frequencyHz * (i >> 1)) / rateHz));
  return Int16Array.from({ length: 2 * frames }, sample);
}

export function chunk(id, body, size = body.length) {
  const header = Buffer.from(`${id}....`);
  header.writeUInt32LE(size, 4);
  return Buffer.concat([header, body]);
}

export function formatChunk({ tag = 1, channels = 2, rateHz = 48000, bits = 16 } = {}) {
  const frameBytes = (channels * bits) / 8;
  const fields = [tag | (channels << 16), rateHz, rateHz * frameBytes, frameBytes | (bits << 16)];
  return chunk("fmt ", Buffer.from(Uint32Array.from(fields).buffer));
}

export function riff(...chunks) {
  return chunk("RIFF", Buffer.concat([Buffer.from("WAVE"), ...chunks]));
}

export function wav(samples, format) {
  return riff(formatChunk(format), chunk("data", Buffer.from(samples.buffer)));
}

export function id3v2(body) {
  const size = [21, 14, 7, 0].map((shift) => (body.length >> shift) & 127);
  return Buffer.concat([Buffer.from("ID3\x03\0\0"), Buffer.from(size), body]);
}

export function apeTag(body) {
  const edge = (flags) => {
    const fields = Uint32Array.of(2000, body.length + 32, 1, flags, 0, 0);
    return Buffer.concat([Buffer.from("APETAGEX"), Buffer.from(fields.buffer)]);
  };
  return Buffer.concat([edge(0xa0000000), body, edge(0x80000000)]);
}

export function largestDifference(a, b) {
  return a.length === b.length
    ? a.reduce((most, sample, i) => Math.max(most, Math.abs(sample - b[i])), 0)
    : Infinity;
}

/**
 * Fits a sine to the left channel, leaving out a tenth at each end. Gives its level and that of all
 * the rest, in dB against a `tone`.
 */
export function measure(samples, frequencyHz, rateHz) {
  const frames = samples.length / 2;
  const points = [];
  for (let frame = Math.ceil(frames / 10); frame < frames * 0.9; frame++) {
    const angle = (2 * Math.PI * frequencyHz * frame) / rateHz;
    points.push({ y: samples[2 * frame], s: Math.sin(angle), c: Math.cos(angle) });
  }
  const mean = (term) => points.reduce((sum, point) => sum + term(point), 0) / points.length;
  const [ss, cc, sc, ys, yc] = ["ss", "cc", "sc", "ys", "yc"].map(([a, b]) =>
    mean((point) => point[a] * point[b]),
  );
  const sine = (ys * cc - yc * sc) / (ss * cc - sc * sc);
  const cosine = (yc * ss - ys * sc) / (ss * cc - sc * sc);
  const decibels = (power) => 10 * Math.log10(power / (16384 ** 2 / 2));
  return {
    toneDb: decibels((sine ** 2 + cosine ** 2) / 2),
    restDb: decibels(mean(({ y, s, c }) => (y - sine * s - cosine * c) ** 2)),
  };
}
