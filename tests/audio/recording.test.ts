import { loadProfile } from "../../hosts/node/load-profile.js";
import { startVirtualDevice } from "../../hosts/node/testing.js";

/** What a board without PSRAM has: room for the ring, and none for a long recording. */
const NO_PSRAM = { spareBytes: () => 24_000 };

async function recorder(options, audio) {
  const board = structuredClone(loadProfile("virtual"));
  Object.assign(board.audio, { recording: true }, audio);
  const device = await startVirtualDevice({ board, ...options });
  const begin = (duration_ms, client = device.client) =>
    client.callTool("record_audio", { duration_ms });
  const finish = async (call) => fileIn(await device.clock.until(call));
  return Object.assign(device, { begin, finish, record: (ms) => finish(begin(ms)) });
}

function fileIn({ content, structuredContent }) {
  const audio = content.find(({ type }) => type === "audio");
  if (!audio) return structuredContent;
  const file = Buffer.from(audio.data, "base64");
  expect([audio.mimeType, file.toString("base64") === audio.data]).toEqual(["audio/wav", true]);
  const samples = new Int16Array(Uint8Array.from(file.subarray(44)).buffer);
  return { ...structuredContent, file, samples, rateHz: file.readUInt32LE(24) };
}

/** Of that one frequency. A single lost or repeated sample would lower it. */
function amplitudeOf({ samples, rateHz }, frequencyHz) {
  const sumWith = (wave) =>
    samples.reduce(
      (sum, sample, at) => sum + sample * wave((2 * Math.PI * frequencyHz * at) / rateHz),
      0,
    );
  return (2 * Math.hypot(sumWith(Math.sin), sumWith(Math.cos))) / samples.length / 32768;
}

const hum = (frequencyHz) => (atMs) => 0.25 * Math.sin((2 * Math.PI * frequencyHz * atMs) / 1000);

test("it is offered only where the profile turns it on, which needs a microphone", async () => {
  const device = await startVirtualDevice();
  const { tools } = await device.clock.until(device.client.request("tools/list"));
  expect(tools.map(({ name }) => name)).not.toContain("record_audio");
  await expect(recorder({}, { microphone: false })).rejects.toThrow("audio.recording");
});

describe.each([
  ["with memory for all of it", {}],
  ["with memory for half a second", NO_PSRAM],
])("%s", (_, options) => {
  test("ten seconds come whole, as a WAV file, and are journalled", async () => {
    const device = await recorder(options);
    device.board.microphone.ambient = hum(3000);
    const short = await device.record(100);
    const made = await device.record(10_000);
    expect(made).toMatchObject({
      status: "confirmed",
      recorded_ms: 10_000,
      gaps: 0,
      rateHz: 16_000,
    });
    expect(made.file.toString("latin1", 0, 44)).toMatch(/^RIFF.{4}WAVEfmt .{20}data.{4}$/s);
    expect([made.file.length, made.file.readUInt32LE(40)]).toEqual([320_044, 320_000]);
    expect(amplitudeOf(made, 3000) / made.peak).toBeCloseTo(1, 1);
    expect(amplitudeOf(made, 3000) / amplitudeOf(short, 3000)).toBeCloseTo(1, 2);
    const { entries } = await device.call("get_history");
    expect(entries[0]).toMatchObject({ tool: "record_audio", action_id: made.action_id });
  });

  test("a dead microphone is failed, with no audio", async () => {
    const device = await recorder(options);
    device.board.faults.start("microphone_dead");
    for (const durationMs of [5, 2000]) {
      const made = await device.record(durationMs);
      expect([made.status, made.error.code, made.file]).toEqual([
        "failed",
        "microphone_dead",
        undefined,
      ]);
    }
    device.board.faults.end("microphone_dead");
    expect(await device.record(2000)).toMatchObject({ status: "confirmed" });
  });

  test.each([
    ["microphone_dead", "failed"],
    ["codec_reset", "failed"],
    ["dma_stall", "timeout"],
  ])("%s half-way makes it %s", async (fault, status) => {
    const device = await recorder(options);
    device.clock.after(1000, () => device.board.faults.start(fault));
    const made = await device.record(2000);
    expect([made.status, made.actual]).toEqual([status, "not_recorded"]);
    expect(made.recorded_ms).toBeLessThan(1200);
  });

  test("a stop on the same connection acts at once, and ends it", async () => {
    const device = await recorder(options);
    await device.call("set_relay", { name: "lamp", on: true });
    const call = device.begin(10_000);
    await device.clock.advance(1000);
    const stop = device.send("stop_all");
    await device.clock.advance(50);
    expect(device.board.relays.lamp.closed).toBe(false);
    expect(await device.finish(call)).toMatchObject({ error: { code: "stopped" } });
    expect(await device.clock.until(stop)).toMatchObject({ status: "confirmed" });
  });

  test("a caller that goes leaves the microphone to the next", async () => {
    const device = await recorder(options);
    const other = await device.connect();
    void device.begin(10_000, other);
    await device.clock.advance(1000);
    expect(await device.record(100)).toMatchObject({ status: "rejected", error: { code: "busy" } });
    other.close();
    await device.clock.advance(3000);
    expect(await device.record(100)).toMatchObject({ status: "confirmed" });
  });

  test("it comes over HTTP", async () => {
    const device = await recorder(options);
    const socket = device.openSocket();
    const params = { name: "record_audio", arguments: { duration_ms: 1500 } };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    const head = `POST /mcp HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: ${body.length}`;
    socket.write(`${head}\r\n\r\n${body}`);
    const reply = Buffer.concat(await device.clock.until(socket.toArray())).toString();
    const made = fileIn(JSON.parse(reply.split("\r\n\r\n")[1]).result);
    expect([made.status, made.samples.length]).toEqual(["confirmed", 24_000]);
  });
});

