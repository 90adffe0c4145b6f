import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadProfile } from "../../hosts/node/load-profile.js";
import { connectClient, WAYS } from "../support/clients.js";
import { startTarget } from "../support/target.js";

let folder, target;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "readback-recording-"));
  const { name, i2c, audio } = loadProfile("virtual");
  const board = join(folder, "board.json");
  writeFileSync(board, JSON.stringify({ name, i2c, audio: { ...audio, recording: true } }));
  target = await startTarget({ board });
});

afterAll(async () => {
  await target.stop();
  rmSync(folder, { recursive: true });
});

test.each([WAYS[0], WAYS[4], WAYS[2]])("$sdk gets a recording over $over", async (way) => {
  const host = await connectClient(target, way);
  const { content, structuredContent } = await host.callTool("record_audio", { duration_ms: 600 });
  await host.close();
  expect(structuredContent).toMatchObject({ status: "confirmed", recorded_ms: 600 });
  const file = Buffer.from(content.find(({ type }) => type === "audio").data, "base64");
  expect([file.toString("latin1", 8, 12), file.length]).toEqual(["WAVE", 44 + 600 * 32]);
  expect(file.subarray(44).some(Boolean)).toBe(true);
});
