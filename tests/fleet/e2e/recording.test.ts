import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadProfile } from "../../../hosts/node/load-profile.js";
import { until } from "../../cli/command.js";
import { connectClient } from "../../support/clients.js";
import { describeWith } from "../../support/needs.js";
import { startTarget } from "../../support/target.js";
import { keeper, setBroker, startBroker, startHub, untilOnline, watch } from "../rig.js";

describeWith("mosquitto")("a recording through the hub", () => {
  const keep = keeper();
  afterAll(keep.stopAll);

  test("comes whole, and holds up no stop", async () => {
    const folder = mkdtempSync(join(tmpdir(), "readback-recording-"));
    await keep({ stop: () => rmSync(folder, { recursive: true }) });
    const { name, i2c, audio } = loadProfile("virtual");
    const board = join(folder, "board.json");
    writeFileSync(board, JSON.stringify({ name, i2c, audio: { ...audio, recording: true } }));
    const broker = await keep(startBroker());
    const seen = await keep(watch(broker));
    await setBroker(await keep(startTarget({ board })), { url: broker.url });
    const hub = await keep(startHub(["--mqtt", broker.url]));
    const host = await keep(connectClient(hub, { sdk: "2.x", over: "http" }));
    await untilOnline(host, name);
    const record = (duration_ms) => host.callTool("record_audio", { device: name, duration_ms });

    const { content, structuredContent } = await record(1500);
    expect(structuredContent).toMatchObject({ status: "confirmed", recorded_ms: 1500 });
    const file = Buffer.from(content.find(({ type }) => type === "audio").data, "base64");
    expect([file.toString("latin1", 8, 12), file.length]).toEqual(["WAVE", 44 + 1500 * 32]);

    const long = record(9000);
    await until(() => seen.messages.some(({ text }) => text.includes('"duration_ms":9000')));
    await host.call("stop_all", { device: name });
    expect((await long).structuredContent.status).toBe("cancelled");
  });
});
