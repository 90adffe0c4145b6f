/** What is left of the chip's internal RAM during an MP3. docs/internals/figures.md explains each line. */
import { join } from "node:path";
import { packageRoot } from "../../../hosts/node/package-root.js";
import { run } from "./project.js";

const KIB = 1024;
const MIN_FREE_BYTES = 40 * KIB;
/**
 * Below this the firmware refuses new work, so every connection that it may hold must fit above it.
 */
const GUARD_BYTES = 16 * KIB;
const MAX_STATIC_BYTES = 60 * KIB;
const RADIO_STATIC_BYTES = 22 * KIB;
const SLOT_BYTES = 16;

/**
 * The main RAM ends where the ROM's own data begins. A bank of 32 KiB and the fast RTC memory come
 * on top.
 */
const [RAM_START, RAM_END, UPPER_BANK_BYTES] = [0x3fc88000, 0x3fceee34, 32 * KIB];

/** lwIP's records and ours. */
const CONNECTION_BYTES = 512;
const UNREAD_REQUEST_BYTES = 640;
const [CLIENTS, MOST_CONNECTIONS] = [4, 9 + 16];

function sizesOnChip() {
  const source =
    '#include "pump.h"\nconst unsigned sizes[] = {sizeof(rb_audio), sizeof(rb_decoder) + sizeof(rb_resampler)};';
  const include = `-I${join(packageRoot, "drivers/audio/stream/native")}`;
  const assembly = run("xtensa-esp32s3-elf-gcc", [include, "-S", "-o", "-", "-xc", "-"], {
    input: source,
  });
  return [...assembly.matchAll(/\.word\s+(\d+)/g)].map(([, size]) => Number(size));
}

/**
 * `[what, how it is known, bytes]`. The first line is what there is, and the others take from it.
 */
function linesOf(elf, { audio, psram }, hasRadio, archive) {
  const creation = /^\t\{ ((?:\d+, ){12}\d+)\},$/m.exec(archive)[1].split(", ").map(Number);
  const [chunkBytes, , slots, , stackSlots] = creation;
  const [coreBytes, decoderBytes] = sizesOnChip();
  const rtcBytes = elf.addressOf("_rtc_reserved_start") - elf.addressOf("_rtc_force_fast_end");
  const ringBytes = audio
    ? 4 * audio.dma_frames * audio.dma_buffers * (audio.microphone ? 2 : 1)
    : 0;
  return [
    [
      "The heap at boot",
      "linked",
      RAM_END - elf.addressOf("_heap_start") + UPPER_BANK_BYTES + rtcBytes,
    ],
    ["The XS heap", "built", psram === "none" ? chunkBytes + SLOT_BYTES * slots : 0],
    ["The JavaScript and C stacks", "built", SLOT_BYTES * stackSlots + creation.at(-1)],
    [
      "The audio core, the decoder and the DMA ring",
      "built",
      audio ? coreBytes + decoderBytes + ringBytes : 0,
    ],
    ["The Wi-Fi libraries' static RAM", "estimated", hasRadio ? 0 : RADIO_STATIC_BYTES],
    ["Wi-Fi's task and fixed buffers", "estimated", 28 * KIB],
    ["Nine other tasks", "estimated", 20 * KIB],
    ["The engine's tables, serial ports, NVS and drivers", "estimated", 14 * KIB],
    [
      "Four clients, each with a segment on its way",
      "estimated",
      CLIENTS * (CONNECTION_BYTES + 1600),
    ],
    ["The text of tools/list", "estimated", psram !== "none" || !audio ? 14 * KIB : 0],
    ["The download, with a full window", "estimated", audio ? CONNECTION_BYTES + 4 * 1600 : 0],
  ].filter(([, , bytes]) => bytes > 0);
}

export function checkRam(elf, profile, hasRadio, archive) {
  const staticBytes = elf.addressOf("_heap_start") - RAM_START;
  const staticLimit = MAX_STATIC_BYTES + (hasRadio ? RADIO_STATIC_BYTES : 0);
  const lines = linesOf(elf, profile, hasRadio, archive);
  const freeBytes = lines.slice(1).reduce((left, [, , bytes]) => left - bytes, lines[0][2]);
  const crowdedBytes =
    freeBytes - (MOST_CONNECTIONS - CLIENTS) * (CONNECTION_BYTES + UNREAD_REQUEST_BYTES);
  const table = [
    ...lines,
    [`Free, of at least ${MIN_FREE_BYTES}`, "", freeBytes],
    [`Free with ${MOST_CONNECTIONS} connections, of at least ${GUARD_BYTES}`, "", crowdedBytes],
  ].map(([what, how, bytes]) => `${String(bytes).padStart(21)}  ${how.padEnd(9)}  ${what}`);
  const report = [
    `${staticBytes} bytes of static RAM, of a budget of ${staticLimit}`,
    ...table,
  ].join("\n");
  if (staticBytes > staticLimit || freeBytes < MIN_FREE_BYTES || crowdedBytes < GUARD_BYTES)
    throw new Error(`RAM is over budget: ${report}`);
  return report;
}
