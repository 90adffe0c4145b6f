import { generateKeyPairSync } from "node:crypto";
import { jest } from "@jest/globals";
import { signImage } from "../../hosts/node/image/signature.js";
import { VirtualSlots } from "../../hosts/node/image/virtual-slots.js";
import { AT } from "../../mcp/admin/image.js";
import { TRIAL_MS } from "../../mcp/admin/trial.js";
import { PIECE_BYTES } from "../../mcp/admin/updating.js";
import { hashOf, image, NEW, OLD, RESTART_MS, shed } from "./rig.js";

const TWO = image("2.0.0");
const THREE = image("3.0.0");
const runs = async (rig) => (await rig.restarted()).image.version;
const partition = (rig, name) => rig.device.board.memories.partition(name, 0x3a0000);

async function updated(rig, bytes) {
  await rig.sendImage(bytes);
  await rig.restarted();
  expect((await rig.keep("image", hashOf(bytes))).status).toBe(200);
  return rig;
}

test("an image runs on trial, is kept by its hash, and the next goes into the other slot", async () => {
  const rig = await shed();
  await rig.sendImage(TWO);
  expect(await rig.restarted()).toMatchObject({ image: { hash: hashOf(TWO) }, on_trial: "image" });
  expect((await rig.keep("image", hashOf(THREE))).body.error).toBe("another image runs");
  await rig.keep("image", hashOf(TWO));
  await updated(rig, THREE);
  await rig.device.powerCycle();
  expect([await runs(rig), rig.moves]).toEqual(["3.0.0", []]);
  expect(Buffer.from(partition(rig, "ota_1").bytes.subarray(0, TWO.length))).toEqual(TWO);
  expect(Buffer.from(partition(rig, "ota_0").bytes.subarray(0, THREE.length))).toEqual(THREE);
});

test("the profile that came with the build is stored, so that the new image's does not rewire the board", async () => {
  const rig = await updated(await shed(), TWO);
  expect((await rig.report()).profile).not.toBe("built-in");
  expect((await rig.admin("GET /profile")).body).toMatchObject(OLD);
});

test("calls are served between pieces, and a piece that is lost or sent twice does no harm", async () => {
  const rig = await shed();
  await rig.begin(TWO);
  for (const [at, written] of [
    [0, 1],
    [0, 1],
    [2, 1],
    [1, 2],
  ]) {
    expect((await rig.piece(TWO, at * PIECE_BYTES)).body.written).toBe(written * PIECE_BYTES);
    expect((await rig.device.call("set_relay", { name: "lamp", on: false })).status).not.toBe(
      "failed",
    );
  }
  await rig.piece(TWO, 2 * PIECE_BYTES);
  expect(await runs(rig)).toBe("2.0.0");
});

const ofChip = (id) => Buffer.from(TWO).fill(id, AT.chip, AT.chip + 1);

test.each([
  ["another chip", ofChip(5), {}],
  ["another memory class", image("2", { psram: "octal" }), {}],
  ["another memory class", image("2", { flash_mb: 4, slots: 1 }), {}],
  ["another memory class", image("2", { flash_mb: 32 }), {}],
  ["a slot holds", TWO, { size: 0x3a0001 }],
  ["no ESP32 firmware image", Buffer.alloc(5000), {}],
  ["not Readback", Buffer.from(TWO).fill(0, AT.ours, AT.ours + 8), {}],
])("%s: it is refused before anything is erased (%#)", async (cause, bytes, announced) => {
  const rig = await updated(await shed(), THREE);
  const steps = () => ["ota_0", "ota_1", "otadata"].map((name) => partition(rig, name).steps);
  const before = steps();
  const { status, body } = await rig.begin(bytes, { hash: hashOf(TWO), ...announced });
  expect([status, body.error, steps()]).toEqual([400, expect.stringContaining(cause), before]);
});

test.each([0, 100, 400, PIECE_BYTES + 7, TWO.length - 33, TWO.length - 1])(
  "with byte %i corrupted on the way, the old image goes on serving",
  async (at) => {
    const rig = await shed();
    const { boot } = await rig.report();
    const damaged = Buffer.from(TWO);
    damaged[at] ^= 0x10;
    await rig.begin(TWO);
    for (let from = 0; from < TWO.length; from += PIECE_BYTES) await rig.piece(damaged, from);
    expect(await rig.restarted()).toMatchObject({ boot, update: { state: "failed" } });
    await rig.device.powerCycle();
    expect(await runs(rig)).toBe("0.1.0");
    await updated(rig, TWO);
  },
);

test("an update whose sender goes away is dropped, even when all of it has arrived", async () => {
  const rig = await shed();
  await rig.device.call("set_relay", { name: "pump", on: true, for_ms: 60_000, wait: false });
  await rig.sendImage(TWO);
  await rig.clock.advance(120_000);
  expect(await rig.report()).toMatchObject({
    image: { version: "0.1.0" },
    update: { state: "failed", why: expect.stringContaining("silent") },
  });
  expect((await rig.sendProfile(NEW)).status).toBe(200);
});

test("the restart waits until nothing moves", async () => {
  const rig = await shed();
  const { pump } = rig.device.board.relays;
  await rig.device.call("set_relay", { name: "pump", on: true, for_ms: 10_000, wait: false });
  await rig.sendImage(TWO);
  await rig.clock.advance(9000);
  expect((await rig.report()).update).toMatchObject({
    state: "waiting",
    why: expect.stringContaining("pump"),
  });
  expect(pump.energized).toBe(true);
  await rig.clock.advance(1500);
  expect(await runs(rig)).toBe("2.0.0");
});

