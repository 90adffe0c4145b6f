import { startVirtualDevice } from "../../hosts/node/testing.js";
import { VirtualClock } from "../../hosts/node/virtual-clock.js";
import { memoryHttp } from "../stream/memory-http.js";
import { drawBoard } from "./boards.js";
import { drawCall, drawWeights } from "./calls.js";
import { Clients } from "./clients.js";
import { Dice } from "./dice.js";
import { isStop } from "./judge/claims.js";
import { KINDS } from "./kinds.js";
import { Recorder } from "./recorder.js";
import { Saboteur } from "./saboteur.js";

export const EPISODE_ACTIONS = 250;
const CALM_ACTIONS = 10;
const CROWD = 8;
/** So many calls are kept open that stops must share their actions. */
const STOP_FLOOD = 70;
/**
 * A device that ends no call for this long has hung. The judge then finds the calls without an
 * answer.
 */
const PATIENCE_MS = 60_000;
/** About two entries of the journal. */
const MOST_STEPS_TO_A_CUT = 600;

/** One board from power-on, through `EPISODE_ACTIONS` calls. The seed decides everything. */
export async function runEpisode(seed) {
  const dice = new Dice(seed);
  const clock = new VirtualClock();
  const clips = new Map();
  let recorder;
  const device = await startVirtualDevice({
    board: drawBoard(dice),
    clock,
    seed,
    randomBytes: (count) => dice.bytes(count),
    timeOfDayMs: () => Date.UTC(2030, 0) + Math.round(clock.nowMs()),
    http: memoryHttp(clock, (url) => clips.get(url.href)),
    wire: (board) => void (recorder = new Recorder(board)),
  });
  return new Episode(device, recorder, dice, clips).run();
}

class Episode {
  #device;
  #recorder;
  #dice;
  #clips;
  #clients;
  #saboteur;
  #weights;
  #clientCount;
  #httpShare;
  /** The calls whose end nobody has heard of, and somebody still may. */
  #open = new Set();
  #onClosed;
  #counts = {};
  /** The calls with a `request_id` that have not been retried yet. */
  #toRetry = [];
  #isCut = false;

