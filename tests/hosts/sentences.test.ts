/** What the model is told about an action: true, and fit to be read out. */
import Ajv from "ajv/dist/2020.js";
import { STATUSES } from "../../drivers/core/outcome.js";
import { HISTORY_ENTRIES, MAX_FOLLOWERS } from "../../drivers/core/limits.js";
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { VirtualClock } from "../../hosts/node/virtual-clock.js";
import { allFaults } from "../../hosts/virtual-board/models.js";
import { LONG_TONE, TONE } from "../audio/rig.js";
import { chunk, formatChunk, riff, tone, wav } from "../stream/files.js";
import { memoryHttp } from "../stream/memory-http.js";

const HEADER_BYTES = 44;
const BYTES_A_MS = 192;
const OPEN_ENDED = riff(formatChunk(), chunk("data", Buffer.alloc(0), 0xffffffff));
const REPLIES = {
  "/clip": () => ({ body: wav(tone(1000, 48000, 2400)) }),
  "/missing": () => ({ status: 404 }),
  "/text": () => ({ body: Buffer.from("<html>".repeat(100)) }),
  "/empty": () => ({ body: wav(tone(1000, 48000, 0)) }),
  // Never silent for long enough to stall, and never enough to play.
  "/drip": () => ({
    body: wav(tone(1000, 48000, 2400)),
    arrived: (ms) => Math.min(HEADER_BYTES, Math.floor(ms / 1000)),
  }),
  "/radio": () => ({ body: Buffer.concat([OPEN_ENDED, Buffer.alloc(30_000 * BYTES_A_MS, 1)]) }),
};
const media = (path) => ({ url: `http://media.test${path}` });

function start(options) {
  const clock = new VirtualClock();
  return startVirtualDevice({
    clock,
    http: memoryHttp(clock, (url) => REPLIES[url.pathname]()),
    ...options,
  });
}

describe("get_action", () => {
  const expectForgotten = ({ message }) => {
    expect(message).toMatch(/no longer known.*may have run.*get_device_status/);
    expect(message).not.toMatch(/nothing was touched/);
  };

  test("on an expired id says that the outcome is no longer known, and where to look", async () => {
    const { call } = await start();
    // A refusal is the soonest to go: a flood of them is not stored.
    for (let count = 0; count < 60; count++) await call("set_volume", { volume: -1 });
    const { action_id } = await call("set_volume", { volume: -1 });
    for (let count = 0; count <= HISTORY_ENTRIES; count++) await call("set_volume", { volume: -1 });
    const answer = await call("get_action", { action_id });
    expect(answer.error.code).toBe("expired");
    expectForgotten(answer);
  });

  test("and so does an id that a restart has cost, also in cancel_action", async () => {
    const device = await start();
    device.board.faults.start("storage_fail");
    const { action_id } = await device.call("set_relay", { name: "lamp", on: true });
    await device.powerCycle();
    for (const tool of ["get_action", "cancel_action"])
      expectForgotten(await device.call(tool, { action_id }));
  });

  test("with too many waiting does not deny that the action runs", async () => {
    const { call, connect, clock } = await start();
    const { action_id } = await call("play_tone", LONG_TONE);
    const other = await connect();
    const answers = Array.from({ length: MAX_FOLLOWERS + 1 }, () =>
      other.send("get_action", { action_id }),
    );
    expect((await clock.until(Promise.race(answers))).message).toMatch(
      /^The action has not ended yet/,
    );
  });

  test("on an endless stream answers within 21 s that it is still playing, and it plays on", async () => {
    const { call, clock } = await start({ dma: "1000x8" });
    const { action_id } = await call("play_audio", media("/radio"));
    const askedAtMs = clock.nowMs();
    const answer = await call("get_action", { action_id });
    expect(answer).toMatchObject({
      status: "accepted",
      message: expect.stringContaining("still playing"),
    });
    expect(clock.nowMs() - askedAtMs).toBeLessThan(21_000);
    expect(await call("get_action", { action_id, wait: false })).toMatchObject({
      status: "accepted",
    });
  });
});

