import type { Clock, Timer } from "./clock.js";
import { DeadlineTimer } from "./deadline-timer.js";
import { orNull } from "./errors.js";
import { LIGHT_ACTION, SCRIPTED_ACTION, STOP_PATIENCE_MS } from "./limits.js";
import type { Memory } from "./memory.js";
import type { Outcome } from "./outcome.js";
import { removeFrom } from "./remove-from.js";
import type { Keeper, Scheduler, Ticket } from "./ticket.js";

/**
 * Decides when each action starts: in order on its resource, and only once the heap that it needs
 * is reserved.
 */
export class Queues implements Scheduler {
  /**
   * Every action that has not ended, in the order in which they may start. Each has its `stage`.
   */
  readonly live: Ticket[] = [];
  readonly deadlines: DeadlineTimer;
  waitingCount = 0;
  readonly #memory: Memory;
  /** The stops that run in their reserve: one light, and one of any size or two scripts. */
  #inReserve: readonly Ticket[] = [];
  #timer: Timer | undefined;
  #advancing = false;

  constructor(
    readonly clock: Clock,
    readonly graceMs: number,
    memory: Memory,
    readonly keeper: Keeper,
  ) {
    this.deadlines = new DeadlineTimer(clock, this.live);
    this.#memory = memory;
  }

  /** The ticket may have ended before this returns. */
  add(ticket: Ticket, first: boolean): void {
    this.#memory.take(ticket.cost.waiting, ticket.textBytes);
    const count = first ? this.live.unshift(ticket) : this.live.push(ticket);
    this.waitingCount++;
    // Older actions may be waiting for heap that has just come free.
    if (count > 1) this.advance();
    else this.tryToStart(ticket);
    if (ticket.protected && ticket.stage === "waiting") this.watchStops();
  }

  isBusy(resource: string): boolean {
    return this.live.some(
      (ticket) => ticket.stage === "holding" && ticket.change.resource === resource,
    );
  }

  waitingFor(resource: string): Ticket[] {
    return this.live.filter(
      (ticket) => ticket.stage === "waiting" && ticket.change.resource === resource,
    );
  }

  /**
   * Cancels all on the resource that is ahead of `stop`, other stops aside. Without `stop`, all
   * that is there.
   */
  overtake(resource: string, stop?: Ticket): void {
    const waiting = this.waitingFor(resource);
    const holder = this.live.filter(
      (ticket) => ticket.stage === "holding" && ticket.change.resource === resource,
    );
    for (const ticket of [...waiting.slice(0, stop && waiting.indexOf(stop)), ...holder]) {
      ticket.cancel("overtaken", "a stop on the same resource could not wait for it");
    }
  }

  /**
   * Makes the output safe now, for a stop that cannot start yet. If that fails, so will its `run`,
   * with the cause.
   */
  hurry(stop: Ticket): void {
    if (stop.protected === "hurried") return;
    stop.protected = "hurried";
    if (stop.change.stops !== undefined) orNull(() => stop.change.makeSafe?.("cancelled"));
  }

  /** Ends a stop's patience. */
  rush(stop: Ticket): void {
    this.overtake(stop.change.resource, stop);
    this.hurry(stop);
  }

  released(ticket: Ticket): void {
    if (ticket.stage === "holding") ticket.stage = "released";
    if (this.waitingCount === 0 || this.#advancing) return;
    this.#advancing = true;
    // From a fresh stack: sixteen changes that each end at once would otherwise nest, and XS has
    // little stack.
    void Promise.resolve().then(() => {
      this.#advancing = false;
      this.advance();
    });
  }

  ended(ticket: Ticket, outcome: Outcome, delivered: boolean): void {
    const { stage, cost } = ticket;
    // Sending its reply can close a connection, which cancels it once more.
    if (stage === "ended") return;
    ticket.stage = "ended";
    removeFrom(this.live, ticket);
    this.#memory.give(cost.waiting, ticket.textBytes);
    if (stage === "waiting") this.waitingCount--;
    else if (!ticket.protected || !this.#inReserve.includes(ticket)) this.#memory.endRunning(cost);
    else this.#inReserve = this.#inReserve.filter((other) => other !== ticket);
    this.keeper.onEnded(ticket, outcome, delivered);
    if (this.waitingCount > 0) this.released(ticket);
  }

  /**
   * Starts the first on each free resource: those of quiet clients first, and then the oldest. Once
   * one lacks the heap, only stops may pass it, unless it waits for room to last.
   */
  private advance(): void {
    const taken = this.live
      .filter(({ stage }) => stage === "holding")
      .map(({ change }) => change.resource);
    const quiet: Ticket[] = [];
    const inBulk: Ticket[] = [];
    for (const ticket of this.live) {
      const resource = ticket.stage === "waiting" && ticket.change.resource;
      if (resource === false || taken.includes(resource)) continue;
      taken.push(resource);
      (ticket.inBulk ? inBulk : quiet).push(ticket);
    }
    let heapIsShort = false;
    for (const ticket of quiet.concat(inBulk)) {
      // An earlier start may have changed the queues.
      if (ticket.stage !== "waiting" || this.isBusy(ticket.change.resource)) continue;
      if (heapIsShort && !ticket.protected && !ticket.gate) continue;
      if (!this.tryToStart(ticket) && !ticket.cost.lasts && !ticket.gate) heapIsShort = true;
    }
  }

  private tryToStart(ticket: Ticket): boolean {
    if (ticket.gate) {
      ticket.awaitGate();
      return false;
    }
    if (!this.#memory.startRunning(ticket.cost, this.live.length)) {
      if (!ticket.protected) return false;
      if (!this.fitsReserve(ticket)) {
        this.hurry(ticket);
        return false;
      }
      this.#inReserve = [...this.#inReserve, ticket];
    }
    this.waitingCount--;
    ticket.stage = "holding";
    ticket.start();
    return true;
  }

  /**
   * A stop that overtakes may need to run before its output is safe, as an opener's pulse does. So
   * it need not wait for a script that is only confirming another stop.
   */
  private fitsReserve(ticket: Ticket): boolean {
    const rivals = this.#inReserve.filter((other) => isLight(other) === isLight(ticket));
    if (rivals.length === 0) return true;
    if (rivals.length > 1 || !ticket.change.overtakes) return false;
    return ticket.cost === SCRIPTED_ACTION && rivals[0].cost === SCRIPTED_ACTION;
  }

  /** One timer, for the stop that has waited longest. */
  private watchStops(): void {
    if (this.#timer) return;
    const dueAtMs = Math.min(
      ...this.patientStops().map((stop) => stop.calledAtMs + STOP_PATIENCE_MS),
    );
    if (dueAtMs === Infinity) return;
    this.#timer = this.clock.after(dueAtMs - this.clock.nowMs(), () => {
      for (const stop of this.patientStops()) {
        if (stop.calledAtMs + STOP_PATIENCE_MS > dueAtMs) continue;
        this.rush(stop);
      }
      this.#timer = undefined;
      this.watchStops();
    });
  }

  private patientStops(): Ticket[] {
    return this.live.filter(
      (ticket) =>
        ticket.stage === "waiting" &&
        ticket.protected === "patient" &&
        ticket.change.stops !== undefined,
    );
  }
}

function isLight({ cost }: Ticket): boolean {
  return cost.running === LIGHT_ACTION.running;
}