test("it hears the device's own speaker, and the playback goes on", async () => {
  const device = await recorder();
  const tone = device.send("play_tone", { frequency_hz: 1000, duration_ms: 900 });
  const made = await device.record(500);
  expect(amplitudeOf(made, 1000) / made.peak).toBeGreaterThan(0.8);
  expect(await device.clock.until(tone)).toMatchObject({ status: "confirmed", underruns: 0 });
});

test.each([
  [48_000, 16_000],
  [44_100, 14_700],
  [32_000, 16_000],
])(
  "a bus of %i Hz gives %i Hz, into which no higher sound folds",
  async (sample_rate_hz, rateHz) => {
    const device = await recorder({}, { sample_rate_hz });
    device.board.microphone.ambient = hum(2000);
    const low = await device.record(300);
    device.board.microphone.ambient = hum(rateHz - 5000);
    const high = await device.record(300);
    expect(low.rateHz).toBe(rateHz);
    expect(amplitudeOf(high, 5000) / amplitudeOf(low, 2000)).toBeLessThan(0.005);
  },
);

test("sound that may have been missed is counted", async () => {
  const device = await recorder();
  device.clock.after(500, () => device.board.faults.start("dma_stall"));
  device.clock.after(540, () => device.board.faults.end("dma_stall"));
  const made = await device.record(1000);
  expect(made.gaps).toBeGreaterThan(0);
  expect(made.message).toContain("some sound may be missing");
});

test("answers that pile up behind a recording cut it short, and all come", async () => {
  const device = await recorder(NO_PSRAM);
  const call = device.begin(10_000);
  await device.clock.advance(500);
  const others = Array.from({ length: 20 }, () => device.send("get_device_status"));
  const made = await device.finish(call);
  expect(made).toMatchObject({ status: "cancelled", error: { code: "crowded" } });
  expect(made.samples.length).toBeLessThan(16_000);
  expect(await device.clock.until(Promise.all(others))).toHaveLength(20);
});

test.each([
  [{ duration_ms: 100, wait: false }, {}, "no_recipient"],
  [{ duration_ms: 10_001 }, {}, "bad_argument"],
  [{ duration_ms: 100 }, { spareBytes: () => 9000 }, "out_of_memory"],
])("%j is refused where it cannot be delivered", async (args, options, code) => {
  const device = await recorder(options);
  const { action_id } = await device.call("record_audio", args);
  expect((await device.call("get_action", { action_id })).error.code).toBe(code);
});
