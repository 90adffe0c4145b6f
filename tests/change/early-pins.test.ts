/** The chip's start-up reads the stored profile's pins in C. It must choose as the firmware does. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { ProfileSlots } from "../../drivers/config/profile-slots.js";
import { packageRoot } from "../../hosts/node/package-root.js";
import { NorFlash } from "../../hosts/virtual-board/nor-flash.js";
import { Random } from "../../hosts/virtual-board/random.js";
import { execFileSync } from "../support/blocking.js";

const READER = `
#include <stdio.h>
#include "profile_header.h"
int main(void) {
  rb_profile_header headers[2];
  while (fread(headers, sizeof headers, 1, stdin) == 1) {
    const rb_profile_header *one = rb_profile_choose(headers);
    if (!one) puts("none");
    else printf("%.12s %llx %llx %llx\\n", one->id, 0ull + one->low_pins, 0ull + one->high_pins, 0ull + one->floating_pins);
  }
}`;

const folder = mkdtempSync(join(tmpdir(), "readback-pins-"));
afterAll(() => rmSync(folder, { recursive: true }));

test("through changes, trials and power cuts, both choose the same profile", () => {
  const program = join(folder, "reader");
  const flags = ["-Wall", "-Wextra", "-Werror", `-I${packageRoot}/hosts/esp32s3/native`];
  execFileSync("cc", [...flags, "-xc", "-", "-o", program], { input: READER });
  const flash = new NorFlash(0x10000, {}, new Random(1));
  const slots = new ProfileSlots(flash);
  const step = fc.record({
    what: fc.constantFrom("store", "store", "tried", "kept"),
    cutAt: fc.nat(150),
    pin: fc.nat(47),
  });
  const [headers, chosen, lines] = [[], [], {}];
  fc.sample(step, { seed: 1, numRuns: 600 }).forEach(({ what, cutAt, pin }, index) => {
    const id = String(index).padStart(12, "0");
    const masks = [pin, pin + 1, 43].map((bit) => (1n << BigInt(bit)).toString(16));
    lines[id] = [id, ...masks].join(" ");
    flash.cutPower(cutAt);
    try {
      if (what === "store") {
        slots.begin();
        slots.commit(id, { low: [pin], high: [pin + 1], floating: [43] }, false);
      } else if (slots.choose()) slots.mark(slots.choose(), what);
    } catch (thrown) {
      if (!flash.wasCut) throw thrown;
    }
    flash.restorePower();
    headers.push(flash.bytes.slice(0, 64), flash.bytes.slice(0x3000, 0x3040));
    chosen.push(lines[slots.choose()?.id] ?? "none");
  });
  const read = execFileSync(program, [], { input: Buffer.concat(headers), encoding: "utf8" });
  expect(read.trim().split("\n")).toEqual(chosen);
  expect(new Set(chosen).size).toBeGreaterThan(100);
});
