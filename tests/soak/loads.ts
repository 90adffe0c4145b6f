/**
 * What one client does for a while. Each load gets the soak's `scene`, its `client` and its `dice`.
 * Only a load that has borrowed a relay or the speaker switches it on, so after that load's stop
 * the bench must show it off.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { freeRelays, times } from "./boards.js";
import { LARGEST, longId } from "./largest.js";
import { STATELESS, STATUS } from "./link.js";

const all = (count, make) => Promise.all(times(count, make));
const isWebSocket = (client) => client.over === "ws";

/**
 * One request that is soon answered. The status is the dearest, because it reads all the hardware.
 */
export function smallTalk({ client, dice }) {
  const kind = dice.weighted({
    status: 0.6,
    volume: 1,
    unknown: 4,
    read: 0.6,
    list: 0.3,
    resources: 4,
  });
  if (kind === "status") return client.call("get_device_status");
  if (kind === "volume")
    return client.call("set_volume", { volume: 40 + dice.below(20), wait: dice.chance(0.3) });
  if (kind === "unknown") return client.call("get_action", { action_id: `0-${dice.below(99)}` });
  if (kind === "read") return client.request("resources/read", STATUS);
  return client.request(kind === "list" ? "tools/list" : "resources/list");
}

/**
 * The `nth` call of a client that no limit should ever touch. It leaves out the relays that an
 * interlock or a cooldown could refuse.
 */
export function ordinaryCall(profile, nth) {
  const barred = profile.interlocks.flatMap((group) => group.relays.slice(1));
  const relays = freeRelays(profile).filter(
    (name) => !barred.includes(name) && !profile.relays[name].cooldown_ms,
  );
  const servos = Object.keys(profile.servos);
  const lap = Math.floor(nth / 5);
  return [
    ["set_volume", { volume: nth % 101 }],
    ["get_device_status", {}],
    ["set_relay", { name: relays[lap % relays.length], on: lap % 3 === 0 }],
    ["set_servo", { name: servos[lap % servos.length], angle: 85 + (nth % 11) }],
    ["set_mute", { muted: lap % 5 === 4 }],
  ][nth % 5];
}

function move({ scene, dice }, more) {
  return { name: dice.pick(...scene.servos), angle: 80 + dice.below(20), ...more };
}

/** With the longest id and progress token, now and then. */
export function tagsOf({ scene, dice }) {
  if (dice.chance(0.5)) return { progressToken: `p${scene.unique()}` };
  const character = dice.pick("i", "音");
  return {
    id: longId(scene.unique(), character),
    progressToken: longId(scene.unique(), character),
  };
}

/**
 * Switches a relay on, does `meanwhile`, and stops it. What `meanwhile` leaves `pending` is awaited
 * after the stop.
 */
function relayThen(meanwhile) {
  return async (turn) => {
    const { scene, client, dice } = turn;
    const [name] = scene.borrowRelays(1);
    if (!name) return smallTalk(turn);
    await client.call("set_relay", { name, on: true, ...(dice.chance(0.3) && { for_ms: 60_000 }) });
    const { pending } = (await meanwhile(turn, name)) ?? {};
    const leftOver = dice.pick({}, {}, { for_ms: 5000 }, { for_ms: null });
    await scene.stopRelay(client, name, leftOver);
    await pending;
    scene.giveBack(name);
  };
}

/** Holds the speaker while it does `use`, and then silences it. */
export function speakerThen(use) {
  return async (turn) => {
    const { scene, client } = turn;
    if (!scene.borrow("speaker")) return smallTalk(turn);
    const { pending } = (await use(turn)) ?? {};
    await scene.stopAudio(client);
    await pending;
    scene.giveBack("speaker");
  };
}

/** With no `url`, to what is playing already. */
export async function listen(turn, url, durationMs) {
  const { scene, client } = turn;
  if (url) await client.call("play_audio", { url }, tagsOf(turn));
  for (const endMs = performance.now() + durationMs; performance.now() < endMs && scene.isBusy();) {
    await scene.checkUnderruns(client);
    for (let count = 0; count < 8; count++) await smallTalk(turn);
  }
}

