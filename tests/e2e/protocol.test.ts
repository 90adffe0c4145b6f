import { connectClient, WAYS } from "../support/clients.js";
import { startTarget } from "../support/target.js";

const STATUS = "readback://status";
const UPDATED = "notifications/resources/updated";

let target;
beforeAll(async () => (target = await startTarget()));
afterAll(() => target.stop());

describe.each(WAYS.filter(({ over }) => over !== "bridge"))("the $sdk client over $over", (way) => {
  let device;
  beforeEach(async () => (device = await connectClient(target, way)));
  afterEach(() => device.close());

  test("gets instructions, and every tool with a title, hints and both schemas on one page", async () => {
    const { tools, nextCursor } = await device.client.listTools();
    expect(device.client.getInstructions()).toContain("confirmed");
    expect([tools.length, nextCursor]).toEqual([13, undefined]);
    const object = { type: "object" };
    for (const tool of tools) {
      expect(tool).toMatchObject({
        title: expect.any(String),
        annotations: {},
        inputSchema: object,
        outputSchema: object,
      });
    }
  });

  test("is told the name of an argument that no tool has", async () => {
    const result = await device.call("set_volume", { volume: 20, loudnes: 3 });
    expect(result).toMatchObject({
      status: "rejected",
      error: { message: expect.stringContaining('"loudnes"') },
    });
  });

  test("hears that the status has changed, and reads it", async () => {
    const { client } = device;
    expect((await client.listResources()).resources).toMatchObject([
      { uri: STATUS },
      { uri: "readback://actions" },
    ]);
    const heard = new Promise((resolve) => {
      client.fallbackNotificationHandler = async (each) =>
        each.method === UPDATED && resolve(each.params.uri);
    });
    await (way.sdk === "2.x"
      ? client.listen({ resourceSubscriptions: [STATUS] })
      : client.subscribeResource({ uri: STATUS }));
    const volume = (await device.call("get_device_status")).volume.actual === 31 ? 32 : 31;
    await device.call("set_volume", { volume });
    expect(await heard).toBe(STATUS);
    const { contents } = await client.readResource({ uri: STATUS });
    expect(JSON.parse(contents[0].text).volume.actual).toBe(volume);
  });

  test("gets progress on a long tone, and cancelling it ends the sound", async () => {
    const abort = new AbortController();
    const options = { signal: abort.signal, onprogress: () => abort.abort(new Error("enough")) };
    await expect(
      device.call("play_tone", { frequency_hz: 440, duration_ms: 30_000 }, options),
    ).rejects.toThrow("enough");
    let playback;
    for (const endMs = Date.now() + 15_000; playback?.state !== "idle" && Date.now() < endMs;) {
      ({ playback } = await device.call("get_device_status"));
    }
    expect(playback.state).toBe("idle");
  });
});
