/** The ES7210 and the AXP2101. */
import { loadProfile } from "../../hosts/node/load-profile.js";
import { peak, recorded, startVirtualDevice, TONE, tonePeakAt } from "./rig.js";

describe.each(["esp32-s3-box", "esp32-s3-box-3"])("the ES7210 of the %s", (board) => {
  test("is off until the self test, which it hears, and again after a brown-out", async () => {
    const { call, board: hardware } = await startVirtualDevice({ board });
    expect(hardware.adc.microphoneGain).toBe(0);
    expect(await call("self_test")).toMatchObject({
      status: "confirmed",
      evidence: expect.arrayContaining([expect.objectContaining({ kind: "microphone" })]),
    });
    hardware.adc.reset();
    expect(await call("self_test")).toMatchObject({ status: "confirmed" });
    expect(hardware.codec.path.microphoneGain).toBe(0);
  });

  test.each(["speaker_open", "microphone_dead"])("does not hear it under %s", async (fault) => {
    const { call, board: hardware } = await startVirtualDevice({ board });
    hardware.faults.start(fault);
    expect((await call("self_test")).error.code).toBe("microphone_check_failed");
  });
});

test("a board whose ES7210 does not answer still plays, and its self test names the chip", async () => {
  const { call, board } = await startVirtualDevice({
    board: "esp32-s3-box",
    wire: ({ adc }) => (adc.isAnswering = false),
  });
  expect(await call("play_tone", TONE)).toMatchObject({ status: "confirmed" });
  expect(peak(recorded(board))).toBeGreaterThan(0);
  expect((await call("self_test")).error).toEqual({
    code: "microphone_check_failed",
    message: expect.stringContaining("ES7210"),
  });
});

describe("the AXP2101", () => {
  const board = "waveshare-amoled-1-8";

  test("switches on the profile's rails at their voltage, and leaves all else as it was", async () => {
    const wire = ({ powerChip }) => powerChip.write(0x90, 0x20);
    const { call, board: hardware } = await startVirtualDevice({ board, wire });
    expect(hardware.powerChip.railsMv).toMatchObject({ aldo1: 3300, aldo2: 0, bldo2: 500 });
    expect([hardware.powerChip.registers[0x80], hardware.powerChip.registers[0x82]]).toEqual([
      0x01, 0x12,
    ]);
    expect(await call("self_test")).toMatchObject({ status: "confirmed" });
  });

  test("each of its rails can be set", async () => {
    const rails_mv = {
      aldo1: 500,
      aldo2: 1800,
      aldo3: 2800,
      aldo4: 3500,
      bldo1: 1500,
      bldo2: 900,
      dldo1: 3400,
      dldo2: 1200,
    };
    const profile = {
      name: "rails",
      i2c: { sda: 1, scl: 2 },
      power_chip: { chip: "axp2101", rails_mv },
    };
    expect((await startVirtualDevice({ board: profile })).board.powerChip.railsMv).toEqual(
      rails_mv,
    );
    rails_mv.aldo1 = 3333;
    expect(() => loadProfile(profile)).toThrow(
      "power_chip.rails_mv.aldo1: must be a multiple of 100",
    );
  });

  test("rails that drop fail the playback, show in the status, and are restored by the next call", async () => {
    const { call, send, clock, board: hardware } = await startVirtualDevice({ board });
    const playing = send("play_tone", { ...TONE, duration_ms: 2000 });
    await clock.advance(100);
    hardware.faults.start("rails_off");
    expect(await clock.until(playing)).toMatchObject({ status: "failed" });
    expect((await call("get_device_status")).warnings.join()).toContain("rail aldo1");
    hardware.speaker.clear();
    expect(await call("play_tone", TONE)).toMatchObject({ status: "confirmed" });
    expect(peak(recorded(hardware))).toBeCloseTo(tonePeakAt(50), -1);
  });

  test("if it missed its writes at start-up, no sound is claimed until it takes them", async () => {
    const wire = ({ faults }) => faults.start("i2c_lost_write");
    const { call, board: hardware } = await startVirtualDevice({ board, wire });
    expect((await call("play_tone", TONE)).error.message).toContain("AXP2101");
    hardware.faults.end("i2c_lost_write");
    expect(await call("self_test")).toMatchObject({ status: "failed" });
    expect(await call("self_test")).toMatchObject({ status: "confirmed" });
  });
});
