import type { Clock } from "../clock.js";
import { Listeners } from "../listeners.js";
import type { Change } from "./change.js";
import { History, HISTORY_ENTRIES } from "./history.js";
import type { Envelope, Outcome, Value } from "./outcome.js";
import { RunningAction, type Caller, type Scheduler } from "./running-action.js";
import { targetOf } from "./verdict.js";

export const MAX_WAITING = 16;
const MAX_FOLLOWERS = 8;
const SHUTTING_DOWN = "the device is shutting down";

export interface EndedAction {
  readonly tool: string;
  /** By the firmware's clock. */
  readonly calledAtMs: number;
  readonly outcome: Outcome;
}

export interface SubmitOptions {
  readonly caller?: Caller;
  /**
   * For the device's own safety changes, such as a timed switch-off: runs next and is taken by a full queue. The
   * driver must keep at most one waiting on a resource.
   */
  readonly urgent?: boolean;
}

export interface Ticket {
  /** `accepted`, or `rejected` if the queue was full. */
  readonly receipt: Outcome;
  /** For the caller who no longer wants the change. */
  readonly cancel: () => void;
}

interface Refusal {
  readonly target?: Value | null;
  readonly status?: "rejected" | "failed";
}

/** The one mechanism: a bounded queue for each resource, and one outcome for each change. */
export class Actions {
  /** Every action that ends, rejected calls included. */
  readonly ended = new Listeners<EndedAction>();
  readonly #scheduler: Scheduler;
  readonly #bootId: string;
  readonly #hasRoom: (() => boolean) | undefined;
  /** Every action that has not ended: waiting, holding its resource, or going on without it. */
  readonly #live: RunningAction[] = [];
  readonly #waiting: RunningAction[] = [];
  readonly #holders: RunningAction[] = [];
  readonly #history = new History();
  #count = 0;
  #shuttingDown = false;

  /** `bootId` is random, so that an id from before a restart names no new action. */
  constructor(clock: Clock, graceMs: number, bootId: string, hasRoom?: () => boolean) {
    this.#hasRoom = hasRoom;
    this.#bootId = bootId;
    this.#scheduler = {
      clock,
      graceMs,
      released: (action) => this.release(action),
      ended: (action, outcome, delivered) => {
        remove(this.#live, action);
        remove(this.#waiting, action);
        this.record(action.tool, action.calledAtMs, outcome, delivered);
        this.release(action);
      },
    };
  }

  /** Queues a change. The caller hears of its outcome exactly once, possibly before this returns. */
  submit<V extends Value>(tool: string, change: Change<V>, { caller, urgent }: SubmitOptions = {}): Ticket {
    const { resource } = change;
    const obstacle = this.obstacle(resource, urgent);
    if (obstacle) {
      const receipt = this.refuse(tool, obstacle.code, obstacle.message, { target: targetOf(change) });
      caller?.onOutcome(receipt);
      return { receipt, cancel: () => {} };
    }
    const action = new RunningAction(this.nextId(), tool, change, this.#scheduler, caller);
    const receipt = action.pending();
    this.#live.push(action);
    if (urgent) this.#waiting.unshift(action);
    else this.#waiting.push(action);
    this.startNext(resource);
    return { receipt, cancel: cancellerOf(action) };
  }

  /** Runs one of the device's own changes, such as a start-up sequence. Never rejects. */
  run<V extends Value>(name: string, change: Change<V>, urgent = false): Promise<Outcome> {
    return new Promise((onOutcome) => this.submit(name, change, { caller: { onOutcome }, urgent }));
  }

  /** Records a call that never reached a queue. */
  refuse(tool: string, code: string, message: string, refusal?: Refusal): Outcome {
    const outcome = rejection(this.nextId(), code, message, refusal);
    this.record(tool, this.#scheduler.clock.nowMs(), outcome, true);
    return outcome;
  }

  /** Whether an action holds the resource. */
  isBusy(resource: string): boolean {
    return this.#holders.some((holder) => holder.change.resource === resource);
  }

  /** What is known of an action now. */
  find(id: string): Outcome {
    return this.#live.find((action) => action.id === id)?.pending() ?? this.#history.find(id) ?? this.unknown(id);
  }

  /** Tells the caller how an action ends. Returns the function that stops waiting; the action itself goes on. */
  follow(id: string, caller: Caller): () => void {
    const action = this.#live.find((candidate) => candidate.id === id);
    if (action && action.followerCount < MAX_FOLLOWERS) return action.follow(caller);
    const crowded = `${MAX_FOLLOWERS} calls are already waiting for this action; ask with wait: false`;
    caller.onOutcome(action ? rejection(id, "too_many_waiting", crowded) : this.find(id));
    return () => {};
  }

  /** Cancels every action. From then on only urgent ones are taken, which drivers use to make the hardware safe. */
  shutDown(): void {
    this.#shuttingDown = true;
    for (const action of this.#live.toReversed()) action.cancel("shutting_down", SHUTTING_DOWN);
  }

  private obstacle(resource: string, urgent = false): Envelope["error"] {
    if (urgent) return undefined;
    if (this.#shuttingDown) return { code: "shutting_down", message: SHUTTING_DOWN };
    if (this.#waiting.filter((other) => other.change.resource === resource).length >= MAX_WAITING) {
      return {
        code: "queue_full",
        message: `${MAX_WAITING} actions are already waiting for ${resource}; call again when some have ended`,
      };
    }
    if (this.#hasRoom?.() !== false) return undefined;
    return { code: "out_of_memory", message: "the device has no memory for another action until some have ended" };
  }

  private unknown(id: string): Outcome {
    const number = Number(id.slice(this.#bootId.length + 1));
    if (id === `${this.#bootId}-${number}` && Number.isInteger(number) && number >= 1 && number <= this.#count) {
      return rejection(id, "expired", `this id has expired: at most ${HISTORY_ENTRIES} outcomes are kept`);
    }
    return rejection(id, "unknown_action", "no action has had this id since the device last started");
  }

  private nextId(): string {
    return `${this.#bootId}-${++this.#count}`;
  }

  private record(tool: string, calledAtMs: number, outcome: Outcome, delivered: boolean): void {
    this.#history.add(outcome, delivered);
    this.ended.notify({ tool, calledAtMs, outcome });
  }

  private release(action: RunningAction): void {
    if (!remove(this.#holders, action)) return;
    const { resource } = action.change;
    // From a fresh stack: sixteen changes that each end at once would otherwise nest, and XS has little stack.
    void Promise.resolve().then(() => this.startNext(resource));
  }

  private startNext(resource: string): void {
    const next = this.#waiting.find((action) => action.change.resource === resource);
    if (!next || this.isBusy(resource)) return;
    remove(this.#waiting, next);
    this.#holders.push(next);
    next.start();
  }
}

function rejection(id: string, code: string, message: string, { target, status = "rejected" }: Refusal = {}): Outcome {
  const error = { code, message };
  return {
    envelope: { status, action_id: id, target: target ?? null, actual: null, elapsed_ms: 0, evidence: [], error },
  };
}

function cancellerOf(action: RunningAction): () => void {
  return () => action.cancel("client_cancelled", "the client cancelled the call");
}

function remove(actions: RunningAction[], action: RunningAction): boolean {
  const index = actions.indexOf(action);
  if (index >= 0) actions.splice(index, 1);
  return index >= 0;
}
