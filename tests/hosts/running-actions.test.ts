import { startVirtualDevice } from "../../hosts/node/testing.js";
import { ask } from "../rights/rig.js";

const ACTIONS = { uri: "readback://actions" };

async function house() {
  const device = await startVirtualDevice({ board: "virtual-house" });
  const read = async (client = device.client) =>
    JSON.parse(
      (await device.clock.until(client.request("resources/read", ACTIONS))).contents[0].text,
    );
  return { device, read };
}

test("an action is listed from its call until the hardware is there, and then the journal moves", async () => {
  const { device, read } = await house();
  const open = await device.call("set_cover", { name: "garage", to: "open", wait: false });
  await device.call("set_cover", { name: "garage", to: "open", wait: false });
  await device.clock.advance(1000);
  const during = await read();
  expect(device.board.covers.garage.isMoving).toBe(true);
  expect(during.actions).toMatchObject([
    {
      action_id: open.action_id,
      tool: "set_cover",
      name: "garage",
      stage: "running",
      actual: null,
    },
    { stage: "waiting", status: "accepted", caller: "local", evidence: [] },
  ]);
  expect(open.action_id.startsWith(during.boot)).toBe(true);

  await device.clock.advance(5000);
  const after = await read();
  expect([device.board.covers.garage.percentOpen, after.actions]).toEqual([100, []]);
  expect(after.journal_serial).toBeGreaterThan(during.journal_serial);
});

test("a token is shown only the actions of its own parts", async () => {
  const { device, read } = await house();
  const { body } = await ask(device, "PUT /admin/tokens/porter?role=read&only=porch");
  await device.call("set_cover", { name: "garage", to: "open", wait: false });
  await device.call("set_light", { name: "porch", brightness: 50, fade_ms: 5000, wait: false });
  expect(await read(await device.connect(body.token))).toMatchObject({
    actions: [{ name: "porch" }],
    omitted: 0,
  });
});

test("a long list is cut, and says by how many", async () => {
  const { device, read } = await house();
  for (const name of ["porch", "grow"])
    for (let count = 0; count < 15; count++)
      await device.call("set_light", { name, brightness: 50, fade_ms: 60_000, wait: false });
  const { actions, omitted } = await read();
  expect(JSON.stringify(actions).length).toBeLessThan(3100);
  expect(actions.length + omitted).toBe(30);
});

test("a subscription, which would never be told anything, is refused", async () => {
  const { device } = await house();
  await expect(
    device.clock.until(device.client.request("resources/subscribe", ACTIONS)),
  ).rejects.toThrow("no subscription");
});
