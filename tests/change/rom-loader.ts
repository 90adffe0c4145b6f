/**
 * The ESP32-S3's serial loader, as far as writing needs it, modelled on the protocol that esptool
 * documents. It takes the flasher stub's upload, and then answers as the stub does.
 */
import { createHash } from "node:crypto";
import { constants, inflateSync } from "node:zlib";

const [END, ESCAPE] = [0xc0, 0xdb];
const OP = {
  runStub: 6,
  sync: 8,
  readRegister: 10,
  begin: 0x10,
  data: 0x11,
  md5: 0x13,
  info: 0x14,
};
const SPI_DATA_REGISTER = 0x60002058;

export function romLoader(write, { chipId = 9, flashMb = 8, stuckByteAt } = {}) {
  const flash = Buffer.alloc(flashMb * 2 ** 20, 0x5a);
  const send = (bytes) => {
    const escaped = [...bytes].flatMap((byte) =>
      byte === END ? [ESCAPE, 0xdc] : byte === ESCAPE ? [ESCAPE, 0xdd] : byte,
    );
    write(Buffer.from([END, ...escaped, END]));
  };
  const answer = (op, value = 0, data = []) => {
    const head = Buffer.from([1, op, data.length + 2, 0, 0, 0, 0, 0]);
    head.writeUInt32LE(value, 4);
    send([...head, ...data, 0, 0]);
  };
  let region;

  function serve(packet) {
    const [op, data] = [packet[1], packet.subarray(8)];
    const word = (index) => data.readUInt32LE(4 * index);
    if (op === OP.sync) for (let times = 0; times < 8; times++) answer(op, 0x20120707);
    else if (op === OP.info) answer(op, 0, Buffer.alloc(20).fill(chipId, 12, 13));
    else if (op === OP.readRegister)
      answer(op, word(0) === SPI_DATA_REGISTER ? ((20 + Math.log2(flashMb)) << 16) | 0x40c8 : 0);
    else if (op === OP.md5)
      answer(
        op,
        0,
        createHash("md5")
          .update(flash.subarray(word(0), word(0) + word(1)))
          .digest(),
      );
    else {
      if (op === OP.begin) region = { at: word(3), blocks: [] };
      if (op === OP.data) {
        region.blocks.push(data.subarray(16));
        inflateSync(Buffer.concat(region.blocks), { finishFlush: constants.Z_SYNC_FLUSH }).copy(
          flash,
          region.at,
        );
        if (stuckByteAt) flash[stuckByteAt] ^= 1;
      }
      answer(op);
      if (op === OP.runStub) send(Buffer.from("OHAI"));
    }
  }

  let [frame, isEscaped] = [[], false];
  const receive = (bytes) => {
    for (const byte of bytes) {
      if (byte === END && frame.length > 0) serve(Buffer.from(frame));
      if (byte === END) frame = [];
      else if (byte !== ESCAPE) frame.push(isEscaped ? (byte === 0xdc ? END : ESCAPE) : byte);
      isEscaped = byte === ESCAPE;
    }
  };
  return { flash, receive };
}
