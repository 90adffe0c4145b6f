import { faultsOf } from "../../hosts/virtual-board/models.js";
import { KINDS } from "./kinds.js";

/** `longShare` is for faults that show only when they last, or else fail too few calls. */
const TRAITS = Object.assign(
  { i2c_nack: { onBus: true }, i2c_lost_write: { onBus: true }, i2c_stuck_bus: { onBus: true } },
  ...KINDS.map((kind) => kind.faults),
);

/** Starts and ends the board's faults, and does what a finger can do. */
export class Saboteur {
  /** By name: how often it was started. */
  counts = {};
  #names;
  #active = new Map();
  /** `{ transfers, act }`: what is to happen in the middle of the firmware's work on the bus. */
  #traps = [];
  #board;
  #clock;
  #recorder;
  #dice;

  constructor(board, clock, recorder, dice) {
    this.#board = board;
    this.#clock = clock;
    this.#recorder = recorder;
    this.#dice = dice;
    // No episode changes its profile or its image.
    const modelled = Object.keys(faultsOf(board.profile)).filter(
      (name) => !name.startsWith("trial_"),
    );
    const byHand = KINDS.map(({ faults = {} }) => Object.keys(faults))
      .filter((names) => names.some((name) => modelled.includes(name)))
      .flatMap((names) => names.filter((name) => TRAITS[name].apply));
    const fitting = [...modelled, ...byHand];
    const favoured = fitting.filter((name) => TRAITS[name]?.favoured);
    // A few faults, often, meet each other more than all of them, seldom.
    this.#names = dice.chance(0.3)
      ? fitting
      : Array.from({ length: 4 }, () => dice.pick(...fitting, ...favoured));

    const transfer = board.i2c.transfer.bind(board.i2c);
    board.i2c.transfer = (...args) => {
      for (const trap of this.#traps) if (trap.transfers-- === 0) trap.act();
      this.#traps = this.#traps.filter((trap) => trap.transfers >= 0);
      transfer(...args);
    };
  }

  /**
   * One fault, soon and for a while. Transfers take no time, so those of the bus are also timed in
   * transfers.
   */
  strike() {
    const dice = this.#dice;
    const name = dice.pick(...this.#names);
    const { longShare = 0.1, longMs = 400, onBus } = TRAITS[name] ?? {};
    const lastsMs = dice.chance(longShare)
      ? dice.between(0, 2 * this.#board.profile.deadline_ms + longMs)
      : dice.scale(0.1, 60);
    const start = () => this.#start(name, lastsMs);
    if (!onBus || dice.chance(0.4)) return void this.#clock.after(dice.scale(0.01, 30), start);
    const transfers = Math.floor(dice.scale(1, 120)) - 1;
    this.#traps.push({ transfers, act: start });
    if (dice.chance(0.5))
      this.#traps.push({ transfers: transfers + 1 + dice.below(6), act: () => this.#end(name) });
  }

  /** This fault at once, whether or not it is among the episode's own. */
  ambush(name, lastsMs) {
    this.#begin(name, lastsMs);
  }

  /** Ends every fault, and starts no more. */
  retire() {
    this.#names = [];
    for (const name of this.#active.keys()) this.#end(name);
  }

  #start(name, lastsMs) {
    if (this.#names.includes(name)) this.#begin(name, lastsMs);
  }

  #begin(name, lastsMs) {
    if (this.#active.has(name)) return;
    const { gapMs } = TRAITS[name] ?? {};
    if (gapMs && this.#recorder.faultDuring([name], [this.#clock.nowMs() - gapMs, Infinity]))
      return;
    this.counts[name] = (this.counts[name] ?? 0) + 1;
    this.#recorder.noteFault(name, true);
    const undo = this.#apply(name);
    this.#active.set(name, { undo, timer: this.#clock.after(lastsMs, () => this.#end(name)) });
    if (!undo) this.#end(name);
  }

  /** Returns what ends it, unless it is over at once. */
  #apply(name) {
    if (TRAITS[name]?.apply) return TRAITS[name].apply(this.#board, this.#dice);
    const { faults } = this.#board;
    faults.start(name);
    return faults.has(name) ? () => faults.end(name) : undefined;
  }

  #end(name) {
    const fault = this.#active.get(name);
    if (!fault) return;
    this.#active.delete(name);
    fault.timer.cancel();
    fault.undo?.();
    this.#recorder.noteFault(name, false);
  }
}
