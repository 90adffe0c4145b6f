import { Phase, Reading } from "../../drivers/audio/core.js";
import { Fact, Label, Pumped, WRITE_BYTES } from "../../drivers/audio/stream/decoder.js";
import { loadAddon } from "../../hosts/node/addon.js";

const BUFFER_FRAMES = 1000;
const BUFFER_BYTES = 4 * BUFFER_FRAMES;

/** Takes a file through the C, in pieces of `pieceBytes` in turn, as far as the DMA buffers. */
export function decode(file, options = {}) {
  const { outputHz = 48000, pieceBytes = [WRITE_BYTES], spareBytes = 2 ** 30, entry = 0 } = options;
  const { label = Label.none, rateHz = 0, channels = 1 } = options;
  const { AudioCore, Decoder } = loadAddon();
  const core = new AudioCore(outputHz, BUFFER_FRAMES, 2);
  const decoder = new Decoder(outputHz, false);
  decoder.begin(spareBytes, entry, label, rateHz, channels);
  const segment = core.beginStream(false);
  const ring = new Uint8Array(2 * BUFFER_BYTES);
  const sent = [];
  let offset = 0;
  let pieces = 0;
  let pumped;
  while (core.read(Reading.phase) !== Phase.finished) {
    if (pumped !== Pumped.ended) pumped = decoder.pump(core);
    if (pumped === Pumped.ended) core.endStream(segment);
    if (pumped === Pumped.wantsBytes) {
      if (offset >= file.length) decoder.endInput();
      else
        decoder.write(file.subarray(offset, (offset += pieceBytes[pieces++ % pieceBytes.length])));
    } else if (pumped !== Pumped.more) {
      const index = sent.length % 2;
      core.sent(index, ring);
      sent.push(ring.slice(BUFFER_BYTES * index, BUFFER_BYTES * (index + 1)));
    }
  }
  const result = {
    samples: new Int16Array(
      new Uint8Array(Buffer.concat(sent)).buffer,
      0,
      2 * core.read(Reading.playedFrames),
    ),
    durationMs: decoder.fact(Fact.durationMs),
    link: decoder.link(),
    hasMoreLinks: decoder.fact(Fact.hasMoreLinks) > 0,
    problem: decoder.problemCode() && `${decoder.problemCode()}: ${decoder.problemMessage()}`,
  };
  decoder.close();
  return result;
}