describe("a play_audio that fails", () => {
  const STOPPED = /what was playing before has been stopped/g;

  test.each(["/missing", "/text", "/empty", "/drip"])(
    "on %s says once that it stopped what was playing",
    async (path) => {
      const { call } = await start({ dma: "1000x8" });
      const { action_id } = await call("play_tone", LONG_TONE);
      const { message, error } = await call("play_audio", media(path));
      expect(error).toBeDefined();
      expect(message.match(STOPPED)).toHaveLength(1);
      expect(await call("get_action", { action_id })).toMatchObject({ status: "cancelled" });
    },
  );

  test("does not say so if nothing was playing", async () => {
    const { call } = await start();
    const { message } = await call("play_audio", media("/missing"));
    expect(message).toContain("nothing was played");
    expect(message).not.toMatch(STOPPED);
  });

  test("on a drip-fed download says how long it really waited", async () => {
    const { call, clock } = await start({ dma: "1000x8" });
    const calledAtMs = clock.nowMs();
    const { status, message } = await call("play_audio", media("/drip"));
    const tookMs = clock.nowMs() - calledAtMs;
    expect([status, tookMs > 10_000]).toEqual(["timeout", true]);
    expect(Math.abs(/waited (\d+) ms/.exec(message)[1] - tookMs)).toBeLessThan(2);
  });
});

test("unverified leaves something true to say, and a pending switch-off is mentioned", async () => {
  const { call } = await start();
  const said = async (tool, args) => (await call(tool, args)).message;
  expect(await said("set_relay", { name: "lamp", on: true })).toMatch(
    /lamp was switched on; no sensor checks it/,
  );
  expect(await said("set_relay", { name: "lamp", on: true, for_ms: 5000 })).toMatch(
    /^Unverified: .*switched on, and the device will switch it off in \d{4} ms; no sensor checks it/,
  );
  expect(await said("set_relay", { name: "motor_up", on: true, for_ms: 5000 })).toMatch(
    /^Confirmed.*switch it off in/,
  );
  expect(await said("set_servo", { name: "flag", angle: 30 })).toMatch(
    /sent to 30 degrees.*no sensor checks it/,
  );
});

test("register values stay in the evidence and in the error", async () => {
  const { call, board } = await start();
  expect((await call("set_volume", { volume: 60 })).evidence[0].detail).toContain(
    "0x1A reads 0x28",
  );
  board.faults.start("i2c_lost_write");
  expect(await call("set_volume", { volume: 20 })).toMatchObject({
    message: expect.stringMatching(
      /did not store it: a register reads back wrong; .*the volume is 60/,
    ),
    error: { message: expect.stringContaining("0x1A reads 0x28") },
  });
});

describe.each(["virtual", "virtual-es8311", "virtual-amp"])("on %s, under each fault", (board) => {
  const CALLS = [
    ["set_volume", { volume: 70 }],
    ["set_mute", { muted: false }],
    ["play_tone", { ...TONE, duration_ms: 20 }],
    ["play_audio", media("/clip")],
    ["stop_audio", {}],
    ["self_test", {}],
    ["set_relay", { name: "motor_up", on: true, for_ms: 1000 }],
    ["set_relay", { name: "lamp", on: true }],
    ["set_servo", { name: "arm", angle: 100 }],
    ["set_servo", { name: "flag", angle: 100 }],
    ["stop_all", {}],
  ];

  test("every result fits its tool's schema, and its sentence has no hex and no frame count", async () => {
    const ajv = new Ajv();
    const seen = new Set();
    for (const fault of [undefined, ...Object.keys(allFaults())]) {
      const device = await start({ board });
      const { client, clock } = device;
      const { tools } = await clock.until(client.request("tools/list"));
      const schemaOf = (tool) => tools.find(({ name }) => name === tool)?.outputSchema;
      const check = async (tool, args) => {
        const { content, structuredContent: envelope } = await clock.until(
          client.callTool(tool, args),
        );
        // Compiled schemas are cached by the object, so the text is the key.
        const key = JSON.stringify(schemaOf(tool)).replaceAll(/\W/g, "");
        if (!ajv.getSchema(key)) ajv.addSchema(schemaOf(tool), key);
        expect(ajv.validate(key, envelope) || ajv.errorsText()).toBe(true);
        if (tool === "get_device_status" && !envelope.status) return envelope;
        expect(content).toEqual([{ type: "text", text: envelope.message }]);
        expect(envelope.message).not.toMatch(/0x[\da-f]|\d (frames?|buffers?)\b|undefined|NaN/i);
        seen.add(envelope.status);
        return envelope;
      };
      if (fault) device.board.faults.start(fault);
      for (const [tool, args] of CALLS.filter(([name]) => schemaOf(name))) {
        if (fault === "codec_reset") device.board.faults.start(fault);
        await check("get_action", { action_id: (await check(tool, args)).action_id });
        if (fault) continue;
        const { action_id } = await check(tool, { ...args, wait: false });
        await check("cancel_action", { action_id });
      }
      await check("get_device_status", {});
      if (!fault) for (const { name } of tools) await check(name, { nonsense: 1 });
      await device.close();
    }
    const possible = STATUSES.filter((status) => board === "virtual" || status !== "unverified");
    expect(seen).toEqual(new Set(possible));
  }, 120_000);
});