  constructor(device, recorder, dice, clips) {
    this.#device = device;
    this.#recorder = recorder;
    this.#dice = dice;
    this.#clips = clips;
    this.#clients = new Clients(device, recorder, dice);
    this.#saboteur = new Saboteur(device.board, device.clock, recorder, dice);
    this.#weights = drawWeights(dice, device.board.profile);
    this.#clientCount = 2 + dice.below(3);
    this.#httpShare = dice.pick(0, 0.3, 1);
    const { memories } = device.board;
    const silenceFirmware = memories.onCut;
    memories.onCut = () => {
      silenceFirmware();
      this.#isCut = true;
      device.clock.after(0, () => this.#onCutDuringWrite());
    };
  }

  async run() {
    const dice = this.#dice;
    const { clock } = this.#device;
    const depth = dice.chance(0.08) ? dice.pick(28, STOP_FLOOD) : dice.pick(1, 2, 3, 4, 6);
    if (depth === STOP_FLOOD) this.#weights["0 stop_audio"] = 100;
    const faultShare = dice.pick(0.03, 0.1, 0.2, 0.4);
    const statusShare = dice.pick(0.05, 0.2, 1);
    this.#recorder.booting.set(this.#recorder.stamp(), false);
    for (let left = EPISODE_ACTIONS; left > 0 && (await this.#openBelow(depth)); left--) {
      if (left === CALM_ACTIONS) await this.#calmDown();
      await this.#reconnect();
      if (left > CALM_ACTIONS) await this.#meddle(faultShare, statusShare);
      await clock.advance(dice.scale(0.01, dice.chance(0.03) ? 200 : 8));
      if (this.#isCut) await this.#reconnect();
      if (left > CALM_ACTIONS && dice.chance(0.15) && (await this.#retry())) continue;
      this.#call();
    }
    await this.#openBelow(1);
    // What was claimed last must hold for a while too.
    await clock.advance(300);
    const entries = await this.#readJournal();
    const counts = { ...this.#saboteur.counts, ...this.#counts };
    return {
      profile: this.#device.board.profile,
      requests: this.#clients.requests,
      record: this.#recorder,
      entries,
      counts,
    };
  }

  async #meddle(faultShare, statusShare) {
    const dice = this.#dice;
    const { board, clock } = this.#device;
    if (dice.chance(faultShare)) this.#saboteur.strike();
    if (dice.chance(statusShare)) {
      const { dma_frames, dma_buffers, sample_rate_hz } = board.profile.audio;
      const ringMs = (dma_frames * dma_buffers * 1000) / sample_rate_hz;
      clock.after(dice.between(0, 3 * ringMs), () =>
        this.#ask({ tool: "get_device_status", args: {} }),
      );
    }
    for (const kind of KINDS) {
      const event = kind.meddle?.(dice, board);
      if (event) this.#count(event);
      const ambush = kind.ambush?.(dice, this.#recorder, board.profile);
      if (!ambush) continue;
      this.#saboteur.ambush(ambush.fault, ambush.lastsMs);
      await clock.advance(ambush.quietMs);
    }
    if (dice.chance(0.02)) this.#ask({ tool: "get_history", args: { limit: 5 } });
    if (dice.chance(0.004)) board.journalFlash.cutPower(dice.below(MOST_STEPS_TO_A_CUT));
    if (dice.chance(0.004)) await this.#restart(dice.chance(0.5));
  }

  async #calmDown() {
    this.#saboteur.retire();
    await this.#reconnect();
    this.#device.board.journalFlash.restorePower();
  }

  async #restart(cutsPower) {
    await this.#device.clock.advance(this.#dice.scale(0.01, 30));
    if (this.#isCut) return this.#reconnect();
    this.#count(cutsPower ? "power cut" : "restart of the MCU");
    this.#loseDevice();
    await this.#start(cutsPower);
  }

  #onCutDuringWrite() {
    this.#count("power cut during a write");
    this.#recorder.count(this.#recorder.flashCuts);
    this.#loseDevice();
    this.#device.board.powerCycle();
    this.#onClosed?.();
  }

  #loseDevice() {
    this.#recorder.booting.set(this.#recorder.stamp(), true);
    this.#open.clear();
    this.#clients.dropAll();
  }

  async #start(cutsPower) {
    this.#isCut = false;
    await (cutsPower ? this.#device.powerCycle() : this.#device.restartMcu());
    this.#recorder.booting.set(this.#recorder.stamp(), false);
    await this.#clients.keepConnected(this.#clientCount);
  }

  async #reconnect() {
    // A cut may be on its way to the board, or in what the device has yet to read.
    await this.#device.clock.advance(0);
    if (this.#isCut) await this.#start(true);
    else await this.#clients.keepConnected(this.#clientCount);
  }

  /** Sends an earlier call again, as a client does that has lost its answer. True if it acts. */
  async #retry() {
    const dice = this.#dice;
    const unanswered = this.#toRetry.filter(({ replies }) => replies.length === 0);
    const choices =
      unanswered.length > 0 && dice.chance(0.7) ? unanswered : this.#toRetry.slice(-10);
    const first = dice.pick(...choices);
    if (!first) return false;
    this.#toRetry = this.#toRetry.filter((other) => other !== first);
    this.#count(
      first.replies.length > 0 ? "retry of an answered call" : "retry with no answer yet",
    );
    const { id: _id, cancelledMs: _cancelled, droppedMs: _dropped, ...drawn } = first;
    const copy = { ...drawn, copyOf: first, args: { ...first.args, wait: false } };
    let isReplay = false;
    copy.onEnd = (reply) => {
      isReplay = reply?.replayed === true;
      copy.id = reply?.action_id;
      if (reply?.status === "accepted" && !isReplay) return this.#follow(copy);
      this.#close(copy);
      if (reply?.status === "accepted" && !isStop(first) && dice.chance(0.5))
        this.#ask({ ...copy, args: { ...first.args, wait: true }, onEnd: undefined });
    };
    this.#open.add(copy);
    this.#clients.send(copy, this.#clients.pick(this.#httpShare));
    await this.#reconnect();
    return !isReplay;
  }

  async #readJournal() {
    const entries = [];
    for (let cursor; ;) {
      const args = { limit: 200, cursor };
      const page = await this.#device.clock.until(
        new Promise((onEnd) => this.#clients.send({ tool: "get_history", args, onEnd })),
      );
      entries.push(...page.entries);
      if (!(cursor = page.cursor)) return entries;
    }
  }