test.each([
  ["nobody reached it", undefined, TRIAL_MS],
  ["it crashed", "trial_crash", 0],
  ["stuck", "trial_hang", 6000],
])("an image is rolled back when %s", async (why, fault, waitMs) => {
  const rig = await updated(await shed(), TWO);
  if (fault) rig.device.board.faults.start(fault);
  await rig.sendImage(THREE);
  await rig.clock.advance(RESTART_MS + waitMs);
  expect(await rig.restarted()).toMatchObject({
    image: { hash: hashOf(TWO) },
    last_change: { id: hashOf(THREE), outcome: "rolled_back", why: expect.stringContaining(why) },
  });
  expect(await rig.history()).toContainEqual(
    expect.objectContaining({ type: "image_rolled_back" }),
  );
  if (fault) rig.device.board.faults.end(fault);
  await updated(rig, THREE);
  expect(rig.moves).toEqual([]);
});

test("an image under which the hardware does not start is not kept", async () => {
  const rig = await shed({ board: "virtual" });
  const { psram } = rig.device.board.profile;
  const bytes = image("2.0.0", { psram });
  await rig.sendImage(bytes);
  while (rig.device.client.isOpen) await rig.clock.advance(10);
  rig.device.board.faults.start("i2c_nack");
  await rig.clock.advance(5 * RESTART_MS);
  await rig.keep("image", hashOf(bytes));
  await rig.clock.advance(5 * RESTART_MS);
  expect(await rig.report()).toMatchObject({
    image: { version: "0.1.0" },
    last_change: { outcome: "rolled_back" },
  });
});

test.each([
  ["rolled_back", "the lamp's pin cannot be read"],
  ["kept", "the signal is weak, at -88 dBm"],
])("an image is %s if the old one warned of the signal, and it says: %s", async (outcome, next) => {
  let warning = "the signal is weak, at -85 dBm";
  const rig = await shed({ extensions: [({ status }) => void status.warn(() => warning)] });
  await rig.sendImage(TWO);
  await rig.restarted();
  warning = next;
  await rig.keep("image", hashOf(TWO));
  expect((await rig.restarted()).last_change).toMatchObject({ outcome });
});

test("an image that could not be activated is not said to have met a power cut", async () => {
  const rig = await shed();
  const activate = jest.spyOn(VirtualSlots.prototype, "activate").mockImplementation(() => {
    throw new Error("ESP_FAIL");
  });
  await rig.sendImage(TWO);
  await rig.clock.advance(RESTART_MS);
  activate.mockRestore();
  await rig.device.powerCycle();
  expect((await rig.report()).last_change.why).toBe("it could not be stored: ESP_FAIL");
});

test("a device that runs a signed image takes only its owner's", async () => {
  const [owner, other] = [0, 1].map(
    () => generateKeyPairSync("rsa", { modulusLength: 3072 }).privateKey,
  );
  const checking = (version) => image(version, { checks_signatures: true });
  const rig = await updated(await shed(), signImage(checking("2.0.0"), owner));
  const stolen = signImage(checking("3.0.0"), other);
  signImage(checking("2.0.0"), owner).copy(stolen, stolen.length - 4096, stolen.length - 4096);
  expect((await rig.begin(THREE)).body.error).toContain("not signed");
  for (const bytes of [checking("3.0.0"), signImage(checking("3.0.0"), other), stolen]) {
    await rig.sendImage(bytes);
    expect(await rig.restarted()).toMatchObject({
      image: { version: "2.0.0" },
      update: { state: "failed", why: expect.stringContaining("sign") },
    });
  }
  await updated(rig, signImage(checking("3.0.0"), owner));
});

test("after a power cut at any step the board runs the old image or the new, and nothing moved", async () => {
  const rig = await updated(await shed(), TWO);
  const outcomes = new Set();
  // Within a slot's data every byte is like the one before, so those steps are sampled.
  for (const [names, stride] of [
    [["otadata"], 1],
    [["ota_0", "ota_1"], 257],
    [["settings"], 1],
  ])
    for (let step = 0, wasCut = true; wasCut; step += stride) {
      const old = (await rig.report()).image.hash;
      const next = image(`${names[0]} ${step}`, {}, 4200);
      const flashes = names.map((name) =>
        name === "settings" ? rig.device.board.flash : partition(rig, name),
      );
      for (const flash of flashes) {
        flash.cutPower(names[0] === "settings" ? { afterWrites: step } : step);
        // The plan must outlast the restart, and the cut must last until the power is back.
        flash.restorePower = () => {};
      }
      const wasKept = await updated(rig, next).then(Boolean, () => false);
      wasCut = flashes.some((flash) => flash.wasCut);
      for (const flash of flashes) delete flash.restorePower;
      await rig.device.powerCycle();
      await rig.clock.advance(TRIAL_MS);
      const { hash } = (await rig.restarted()).image;
      outcomes.add(hash === old);
      expect(wasKept ? [hashOf(next)] : [old, hashOf(next)]).toContain(hash);
      expect([await rig.relayNames(), rig.moves]).toEqual([["pump", "lamp"], []]);
    }
  expect(outcomes.size).toBe(2);
});
