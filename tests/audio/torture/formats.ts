/** Files written byte by byte, so that the run needs no encoder. All but Opus hold one steady frame. */
import { chunk, riff } from "../../stream/files.js";

export const OPUS_PACKET_FRAMES = 960;
const FLAC_BLOCK_FRAMES = 1500;

/** Most significant bit first, from 0. */
function crc(bytes, bits, polynomial) {
  let value = 0;
  for (const byte of bytes) {
    value ^= byte << (bits - 8);
    for (let bit = 0; bit < 8; bit++)
      value = ((value << 1) ^ ((value >>> (bits - 1)) & 1 ? polynomial : 0)) & (2 ** bits - 1);
  }
  return value >>> 0;
}

const bigEndian = (value) => [(value >> 8) & 255, value & 255];

/** With constant subframes. `isDamaged` changes the last frame's level after its CRC was taken. */
export function flac(frame, count, rateHz, isDamaged) {
  const info = Buffer.alloc(34);
  info.writeBigUInt64BE((BigInt(rateHz) << 44n) | (1n << 41n) | (15n << 36n), 10);
  const packets = [];
  for (let done = 0; done < count; done += FLAC_BLOCK_FRAMES) {
    const size = Math.min(FLAC_BLOCK_FRAMES, count - done);
    const header = [0xff, 0xf8, 0x70, 0x18, packets.length, ...bigEndian(size - 1)];
    const bytes = [
      ...header,
      crc(header, 8, 0x07),
      0,
      ...bigEndian(frame),
      0,
      ...bigEndian(frame >> 16),
    ];
    packets.push(Buffer.of(...bytes, ...bigEndian(crc(bytes, 16, 0x8005))));
  }
  if (isDamaged) packets.at(-1)[9] ^= 0x60;
  return Buffer.concat([Buffer.from("fLaC\x80\0\0\x22", "latin1"), info, ...packets]);
}

/** At the smallest step, a code of 0 changes nothing. */
export function adpcm(frame, count, rateHz) {
  const block = Buffer.alloc(512);
  block.writeInt16LE(frame & 0xffff, 0);
  block.writeInt16LE(frame >> 16, 4);
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  return riff(
    chunk("fmt ", words(0x2_0011, rateHz, rateHz, 0x4_0200, (505 << 16) | 2)),
    chunk("fact", words(count)),
    chunk("data", Buffer.concat(Array(Math.ceil(count / 505)).fill(block))),
  );
}

/** Packets of silence, all on one page. */
export function opus(packets) {
  const page = (flags, number, granule, contents) => {
    const bytes = Buffer.concat([
      Buffer.alloc(27),
      Buffer.from(contents.map(({ length }) => length)),
      ...contents,
    ]);
    bytes.write("OggS");
    bytes[5] = flags;
    bytes.writeUInt32LE(granule, 6);
    bytes.writeUInt32LE(number, 18);
    bytes[26] = contents.length;
    bytes.writeUInt32LE(crc(bytes, 32, 0x04c11db7), 22);
    return bytes;
  };
  return Buffer.concat([
    page(2, 0, 0, [Buffer.from("OpusHead\x01\x01".padEnd(19, "\0"))]),
    page(0, 1, 0, [Buffer.from("OpusTags".padEnd(16, "\0"))]),
    page(4, 2, packets * OPUS_PACKET_FRAMES, Array(packets).fill(Buffer.of(0xf8, 0xff, 0xfe))),
  ]);
}
