/**
 * The portable C in the chip's own instructions. Needs an Xtensa compiler, qemu-xtensa, sox,
 * lame, flac and ffmpeg.
 */
import { Label } from "../../drivers/audio/stream/decoder.js";
import { decode } from "../stream/decode.js";
import { STREAM_SOURCES } from "../stream/build-harness.js";
import { FFMPEG, largestDifference, made, samplesOf } from "../stream/files.js";
import { findProgram } from "../support/find-program.js";
import { budgetTable, chosenRows } from "./budgets.js";
import { WORST_MESSAGES } from "./worst-messages.js";
import { buildForXtensa, COMPILER, countOnXtensa, QEMU } from "./xtensa/qemu.js";

const MASK = Buffer.of(0x37, 0xfa, 0x21, 0x3d);
/** About as many as a board with every tool has: the protocol's, and then its tools' arguments. */
const KNOWN_NAMES = (
  "jsonrpc id method params name arguments _meta progressToken requestId result error uri cursor protocolVersion " +
  "notifications resourceSubscriptions taskId extensions io.modelcontextprotocol/tasks " +
  "io.modelcontextprotocol/protocolVersion io.modelcontextprotocol/clientCapabilities " +
  "volume muted url frequency_hz duration_ms level on for_ms angle speed wait timeout_ms action_id"
).split(" ");

const noise = (format) => `sox -R -n -b 16 ${format} -t wav - synth 1 pinknoise pinknoise vol 0.5`;
const mp3 = (kbps) => `${noise("-r 44100 -c 2")} | lame -b ${kbps} - out.mp3`;
/** The encoder would choose a lower order for noise than it does for music. */
const flac = (format, order) =>
  `${noise(format)} | ${FFMPEG} -i - -lpc_type levinson -min_prediction_order ${order} -max_prediction_order ${order} out.flac`;
const opus = (options) => `${noise("-r 48000 -c 2")} | ${FFMPEG} -i - ${options} out.opus`;
/** Of 240 MHz, at one instruction a cycle. */
const FIFTH_OF_A_CORE = 48e6;
const second = (name, what, command, more) => ({
  name,
  work: `A second of ${what}`,
  budget: FIFTH_OF_A_CORE,
  command,
  ...more,
});
const AT_44 = { outputHz: 44100 };

const ROWS = [
  { name: "mp3", work: "A second of MP3, 128 kbit/s, 44.1 kHz", budget: 35e6, command: mp3(128) },
  {
    name: "mp3-320",
    work: "A second of MP3, 320 kbit/s, 44.1 kHz",
    budget: 35e6,
    command: mp3(320),
  },
  {
    name: "wav",
    work: "A second of mono WAV, 22.05 kHz",
    budget: 15e6,
    command: noise("-r 22050 -c 1"),
  },
  second(
    "mp3-down",
    "MP3, 320 kbit/s, 48 kHz, on a board at 44.1",
    `${noise("-r 48000 -c 2")} | lame -b 320 - out.mp3`,
    AT_44,
  ),
  second("wav-8", "WAV, 7.1, 24 bits, 44.1 kHz", noise("-r 44100 -c 8 -b 24")),
  second("wav-8f", "WAV, 7.1, 64-bit float, 44.1 kHz", noise("-r 44100 -c 8 -e float -b 64")),
  second("wav-32", "WAV, 32 channels, 44.1 kHz", noise("-r 44100 -c 32")),
  second("l16", "L16, stereo, 48 kHz", `${noise("-r 48000 -c 2")} | sox - -B -t s16 -`, {
    rateHz: 48000,
  }),
  second(
    "adpcm",
    "IMA ADPCM, stereo, 48 kHz",
    `${noise("-r 48000 -c 2")} | sox - -e ima-adpcm out.wav`,
  ),
  second("flac-speech", "FLAC, mono, 16 bits, 48 kHz, order 8", flac("-r 48000 -c 1", 8)),
  second("flac", "FLAC, stereo, 16 bits, 44.1 kHz, order 12", flac("-r 44100 -c 2", 12)),
  second("flac-24", "FLAC, stereo, 24 bits, 44.1 kHz, order 12", flac("-r 44100 -c 2 -b 24", 12)),
  second(
    "flac-24-down",
    "FLAC, stereo, 24 bits, 48 kHz, order 12, on a board at 44.1",
    flac("-r 48000 -c 2 -b 24", 12),
    AT_44,
  ),
  second("flac-32", "FLAC, stereo, 24 bits, 44.1 kHz, order 32", flac("-r 44100 -c 2 -b 24", 32)),
  second("flac-6", "FLAC, 5.1, 24 bits, 44.1 kHz, order 12", flac("-r 44100 -c 6 -b 24", 12)),
  second("flac-8", "FLAC, 7.1, 16 bits, 44.1 kHz, order 12", flac("-r 44100 -c 8", 12)),
  second("opus-speech", "Opus, mono, 32 kbit/s", opus("-ac 1 -b:a 32k -application voip")),
  second("opus-32", "Opus, stereo, 32 kbit/s", opus("-b:a 32k")),
  second("opus", "Opus, stereo, 128 kbit/s", opus("-b:a 128k")),
  second("opus-510", "Opus, stereo, 510 kbit/s", opus("-b:a 510k")),
  second(
    "opus-short",
    "Opus, stereo, 510 kbit/s, in frames of 5 ms",
    opus("-b:a 510k -frame_duration 5"),
  ),
  second("opus-down", "Opus, stereo, 128 kbit/s, on a board at 44.1", opus("-b:a 128k"), AT_44),
  ...WORST_MESSAGES.map((message) => ({
    ...message,
    work: `16 KiB: ${message.work}`,
    budget: 0.7e6,
  })),
];

