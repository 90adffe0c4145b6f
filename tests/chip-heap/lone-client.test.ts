/** The fullest shipped board has little heap to share, and must still do all that it offers. */
import { profileOf } from "../soak/boards.js";
import { describeOnChipHeap, withDevice } from "./rig.js";

const board = profileOf("virtual-house");
const SESSIONS = 16;

async function expectEverythingWorks({ connect, serveAudio }) {
  const client = connect();
  const [base] = (await serveAudio()).bases;
  for (const [name, args] of [
    ["set_volume", { volume: 40 }],
    ["wait_for", { reading: "air.temperature", above: -20, timeout_ms: 5000 }],
    ["set_relay", { name: "pump", on: true, amount: 0.02 }],
    ["set_light", { name: "grow", brightness: 100 }],
    ["play_audio", { url: `${base}/radio` }],
    ["play_audio", { url: `${base}/flac`, mode: "announce" }],
    ["play_tone", { frequency_hz: 440, duration_ms: 300, until: "started" }],
    ["play_audio", { url: `${base}/l16`, mode: "queue" }],
  ]) {
    const { outcome } = await client.call(name, {
      ...args,
      request_id: JSON.stringify(args).slice(-60),
    });
    expect([name, args, outcome]).toEqual([name, args, "confirmed"]);
  }
}

describeOnChipHeap("a lone client of virtual-house is refused nothing", () => {
  test("on a board that has just started", () => withDevice({ board }, expectEverythingWorks));

  test("after sixteen subscribers have gone without a word", () =>
    withDevice({ board }, async (device) => {
      for (let count = 0; count < SESSIONS; count++) {
        const session = device.connect({ over: "http", revision: "2025-11-25" });
        expect((await session.subscribe()).outcome).toBe("answered");
        session.drop();
      }
      await expectEverythingWorks(device);
    }));
});
