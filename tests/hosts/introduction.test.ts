/** What the model is told before it calls anything: the instructions and the list of tools. */
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { dials } from "../core/maker.js";
import { TONE } from "../audio/rig.js";

const GARAGE = {
  name: "garage",
  description: "The door and the light",
  relays: { door: { pin: 38 }, light: { pin: 39 } },
};

async function meet(options) {
  const device = await startVirtualDevice(options);
  const ask = (method, params) => device.clock.until(device.client.request(method, params));
  const { instructions, serverInfo } = await ask("initialize", { protocolVersion: "2025-11-25" });
  const { tools } = await ask("tools/list");
  const { resources } = await ask("resources/list");
  const tool = (wanted) => tools.find(({ name }) => name === wanted);
  return { device, instructions, serverInfo, tools, resources, tool };
}

test.each([
  [
    "virtual",
    ['"virtual"', "An ES8388 with", "a speaker", "motor_up, motor_down, lamp", "arm, flag"],
  ],
  [GARAGE, ['"garage"', "The door and the light", "relays door, light"]],
  [{ ...GARAGE, description: "Long. ".repeat(33) }, ['"garage"', "relays door, light", "Long."]],
])(
  "board %# gives its name, description and hardware in the first 250 characters",
  async (board, facts) => {
    const { instructions, serverInfo } = await meet({ board });
    for (const fact of facts) expect(instructions.slice(0, 250)).toContain(fact);
    expect(serverInfo.name).toBe(board.name ?? board);
  },
);

test("a relay board says nothing of sound", async () => {
  const { instructions, tools, resources } = await meet({ board: GARAGE });
  expect(JSON.stringify([instructions, tools, resources])).not.toMatch(
    /sound|play|audio|speaker|volume|stream|mute|tone/i,
  );
});

test("a repeat is called safe only where it is", async () => {
  const { instructions, tools, tool } = await meet({ extensions: [dials().extension] });
  const repeatable = tools
    .filter(({ annotations }) => annotations.idempotentHint)
    .map(({ name }) => name);
  expect(repeatable).toEqual([
    "set_volume",
    "set_mute",
    "stop_audio",
    "set_servo",
    "stop_all",
    "cancel_action",
  ]);
  expect(tool("turn").annotations).toMatchObject({ idempotentHint: false, destructiveHint: true });
  expect(tool("turn").description).not.toMatch(/safe/);
  expect(tool("set_relay").description).toContain(
    "Repeating a call with for_ms switches it on again",
  );
  expect(instructions).toContain("A call without it, or with a new one, acts again");
  expect(instructions.match(/[^.]*safe[^.]*/g)).toEqual([
    expect.stringContaining("only stops something"),
  ]);
});

test("every range and default is in its argument's description too", async () => {
  const { tools } = await meet();
  const parameters = tools.flatMap(({ inputSchema }) => Object.values(inputSchema.properties));
  const facts = parameters.flatMap(
    ({ description, minimum, maximum, maxLength, default: fallback }) =>
      [minimum, maximum, maxLength, fallback]
        .filter((fact) => fact !== undefined)
        .map((fact) => [description, fact]),
  );
  expect(facts.length).toBeGreaterThan(20);
  for (const [description, fact] of facts) expect(description).toContain(String(fact));
});

test("the tools that can outlast a host's patience point to wait: false", async () => {
  const pointing = ({ tools }) =>
    tools.filter((tool) => tool.description.includes("wait: false")).map(({ name }) => name);
  expect(pointing(await meet())).toEqual(["play_tone", "play_audio"]);
  expect(
    pointing(
      await meet({ board: { name: "slow", servos: { vent: { pin: 15, speed_deg_per_s: 2 } } } }),
    ),
  ).toEqual(["set_servo"]);
});

test.each([null, "", "null"])("%j for an optional argument means absent", async (absent) => {
  const { call } = await startVirtualDevice();
  expect(await call("play_tone", { ...TONE, until: absent, wait: absent })).toMatchObject({
    actual: "finished",
  });
  const switched = await call("set_relay", { name: "motor_up", on: true, for_ms: absent });
  expect([switched.status, switched.off_in_ms]).toEqual(["confirmed", undefined]);
  expect(await call("set_volume", { volume: absent })).toMatchObject({ status: "rejected" });
});