/**
 * `row` lists the rows to run, and `profile` keeps each function's count as build/xtensa/ROW.txt.
 */
export default async function bench({ row: names, profile }) {
  const rows = chosenRows(ROWS, names);
  const missing = [COMPILER, QEMU].find((program) => !findProgram(program));
  if (missing) return `Skipped: ${missing} is not on the PATH.`;

  const counted = rows.map((row) => ({
    ...row,
    instructions: (row.command ? play : screen)(row, profile && row.name),
  }));
  return `${budgetTable(counted)}

Xtensa instructions under qemu-xtensa, compiled with the flags of the chip's build. Audio is pink noise, decoded and resampled to 48 kHz, with the building of the filter. A message is unmasked, measured and kept; the engine's share comes on top.`;
}

let player;
let screener;

function play({ name, command, outputHz = 48000, rateHz = 0 }, keptName) {
  player ??= buildForXtensa("play", STREAM_SOURCES);
  const file = made(command);
  const input = Buffer.concat([Buffer.from(Uint32Array.of(outputHz, rateHz).buffer), file]);
  const { output, instructions } = countOnXtensa(player, input, keptName);
  const options = { outputHz, rateHz, channels: 2, label: rateHz ? Label.l16 : Label.none };
  const [samples, expected] = [samplesOf(output), decode(file, options).samples];
  // The two processors round differently.
  if (samples.length < 2 * outputHz - 9 || largestDifference(samples, expected) > 3) {
    throw new Error(`the row "${name}" sounds different on Xtensa`);
  }
  return instructions;
}

function screen({ name, text }, keptName) {
  const sources = ["json_screen", "unmask"].map((file) => `mcp/scanner/native/${file}.c`);
  screener ??= buildForXtensa("screen", sources, [`-DMASK=${MASK.readUInt32LE()}`]);
  const names = Buffer.from(
    KNOWN_NAMES.map((known) => String.fromCharCode(known.length) + known).join(""),
  );
  const masked = Buffer.from(text).map((byte, at) => byte ^ MASK[at % 4]);
  const input = Buffer.concat([Buffer.of(names.length & 0xff, names.length >> 8), names, masked]);
  const { output, instructions } = countOnXtensa(screener, input, keptName);
  const known = (key, value) =>
    /^\d*$/.test(key) || KNOWN_NAMES.includes(key) ? value : undefined;
  if (
    JSON.stringify(JSON.parse(String(output) || "null")) !== JSON.stringify(JSON.parse(text, known))
  ) {
    throw new Error(`the row "${name}" was screened wrongly on Xtensa`);
  }
  return instructions;
}
