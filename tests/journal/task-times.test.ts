import { STATELESS_META } from "../transport/wire.js";
import { useYards } from "./rig.js";

const start = useYards();
const _meta = {
  ...STATELESS_META,
  "io.modelcontextprotocol/clientCapabilities": {
    extensions: { "io.modelcontextprotocol/tasks": {} },
  },
};

test("a task keeps its createdAt when its action passes into the journal, which counts whole milliseconds", async () => {
  const { device, clock } = await start();
  await clock.advance(0.3);
  await device.powerCycle();
  const client = await device.connect();
  const ask = (method, params) => clock.until(client.request(method, { ...params, _meta }));
  for (let tenths = 0; tenths < 20; tenths++) {
    const args = { name: "pump", on: true, amount: 0.01, wait: false };
    const { taskId, createdAt } = await ask("tools/call", { name: "set_relay", arguments: args });
    await clock.advance(3 + tenths * 0.37);
    await ask("tasks/cancel", { taskId });
    await clock.advance(2000.13);
    expect(await ask("tasks/get", { taskId })).toMatchObject({ status: "cancelled", createdAt });
  }
});
