import { mkdtempSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeImageFiles } from "../../hosts/cli/esp32-image.js";
import { loadProfile } from "../../hosts/node/load-profile.js";

let out;
beforeEach(() => (out = mkdtempSync(join(tmpdir(), "readback-image-"))));
afterEach(() => rmSync(out, { recursive: true }));

const pathOf = (board, file) =>
  join(writeImageFiles(loadProfile({ name: "a", ...board }), out).READBACK_IMAGE, file);
const read = (board, file) => readFileSync(pathOf(board, file), "utf8");

test.each([
  [4, ["factory"]],
  [8, ["ota_0", "ota_1"]],
  [32, ["ota_0", "ota_1"]],
])(
  "%d MB of flash has the slots %j, and the settings where they have always been",
  (flash_mb, slots) => {
    const rows = read({ flash_mb }, "partitions.csv").match(/^\w.*/gm);
    const table = rows
      .map((row) => row.split(/, +/))
      .map(([name, type, , at, size]) => ({ name, type, at: +at, size: +size }));
    expect(table[0]).toEqual({ name: "nvs", type: "data", at: 0x9000, size: 0x6000 });
    const apps = table.filter(({ type }) => type === "app");
    expect(apps.map(({ name, at }) => [name, at % 0x10000])).toEqual(
      slots.map((name) => [name, 0]),
    );
    expect(table.map(({ name }) => name)).toEqual(expect.arrayContaining(["profile", "journal"]));
    table.forEach(({ at, size }, index) =>
      expect(at + size).toBeLessThanOrEqual(table[index + 1]?.at ?? flash_mb * 2 ** 20),
    );
  },
);

test("the flash's size and the PSRAM reach ESP-IDF, each setting once", () => {
  const settings = (board) => read(board, "sdkconfig.defaults").trim().split("\n");
  expect(settings({}).filter((line) => /SPIRAM|FLASHSIZE/.test(line))).toEqual([
    "CONFIG_ESPTOOLPY_FLASHSIZE_4MB=y",
  ]);
  expect(settings({ psram: "quad" })).toContain("CONFIG_SPIRAM_MODE_QUAD=y");
  const octal = settings({ flash_mb: 16, psram: "Octal" });
  const wanted = [
    "ESPTOOLPY_FLASHSIZE_4MB=n",
    "ESPTOOLPY_FLASHSIZE_16MB=y",
    "SPIRAM_MODE_OCT=y",
    "SPIRAM_IGNORE_NOTFOUND=y",
  ];
  expect(octal).toEqual(expect.arrayContaining(wanted.map((setting) => `CONFIG_${setting}`)));
  expect(new Set(octal.map((line) => line.split("=")[0])).size).toBe(octal.length);
});

test("C learns every safe level, and which hardware there is", () => {
  const board = {
    relays: { a: { pin: 4 }, b: { pin: 48, active_low: true } },
    servos: { c: { pin: 5 } },
    reserved_pins: [43, 47],
  };
  expect(read(board, "readback_image.h").match(/(?<=#define RB_).*/g)).toEqual([
    "SAFE_LOW_PINS 0x30ULL",
    "SAFE_HIGH_PINS 0x1000000000000ULL",
    "FLOATING_PINS 0x80000000000ULL",
    "HAS_AUDIO 0",
    "HAS_POWER_BUTTON 0",
    "SLOTS 1",
  ]);
});

test("a file is written again only if it changes", () => {
  const modifiedMs = (board) => statSync(pathOf(board, "readback_image.h")).mtimeMs;
  utimesSync(pathOf({}, "readback_image.h"), 0, 0);
  expect(modifiedMs({ deadline_ms: 700 })).toBe(0);
  expect(modifiedMs({ relays: { a: { pin: 4 } } })).toBeGreaterThan(0);
});

test.each([
  [{ psram: "octal", relays: { a: { pin: 35 } } }, /relays\.a\.pin: GPIO 35 is reserved.*octal/],
  [
    { reserved_pins: [43], relays: { a: { pin: 43 } } },
    /relays\.a\.pin: GPIO 43 is already used by reserved_pins/,
  ],
  [{ power_button: { pin: 40 } }, /power_button\.pin: .*0 to 21.*wake/],
  [{ flash_mb: 2 }, /flash_mb: must be one of 4, 8, 16, 32/],
])("%j is refused", (board, message) => {
  expect(() => loadProfile({ name: "a", ...board })).toThrow(message);
});
