/** The commands that use a cable. The board's end of a real pseudo-terminal is this process. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Settings } from "../../drivers/config/settings.js";
import { joinImage } from "../../hosts/cli/image-file.js";
import { createClock } from "../../hosts/node/clock.js";
import { loadProfile } from "../../hosts/node/load-profile.js";
import { nodePlatform } from "../../hosts/node/platform.js";
import { ImprovService } from "../../hosts/provisioning/improv-service.js";
import { VirtualDevice } from "../../hosts/shared/virtual-device.js";
import { run, until } from "../cli/command.js";
import { describeWith } from "../support/needs.js";
import { image, NEW, OLD } from "./rig.js";
import { romLoader } from "./rom-loader.js";

const [OTA_DATA_AT, SETTINGS_AT, APP_AT] = [0xf000, 0x9000, 0x20000];
const folder = mkdtempSync(join(tmpdir(), "readback-usb-"));
afterAll(() => rmSync(folder, { recursive: true }));

function partitionRow(type, subtype, at, size) {
  const row = Buffer.alloc(32);
  row.set([0xaa, 0x50, type, subtype]);
  row.writeUInt32LE(at, 4);
  row.writeUInt32LE(size, 8);
  return row;
}

describeWith("socat")("over a pseudo-terminal", () => {
  const path = join(folder, "tty");
  let socat;
  const write = (bytes) => socat.stdin.write(bytes);

  beforeEach(async () => {
    socat = spawn("socat", [`pty,link=${path},raw,echo=0`, "stdio"]);
    await until(() => existsSync(path));
  });
  afterEach(async () => socat.kill() && (await once(socat, "close")));

  test("configure rewires a board that is not online, and reads its profile back", async () => {
    const clock = createClock(console.error);
    const device = new VirtualDevice({
      ...nodePlatform(),
      profile: loadProfile(OLD),
      clock,
      access: { token: () => undefined, hostNames: [], origins: [] },
      extensions: [],
      log() {},
    });
    await device.start();
    const settings = new Settings(device.board.flash, clock);
    const service = new ImprovService({
      settings,
      clock,
      radio: {},
      version: "1",
      deviceName: "readback-a1",
      get maintenance() {
        return device.maintenance;
      },
    });
    socat.stdout.on("data", service.attach(write));
    const profile = { ...NEW, description: "Gewächshaus ☀ ".repeat(12) };
    const file = join(folder, "new.json");
    writeFileSync(file, JSON.stringify(profile));
    try {
      expect(await run(["configure", path, file])).toMatchObject({ code: 0 });
      await device.powerCycle();
      expect(Object.keys(device.board.relays)).toEqual(["pump", "fan"]);
      expect(JSON.parse((await run(["configure", path])).stdout)).toEqual(profile);
    } finally {
      settings.close();
      await device.shutDown();
    }
  });

  const app = image("2.0.0", { flash_mb: 8 }, 40_000);
  const table = Buffer.concat([
    partitionRow(1, 2, SETTINGS_AT, 0x6000),
    partitionRow(1, 0, OTA_DATA_AT, 0x2000),
    partitionRow(0, 0x10, APP_AT, 0x3a0000),
  ]);
  const bootloader = Buffer.from("\xe9 a bootloader", "latin1");

  async function flashTo(chip) {
    const file = join(folder, "readback.bin");
    writeFileSync(file, joinImage(bootloader, table, app));
    const { flash, receive } = romLoader(write, chip);
    socat.stdout.on("data", receive);
    const env = { MODDABLE: undefined, IDF_PATH: undefined };
    return { flash, ...(await run(["flash", "--image", file, "--port", path], { env })) };
  }

  test("flash --image writes the file with no SDK, chooses its slot, and leaves the settings", async () => {
    const { flash, code, stderr } = await flashTo({});
    const holds = (at, bytes) => flash.subarray(at, at + bytes.length).equals(bytes);
    expect([code, stderr]).toEqual([0, expect.stringContaining("100%")]);
    expect([
      holds(0, bootloader),
      holds(0x8000, table),
      holds(SETTINGS_AT, Buffer.alloc(0x6000, 0x5a)),
      holds(OTA_DATA_AT, Buffer.alloc(0x2000, 0xff)),
      holds(APP_AT, app),
    ]).toEqual(Array(5).fill(true));
  });

  test.each([
    [{ chipId: 5 }, "not an ESP32-S3", true],
    [{ flashMb: 4 }, "needs 8 MB", true],
    [{ stuckByteAt: 3 }, "Writing failed", false],
  ])("flash --image fails for %j", async (chip, message, isUntouched) => {
    const { flash, code, stderr } = await flashTo(chip);
    expect([code, stderr, flash[0] === 0x5a]).toEqual([
      1,
      expect.stringContaining(message),
      isUntouched,
    ]);
  });
});