  #call() {
    const dice = this.#dice;
    const call = drawCall(dice, this.#device.board.profile, this.#weights, this.#clips);
    const connection = this.#clients.pick(this.#httpShare);
    if (!call.bad && dice.chance(0.4)) {
      call.args.request_id = `call ${this.#clients.requests.length}`;
      this.#toRetry.push(call);
    }
    if (connection.http) this.#count(`call over ${connection.number}`);
    if (call.sound?.isMp3) this.#count("MP3 file");
    // In a full queue a stop may share another's action, and then its id cannot be foretold.
    const mayShare = isStop(call) && this.#open.size >= CROWD;
    const abandon = mayShare
      ? "never"
      : dice.weighted({ never: 92, cancellation: 7, disconnect: 1 });
    if (abandon !== "never") this.#learnNextId(call, connection);
    call.onEnd = (reply) => {
      call.id = reply?.action_id ?? call.id;
      const goesOn =
        !reply || reply.status === "accepted" || (reply.actual === "started" && !reply.error);
      if (goesOn && call.id) this.#follow(call);
      else this.#close(call);
    };
    this.#open.add(call);
    const cancel = this.#clients.send(call, connection);
    if (abandon === "never") return;
    this.#device.clock.after(dice.scale(0.01, 150), () => {
      if (call.replies.length > 0 || !this.#open.has(call)) return;
      this.#count(abandon);
      if (abandon === "cancellation") cancel();
      else this.#clients.drop(connection);
    });
  }

  /**
   * An abandoned call has no reply to name its action. Ids count up, so a refusal just before it
   * gives its id away.
   */
  #learnNextId(call, connection) {
    const onEnd = (reply) =>
      (call.id = reply?.action_id.replace(/\d+$/, (count) => Number(count) + 1));
    this.#clients.send(
      { tool: "get_device_status", args: { colour: "red" }, bad: true, onEnd },
      connection,
    );
  }

  /** Asks `get_action` until the call has ended, or the device has forgotten it. */
  #follow(call) {
    const dice = this.#dice;
    const onEnd = (reply) => {
      const isOver =
        reply && reply.status !== "accepted" && !/rate_limit|too_many/.test(reply.error?.code);
      if (!isOver || dice.chance(0.1)) this.#follow(call);
      else this.#close(call);
    };
    this.#device.clock.after(dice.scale(0.01, 20), () => {
      const args = { action_id: call.id, wait: dice.chance(0.8) };
      if (this.#open.has(call)) this.#ask({ tool: "get_action", args, about: call, onEnd });
    });
  }

  #ask(request) {
    if (this.#clients.pick()) this.#clients.send(request);
  }

  #close(call) {
    this.#open.delete(call);
    this.#onClosed?.();
  }

  /** False if the device hung. */
  async #openBelow(count) {
    const { clock } = this.#device;
    while (this.#open.size >= count) {
      let timer;
      const closed = new Promise((resolve) => {
        this.#onClosed = () => resolve(true);
        timer = clock.after(PATIENCE_MS, () => resolve(false));
      });
      if (!(await clock.until(closed))) return false;
      timer.cancel();
    }
    return true;
  }

  #count(name) {
    this.#counts[name] = (this.#counts[name] ?? 0) + 1;
  }
}