export const LOADS = {
  "small talk": {
    weight: 30,
    async run(turn) {
      for (let count = 0; count < 40; count++) await smallTalk(turn);
    },
  },
  "a burst past the rate limit": {
    weight: 2,
    run: relayThen(async ({ client }) => {
      for (let count = 0; count < 220; count++)
        await client.call("get_action", { action_id: "0-0" });
    }),
  },
  "tools/list, five at once": {
    weight: 2,
    run: ({ client }) => all(5, () => client.request("tools/list")),
  },
  "resources/read in a loop": {
    weight: 3,
    async run({ client }) {
      for (let count = 0; count < 60; count++) await client.request("resources/read", STATUS);
    },
  },
  "a message at a limit": {
    weight: 8,
    isSolo: true,
    run: ({ scene, client, dice }) =>
      client.send(...dice.pick(...Object.values(LARGEST))(client, scene.unique())),
  },
  "a batch": {
    weight: 4,
    isSolo: true,
    suits: (client) => (client.revision ?? "2025-03-26") === "2025-03-26",
    run(turn) {
      const { client, dice } = turn;
      const member = () =>
        dice.pick(
          () => client.callMessage("get_device_status"),
          () => client.callMessage("set_volume", { volume: 50 }, { id: tagsOf(turn).id }),
          () => client.message("tools/list"),
          () => client.message("resources/read", STATUS),
        )();
      return client.send(times(10, member));
    },
  },
  subscriptions: {
    weight: 2,
    async run({ scene, client }) {
      if (client.revision !== STATELESS) return client.subscribe();
      const listens = times(isWebSocket(client) ? 4 : 1, () => client.subscribe());
      await sleep(150);
      if (isWebSocket(client)) for (const { id } of listens) client.cancel(id);
      else await scene.drop(client);
    },
  },
  "a relay on and off": { weight: 6, run: relayThen(() => {}) },
  "a stop behind 24 servo calls": {
    weight: 1,
    suits: isWebSocket,
    run: relayThen((turn) => ({
      pending: all(24, () => turn.client.call("set_servo", move(turn), tagsOf(turn))),
    })),
  },
  "a stop behind 17 toggles": {
    weight: 2,
    run: relayThen(async ({ client }, name) => {
      await all(17, (index) =>
        client.call("set_relay", { name, on: index % 2 === 0, wait: false }),
      );
    }),
  },
  "a stop whose client goes": {
    weight: 1,
    suits: isWebSocket,
    async run(turn) {
      const { scene, client } = turn;
      const [name] = scene.borrowRelays(1);
      if (!name) return;
      await all(4, () => client.call("set_relay", { name, on: true, wait: false }));
      void client.call("set_relay", { name, on: false });
      // Once this is answered, the device has read the stop.
      const { result } = await client.request("resources/list");
      await scene.drop(client);
      if (result) await scene.expectOffSoon(name, "a stop whose client went");
      await scene.stopRelay(client, name);
      scene.giveBack(name);
    },
  },
  "time limits that fall due together": {
    weight: 1,
    async run({ scene, client, dice }) {
      const names = scene.borrowRelays(16);
      const dueMs = performance.now() + 300;
      for (const name of names) {
        const for_ms = Math.max(50, Math.round(dueMs - performance.now()));
        await client.call("set_relay", { name, on: true, for_ms, wait: false });
      }
      if (dice.chance(0.7)) {
        await sleep(350);
        for (const name of names) await scene.expectOffSoon(name, "its time limit");
      }
      await Promise.all(names.map((name) => scene.stopRelay(client, name)));
      scene.giveBack(...names);
    },
  },
  "32 moves with wait: false, and waiters": {
    weight: 1,
    async run(turn) {
      const { scene, client } = turn;
      const answers = await all(32, () => client.call("set_servo", move(turn, { wait: false })));
      scene.actionIds = answers.flatMap(({ outcome, content }) =>
        outcome === "accepted" ? content.action_id : [],
      );
    },
  },
  "waiting with get_action": {
    weight: 2,
    suits: isWebSocket,
    run: (turn) =>
      Promise.all(
        turn.scene.actionIds
          .slice(0, 10)
          .map((action_id) => turn.client.call("get_action", { action_id }, tagsOf(turn))),
      ),
  },
  cancellations: {
    weight: 3,
    suits: isWebSocket,
    async run(turn) {
      const calls = times(6, () => turn.client.call("set_servo", move(turn), tagsOf(turn)));
      await sleep(turn.dice.scale(1, 100));
      for (const { id } of calls) turn.client.cancel(id);
      await Promise.all(calls);
    },
  },
  "a disconnect with calls in flight": {
    weight: 2,
    isSolo: true,
    async run(turn) {
      const { scene, client, dice } = turn;
      await client.open();
      const calls = times(isWebSocket(client) ? 16 : 1, () =>
        client.call("set_servo", move(turn), tagsOf(turn)),
      );
      await sleep(dice.scale(1, 50));
      await scene.drop(client);
      await Promise.all(calls);
    },
  },
  "a slow reader": {
    weight: 1,
    isSolo: true,
    suits: isWebSocket,
    async run({ scene, client, dice }) {
      await client.open();
      scene.slowReaders.add(client);
      client.stopReading();
      const requests = times(60, () => client.request("tools/list"));
      await sleep(dice.scale(100, 1000));
      await scene.drop(client);
      await Promise.all(requests);
      scene.slowReaders.delete(client);
    },
  },
  "an MP3": {
    weight: 12,
    run: speakerThen((turn) => listen(turn, turn.scene.audio.urls.mp3, 4000)),
  },
  "a long URL, or a redirect to one": {
    weight: 6,
    run: speakerThen((turn) => {
      const { urls, redirectTo } = turn.scene.audio;
      const name = turn.dice.pick(...Object.keys(urls));
      return listen(turn, turn.dice.pick(urls[name], redirectTo(name)), 200);
    }),
  },
  "long URLs behind self tests": {
    weight: 2,
    run: speakerThen(async ({ scene, client, dice }) => {
      await all(dice.pick(1, 12), () => client.call("self_test", { wait: false }));
      await all(16, () => client.call("play_audio", { url: scene.audio.urls.long, wait: false }));
    }),
  },
  "a tone, muted": {
    weight: 3,
    run: speakerThen(async ({ scene, client }) => {
      await client.call("play_tone", { frequency_hz: 440, duration_ms: 120_000, until: "started" });
      await scene.mute(client);
      await client.call("set_mute", { muted: false });
    }),
  },
};
