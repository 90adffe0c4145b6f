import assert from "node:assert/strict";
import { test } from "node:test";
import { startVirtualDevice } from "readback-mcp/testing";
import { wire } from "./dist/valve-twin.js";
import valve from "./dist/valve.js";

await test("the valve is confirmed open once it presses its limit switch", async (t) => {
  const device = await startVirtualDevice({ extensions: [valve], wire });
  t.after(() => device.close());
  const result = await device.call("set_valve", { open: true });
  assert.equal(result.status, "confirmed");
  assert.equal(device.board.pins.level(6), 0);
});

await test("a valve that never arrives is not confirmed", async (t) => {
  const device = await startVirtualDevice({ extensions: [valve] });
  t.after(() => device.close());
  const result = await device.call("set_valve", { open: true });
  assert.equal(result.status, "timeout");
  assert.equal(result.actual, false);
});
