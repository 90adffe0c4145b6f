/** The soak's clients beyond a broker: a hub each, and Home Assistant. The line is cut now and then. */
import { setTimeout as sleep } from "node:timers/promises";
import { keeper, setBroker, startBroker, startHub, startLine, watch } from "../fleet/rig.js";
import { link } from "./link.js";

const DEVICE = "soak";
const CUT_EVERY_MS = 20_000;
const BACK_WITHIN_MS = 20_000;

/** They take the place of as many direct clients, whose connections the link may have taken. */
export const BROKER_CLIENTS = 3;

export async function joinBroker(scene) {
  const keep = keeper();
  try {
    const broker = await keep(startBroker());
    const line = await keep(startLine(broker));
    const homeAssistant = await keep(watch(broker));
    const state = await setBroker(scene.target, { url: line.url, name: DEVICE });
    if (!state.connected) throw new Error(`the board is not on the broker: ${state.problem}`);
    const hubs = await Promise.all(
      Array.from({ length: BROKER_CLIENTS }, () => keep(startHub(["--mqtt", broker.url]))),
    );
    const clients = hubs.map((hub) => throughHub(scene, hub));
    await keep({ stop: () => clients.forEach((client) => client.drop()) });
    let cutAtMs = performance.now();
    const cutIfDue = () => {
      if (performance.now() - cutAtMs < CUT_EVERY_MS) return;
      cutAtMs = performance.now();
      line.cut();
    };
    return {
      keepBusy: (dice) =>
        Promise.all(
          clients.map(async (client) => {
            while (scene.isBusy()) {
              await LOADS[dice.weighted(WEIGHTS)]({ scene, client, dice, homeAssistant });
              homeAssistant.messages.length = 0;
              cutIfDue();
            }
          }),
        ),
      /** So that each reading of the heap has the link and all its clients in it. */
      async rest() {
        for (const client of clients) await client.call("get_device_status");
      },
      stop: keep.stopAll,
    };
  } catch (thrown) {
    await keep.stopAll();
    throw thrown;
  }
}

/** A call that is refused while the line is cut is made again, as a user would. */
function throughHub(scene, hub) {
  const client = link(hub, { over: "http" });
  return {
    drop: () => client.drop(),
    async call(name, args = {}) {
      const untilMs = performance.now() + BACK_WITHIN_MS;
      for (; ; await sleep(100)) {
        const answer = await client.call(name, { ...args, device: DEVICE });
        const mayRetry = performance.now() < untilMs && !scene.hasDied;
        if (answer.outcome === "rejected, offline" && mayRetry) continue;
        scene.onAnswer({ params: { name, arguments: args } }, answer, client);
        if (/offline|answer_lost/.test(answer.outcome))
          scene.fail(`a call through the broker got: ${answer.outcome}`, answer.content?.message);
        return answer;
      }
    },
  };
}

const WEIGHTS = { status: 4, history: 2, volume: 4, relay: 4, homeAssistant: 2, junk: 1 };

const LOADS = {
  status: ({ client }) => client.call("get_device_status"),
  history: ({ client, dice }) => client.call("get_history", { limit: dice.pick(5, 60) }),
  volume: ({ client, dice }) => client.call("set_volume", { volume: dice.below(101) }),
  async relay({ scene, client }) {
    const [name] = scene.borrowRelays(1);
    if (!name) return client.call("get_device_status");
    await client.call("set_relay", { name, on: true });
    await scene.stopRelay(client, name);
    scene.giveBack(name);
  },
  homeAssistant: ({ homeAssistant, dice }) =>
    homeAssistant.publish(`readback/${DEVICE}/set/audio/volume`, String(dice.below(120))),
  junk: ({ scene, homeAssistant, dice }) =>
    homeAssistant.publish(
      `readback/${DEVICE}/request/c${scene.unique()}/${"x".repeat(dice.pick(8, 9000))}/old/1`,
      "[".repeat(dice.pick(0, 900, 16_000, 70_000)),
    ),
};
