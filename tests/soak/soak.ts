/**
 * Eight clients load a device that has the chip's heap. The seed decides what each does; real time
 * decides how they meet.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { startTarget } from "../support/target.js";
import { Dice } from "../torture/dice.js";
import { AUDIO_LOADS } from "./audio-loads.js";
import { startAudioServer } from "./audio-server.js";
import { profileOf } from "./boards.js";
import { BROKER_CLIENTS, joinBroker } from "./broker.js";
import { HOUSE_LOADS } from "./house-loads.js";
import { JOURNAL_LOADS } from "./journal-loads.js";
import { link, STATELESS } from "./link.js";
import { LOADS, smallTalk } from "./loads.js";
import { Scene } from "./scene.js";

export const EIGHT_CLIENTS = [
  { over: "ws", revision: "2025-03-26" },
  { over: "ws", revision: "2025-11-25" },
  { over: "ws", revision: STATELESS },
  { over: "ws", revision: STATELESS },
  { over: "http", revision: "2025-03-26" },
  { over: "http", revision: "2025-11-25" },
  { over: "http", revision: STATELESS },
  { over: "http" },
];
const CALLS_PER_ROUND = 50_000;
const FEWEST_ROUNDS = 4;
/** Two readings of an idle device differ by about this much. */
const NOISE = { slots: 32, chunk_bytes: 512 };
const REMEMBERED_SESSIONS = 16;
const HISTORY_ENTRIES = 32;

/** Gives the `outcomes`, the `failures` and a heap reading at the rest after each round. */
export async function soak({ simulator, board, calls, seed, heap, mqtt, onRound = () => {} }) {
  const profile = profileOf(board);
  if (
    !profile.audio ||
    [profile.relays, profile.servos].some((parts) => Object.keys(parts).length === 0)
  ) {
    throw new Error("The soak needs a board with audio, a relay and a servo.");
  }
  const audio = await startAudioServer();
  const target = await startTarget({ simulator, board: profile, heap });
  const scene = new Scene(target, profile, audio);
  const kinds = mqtt ? EIGHT_CLIENTS.slice(1, 1 - BROKER_CLIENTS) : EIGHT_CLIENTS;
  const turns = kinds.map((kind, index) => ({
    scene,
    client: link(target, { ...kind, onAnswer: scene.onAnswer }),
    dice: new Dice(seed * EIGHT_CLIENTS.length + index),
  }));
  const rounds = Math.max(FEWEST_ROUNDS, Math.round(calls / CALLS_PER_ROUND));
  const readings = [];
  let broker;
  try {
    broker = mqtt ? await joinBroker(scene) : undefined;
    for (let round = 1; round <= rounds; round++) {
      scene.goal = Math.max(Math.ceil((calls * round) / rounds), scene.calls + 1);
      const loads = turns.map(keepBusy);
      if (broker) loads.push(broker.keepBusy(new Dice(seed * rounds + round)));
      const failed = (await Promise.allSettled(loads)).find(({ reason }) => reason);
      if (failed) throw failed.reason;
      for (const { client } of turns) await scene.drop(client);
      await broker?.rest();
      readings.push(await heapAtRest(scene));
      onRound(scene.calls, readings.at(-1));
    }
    checkFlat(scene, readings);
  } catch (thrown) {
    // The bench's connection breaks a moment before the process is seen to end.
    await Promise.race([target.exited, sleep(1000)]);
    if (!scene.hasDied) scene.fail("the soak broke", thrown.stack);
  }
  for (const { client } of turns) client.drop();
  audio.close();
  await broker?.stop().catch(({ message }) => scene.fail("a hub broke", message));
  await target.stop().catch(({ message }) => {
    const lines = message.trim().split("\n");
    scene.fail(
      lines[0].replace(/:$/, ""),
      lines.findLast((line) => /XS abort|internal error/.test(line)),
    );
  });
  const { outcomes, failures, longestStopWaitMs } = scene;
  return { calls: scene.calls, outcomes, failures, longestStopWaitMs, readings };
}

async function keepBusy(turn) {
  const { scene, client, dice } = turn;
  const all = { ...LOADS, ...AUDIO_LOADS, ...HOUSE_LOADS, ...JOURNAL_LOADS };
  const loads = Object.entries(all).filter(
    ([, { suits }]) => suits?.(client, scene.profile) ?? true,
  );
  const weights = Object.fromEntries(loads.map(([name, { weight }]) => [name, weight]));
  while (scene.isBusy()) {
    const { run, isSolo } = all[dice.weighted(weights)];
    // How long it talks depends on the clock, so it has dice of its own.
    const aside = { ...turn, dice: new Dice(dice.below(2 ** 31)) };
    const load = Promise.resolve(run({ ...turn, dice: new Dice(dice.below(2 ** 31)) }));
    await Promise.all([load, client.over === "ws" && !isSolo && talkUntil(load, aside)]);
  }
}

/** A WebSocket goes on with small talk while its load waits. */
async function talkUntil(load, turn) {
  const state = { isOver: false };
  void load.finally(() => (state.isOver = true)).catch(() => {});
  while (!state.isOver && turn.scene.isBusy()) await smallTalk(turn);
}

/** With the same sessions, history and parts in use each time, so that two readings compare. */
export async function heapAtRest(scene) {
  const { target, bench } = scene;
  const client = link(target);
  // Each of these is the last in its queue. It is asked for again while the queue is full.
  const lastCalls = [
    ["set_volume", { volume: 50 }],
    ...scene.servos.map((name) => ["set_servo", { name, angle: 90 }]),
  ];
  for (const call of [
    ...lastCalls,
    ...scene.relays.map((name) => ["set_relay", { name, on: false }]),
  ]) {
    for (let tries = 0; (await client.call(...call)).outcome.startsWith("rejected"); tries++) {
      if (tries === 200) throw new Error(`${call[0]} is still rejected with no load`);
      await sleep(100);
    }
  }
  await scene.checkUnderruns(client);
  // The first half displaces the load's sessions. Subscribers may displace only each other.
  for (let count = 0; count < 2 * REMEMBERED_SESSIONS; count++) {
    const session = link(target, { over: "http", revision: "2025-11-25" });
    await (count < REMEMBERED_SESSIONS ? session.open() : session.subscribe());
    session.drop();
  }
  // Outcomes that nobody has seen give way only to their like, which a journal would take instead.
  await bench.startFault("storage_fail");
  for (let count = 0; count < HISTORY_ENTRIES + 16; count++) {
    await client.call("set_volume", { volume: 50, wait: false });
    const { outcome } = await client.call("set_volume", { volume: 50 });
    if (outcome !== "confirmed") scene.fail(`a lone client got: ${outcome}`);
  }
  await scene.drop(client);
  await bench.endFault("storage_fail");
  // Until the settings and the journal have tried again.
  await sleep(2200);
  return bench.heap();
}

/** The last two readings against the first two. */
function checkFlat(scene, readings) {
  for (const [part, noise] of Object.entries(NOISE)) {
    const values = readings.map((reading) => reading[part]);
    const growth = Math.min(...values.slice(-2)) - Math.max(...values.slice(0, 2));
    if (growth > noise) scene.fail(`memory is not flat: ${part}`, `at rest ${values.join(", ")}`);
  }
}
