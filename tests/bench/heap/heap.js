/** The firmware in XS with no bench, a fast clock, and ballast that leaves it a chosen heap. */
import NativeAudioCore from "readback-mcp/drivers/audio/xs/native-core";
import { Settings } from "readback-mcp/drivers/settings/settings";
import NativeDecoder from "readback-mcp/drivers/stream/xs/native-decoder";
import { virtualI2S } from "readback-mcp/hosts/desktop/virtual-i2s";
import { environment, print, randomBytes } from "readback-mcp/hosts/simulator/system";
import { VirtualBoard } from "readback-mcp/hosts/virtual-board/board";
import { sha1Base64 } from "readback-mcp/hosts/xs/builtins";
import { createClock } from "readback-mcp/hosts/xs/clock";
import { hasRoom } from "readback-mcp/hosts/xs/heap";
import { httpClient } from "readback-mcp/hosts/xs/http-client";
import { listen } from "readback-mcp/hosts/xs/listen";
import { startFirmware } from "readback-mcp/main";

/** As in manifest.json. */
const MACHINE = Object.freeze({ slots: 16384, chunkBytes: 262144 });
/** What a pin's or a bus's native object is taken to cost on the chip. */
const HANDLE_SLOTS = 10;

function probe() {
  return JSON.parse(native("xs_heap_probe").call(undefined));
}

export default async function start() {
  // The simulator's display, which a chip does not have.
  delete globalThis.screen;
  const models = { slots: 0, chunkBytes: 0 };
  const asModel = (make) => {
    const before = probe();
    const made = make();
    const after = probe();
    models.slots += after.slots - before.slots - HANDLE_SLOTS;
    models.chunkBytes += after.chunkBytes - before.chunkBytes;
    return made;
  };
  const metered = (Class) => new Proxy(Class, { construct: (_, [options]) => asModel(() => new Class(options)) });

  // The profile counts as a model too: on the chip it lies in flash.
  const { profile, slots, chunkBytes, speed, guard } = asModel(() => JSON.parse(environment("READBACK_HEAP")));
  const clock = fastClock(speed);
  const { board, io, I2S } = asModel(() => {
    const board = new VirtualBoard({ profile, clock });
    const io = Object.fromEntries(Object.entries(board.io).map(([name, Class]) => [name, metered(Class)]));
    return { board, io, I2S: metered(virtualI2S(board.i2s, NativeAudioCore, clock)) };
  });
  const used = () => {
    const now = probe();
    return {
      ...now,
      slots: now.slots - (MACHINE.slots - slots),
      chunkBytes: now.chunkBytes - (MACHINE.chunkBytes - chunkBytes),
    };
  };
  const firmware = await startFirmware({
    profile,
    clock,
    io,
    I2S,
    log,
    randomBytes,
    sha1Base64,
    hasRoom: guard ? hasRoom : undefined,
    settings: new Settings(board.flash, clock),
    Decoder: NativeDecoder,
    http: httpClient,
    access: { token: () => undefined, hostNames: [], origins: [] },
    extensions: [({ status }) => status.add("heap", used)],
  });

  let chain = null;
  for (let left = MACHINE.slots - slots - models.slots; left > 0; left -= 2) chain = { chain };
  globalThis.ballast = [chain, new ArrayBuffer(MACHINE.chunkBytes - chunkBytes - models.chunkBytes)];
  const authority = `127.0.0.1:${listen(0, (socket) => firmware.accept(socket), clock, log)}`;
  print(JSON.stringify({ http: `http://${authority}/mcp`, ws: `ws://${authority}/mcp` }));
}

function log(line) {
  if (line.includes("internal error")) print(line);
}

function fastClock(speed) {
  const real = createClock(log);
  return { nowMs: () => real.nowMs() * speed, after: (delayMs, callback) => real.after(delayMs / speed, callback) };
}
