import fc from "fast-check";
import { JOURNAL_BYTES, Ring, Rings } from "../../drivers/journal/rings.js";
import { nodePlatform } from "../../hosts/node/platform.js";
import { NorFlash } from "../../hosts/virtual-board/nor-flash.js";
import { Random } from "../../hosts/virtual-board/random.js";

const { records } = nodePlatform();
const BLOCK_BYTES = 4096;
/** The refusals' ring has six blocks, and the one that is being erased holds nothing. */
const SURELY_KEPT_BYTES = 4 * (BLOCK_BYTES - 1100);

const flashOf = (seed = 1) => new NorFlash(JOURNAL_BYTES, {}, new Random(seed));
const entry = (number, bytes = 200) => JSON.stringify([`a-${number}`, "", "", "x".repeat(bytes)]);

function readAll(rings, ring = Ring.refusals) {
  const texts = [];
  for (let at = rings.find(ring, 0, ""); at >= 0; at = rings.find(ring, 0, "", rings.serialAt(at)))
    texts.unshift(rings.textAt(at));
  return texts;
}

test("the model is NOR flash: a write only clears bits, and a cut tears one byte", () => {
  const flash = flashOf();
  flash.erase(0);
  flash.write(0, Uint8Array.of(0xf0));
  flash.write(0, Uint8Array.of(0x3f));
  flash.cutPower(1);
  expect(() => flash.write(1, new Uint8Array(3))).toThrow("lost its power");
  expect([...flash.bytes.subarray(0, 4)]).toEqual([0x30, 0, expect.any(Number), 0xff]);
  expect([0, 0xff]).not.toContain(flash.bytes[2]);
  flash.restorePower();
  flash.erase(0);
  expect([flash.bytes[0], flash.erases[0]]).toEqual([0xff, 2]);
});

test("a cut at every step of two entries, one of which erases a block, loses none that was stored", () => {
  const full = flashOf();
  const filling = new Rings(full, records);
  // The ring has come round, and its newest block has room for one more.
  const stored = Array.from({ length: 7 * 17 - 1 }, (_, number) =>
    entry(number, 210 - String(number).length),
  );
  for (const text of stored) filling.append(Ring.refusals, text);
  let erased = 0;
  for (let steps = 0; steps < 2 * 240 + 1; steps++) {
    const flash = flashOf(steps);
    flash.bytes.set(full.bytes);
    const rings = new Rings(flash, records);
    const reported = [...stored];
    flash.cutPower(steps);
    try {
      for (const text of [entry(900, 207), entry(901, 207)]) {
        rings.append(Ring.refusals, text);
        reported.push(text);
      }
    } catch {
      flash.restorePower();
    }
    erased += flash.erases.reduce((sum, count) => sum + count);
    flash.restorePower();
    const reopened = new Rings(flash, records);
    reopened.append(Ring.refusals, entry(902));
    expect(readAll(reopened).slice(-60)).toEqual([...reported, entry(902)].slice(-60));
  }
  expect(erased).toBeGreaterThan(200);
});

test("through any series of cuts, the newest stored entries are all there, in order", () => {
  const life = fc.record({
    sizes: fc.array(fc.nat(1000), { maxLength: 40 }),
    cutAfter: fc.nat(9000),
  });
  fc.assert(
    fc.property(fc.array(life, { maxLength: 12 }), fc.nat(), (lives, seed) => {
      const flash = flashOf(seed);
      // Another firmware's data.
      flash.bytes.forEach(
        (_, at) => at > JOURNAL_BYTES - 9000 && (flash.bytes[at] = (at * seed) % 5),
      );
      let [number, kept] = [0, []];
      for (const { sizes, cutAfter } of lives) {
        const rings = new Rings(flash, records);
        const found = readAll(rings);
        expect(found.slice(found.length - kept.length)).toEqual(kept);
        // A torn record ends its block, so only the last life's entries are sure to fit.
        kept = kept.slice(-1);
        flash.cutPower(cutAfter);
        for (const text of sizes.map((size) => entry(number++, size))) {
          try {
            rings.append(Ring.refusals, text);
            kept.push(text);
          } catch {
            break;
          }
        }
        while (kept.join("").length > SURELY_KEPT_BYTES) kept.shift();
        flash.restorePower();
      }
    }),
    { seed: 17, numRuns: 40 },
  );
});

test("a worn-out block is passed over, and a flash that holds nothing does not erase the ring", () => {
  const flash = flashOf();
  const rings = new Rings(flash, records);
  const append = (number) => {
    try {
      return rings.append(Ring.actions, entry(number, 4000));
    } catch (error) {
      return error.message;
    }
  };
  flash.wornBlocks = [1];
  expect([0, 1, 2].map(append)).toEqual([0, expect.stringContaining("read back"), 2 * BLOCK_BYTES]);
  for (let block = 3; block < 144; block++) flash.wornBlocks.push(block);
  for (let number = 0; number < 200; number++) append(number);
  expect(readAll(rings, Ring.actions)).toEqual([entry(0, 4000), entry(2, 4000)]);
});

test("a damaged entry is left out, and those around it are still read", () => {
  const flash = flashOf();
  const rings = new Rings(flash, records);
  const [, middle] = [0, 1, 2].map((number) => rings.append(Ring.refusals, entry(number)));
  flash.bytes[middle + 50] ^= 1;
  expect(readAll(new Rings(flash, records))).toEqual([entry(0), entry(2)]);
});
