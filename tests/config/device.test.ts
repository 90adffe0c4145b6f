import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FileStorage } from "../../hosts/node/file-storage.js";
import { startVirtualDevice } from "../../hosts/node/testing.js";

const warningsOf = async (device) => (await device.call("get_device_status")).warnings;

test("the saved volume and mute reach the DAC before the first call", async () => {
  const { call, clock, board, powerCycle } = await startVirtualDevice();
  await call("set_volume", { volume: 30 });
  await call("set_mute", { muted: true });
  await clock.advance(2000);
  await powerCycle();
  expect([board.codec.registers[0x1a], board.codec.registers[0x1b], board.speaker.muted]).toEqual([
    70,
    70,
    true,
  ]);
});

test("only a confirmed volume is saved", async () => {
  const { call, clock, board, powerCycle } = await startVirtualDevice();
  await call("set_volume", { volume: 30 });
  board.faults.start("i2c_lost_write");
  expect(await call("set_volume", { volume: 90 })).toMatchObject({ status: "failed" });
  await clock.advance(2000);
  board.faults.end("i2c_lost_write");
  await powerCycle();
  expect(board.speaker.gainDb).toBe(-35);
});

test.each([
  [0, -35],
  [1, -10],
  [2, -10],
])(
  "a power cut after %i steps of a write leaves the speaker at %i dB",
  async (afterWrites, gainDb) => {
    const device = await startVirtualDevice();
    const { call, clock, board } = device;
    await call("set_volume", { volume: 30 });
    await clock.advance(2000);
    board.flash.cutPower({ afterWrites, bytes: 20 });
    await call("set_volume", { volume: 80 });
    await clock.advance(2000);
    await device.powerCycle();
    expect([board.speaker.gainDb, await warningsOf(device)]).toEqual([gainDb, []]);
  },
);

test("a failing store shows in the status for as long as it fails, and the volume still changes", async () => {
  const device = await startVirtualDevice();
  const { call, clock, board } = device;
  board.faults.start("storage_fail");
  expect(await call("set_volume", { volume: 30 })).toMatchObject({ status: "confirmed" });
  await clock.advance(2000);
  expect(await warningsOf(device)).toEqual([
    expect.stringContaining("Storage is failing"),
    expect.stringContaining("The journal cannot be written"),
  ]);
  board.faults.end("storage_fail");
  await clock.advance(2000);
  expect(await warningsOf(device)).toEqual([]);
  await device.powerCycle();
  expect(board.speaker.gainDb).toBe(-35);
});

test("a state folder outlives an orderly end; once damaged, it gives the default and is left alone", async () => {
  const folder = mkdtempSync(join(tmpdir(), "readback-state-"));
  const run = async (volume) => {
    const device = await startVirtualDevice({ storage: new FileStorage(folder) });
    const atStart = [device.board.speaker.gainDb, await warningsOf(device)];
    await device.call("set_volume", { volume });
    await device.close();
    return atStart;
  };
  try {
    await run(30);
    expect(await run(40)).toEqual([-35, []]);
    writeFileSync(join(folder, "sound.readback"), "damaged");
    expect(await run(60)).toEqual([-25, [expect.stringContaining("unreadable")]]);
    expect(readFileSync(join(folder, "sound.readback"), "utf8")).toBe("damaged");
  } finally {
    rmSync(folder, { recursive: true });
  }
});
