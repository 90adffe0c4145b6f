/** Many virtual boards in one process, each with a port and a connection to the broker. */
import { createClock } from "../../../hosts/node/clock.js";
import { listen } from "../../../hosts/node/listen.js";
import { loadProfile } from "../../../hosts/node/load-profile.js";
import { nodeMqtt } from "../../../hosts/node/mqtt.js";
import { nodePlatform } from "../../../hosts/node/platform.js";
import { VirtualDevice } from "../../../hosts/shared/virtual-device.js";
import { until } from "../../cli/command.js";

const clock = createClock(console.error);

/** No audio, whose interrupts would take the machine's time. No two list the same `set_relay`. */
async function startBoard(index, url) {
  const lamp = { pin: 4, description: `The lamp of room ${index}` };
  const device = new VirtualDevice({
    ...nodePlatform(),
    profile: loadProfile({
      name: `board-${index}`,
      relays: { lamp },
      lights: { desk: { pin: 5 } },
    }),
    clock,
    mqtt: { ...nodeMqtt, preset: { url } },
    access: { token: () => undefined, hostNames: [], origins: [] },
    extensions: [],
    log() {},
  });
  await device.start();
  const { port } = await listen("127.0.0.1", 0, (socket) => device.accept(socket));
  await until(() => device.firmware.fleet.state.connected);
  return `http://127.0.0.1:${port}/mcp`;
}

process.on("disconnect", () => process.exit());
process.on("message", ({ from, count, url }) => {
  const boards = Array.from({ length: count }, (_, index) => startBoard(from + index, url));
  void Promise.all(boards).then((urls) => process.send(urls));
});
