import type { Origin } from "../journal/entries.js";
import type { Journal, Work } from "../journal/journal.js";
import { orNull } from "./errors.js";
import {
  HEAVY_ACTION,
  MAX_WAITING,
  MAX_WAITING_STOPS,
  ROOM_FOR_OTHERS,
  NOTHING,
  PRESS,
  sum,
  type ActionCost,
} from "./limits.js";
import { Listeners } from "./listeners.js";
import type { Memory } from "./memory.js";
import type { Change } from "./change.js";
import { History } from "./history.js";
import { notRecorded, outcomeOf, type Envelope, type Outcome, type Value } from "./outcome.js";
import { Queues } from "./queues.js";
import type { Grant } from "./rights.js";
import { Ticket, type Caller, type Keeper } from "./ticket.js";
import { targetOf } from "./verdict.js";

/** Beside an action this short, a write to the flash would be noticed. */
const BRIEF_MS = 1000;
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
   * For the device's own safety changes, such as a timed switch-off: runs next and is taken by a
   * full queue. The driver must keep at most one waiting for each output.
   */
  readonly urgent?: boolean;
  /**
   * Its client waits for no other call, so it may use the heap that work in bulk must leave free.
   */
  readonly alone?: boolean;
  /** The heap that the text of its arguments takes. */
  readonly textBytes?: number;
  /** Arguments of a stop that were left out, in words. */
  readonly ignored?: string;
  /** For one part of a larger action, whose outcome tells of it. */
  readonly unrecorded?: boolean;
  /** Who asks. Left out for the device's own changes. */
  readonly grant?: Grant;
  /** What it acts on. By default, the part that its outcome names, or else its resource. */
  readonly part?: string;
  /** As `requestKey` makes it. */
  readonly request?: string;
  /** It is unsafe to repeat, and does not call `action.record` itself. */
  readonly recordsFirst?: boolean;
  /** The owner's profile asks for it, so it waits for no person's press. */
  readonly isApproved?: boolean;
}

/**
 * What became of a submitted change: its ticket, or only a receipt that says why it was rejected.
 */
export type Submission = Ticket | { readonly receipt: Outcome };

interface Refusal {
  readonly grant?: Grant;
  readonly part?: string;
  readonly target?: Value | null;
  readonly status?: "rejected" | "failed" | "timeout";
}

/** The one mechanism: a bounded queue for each resource, and one outcome for each change. */
export class Actions implements Keeper, Work {
  /** Every action that ends, rejected calls included. */
  readonly ended = new Listeners<EndedAction>();
  readonly history: History;
  readonly #queues: Queues;
  readonly #memory: Memory;
  readonly #hasRoom: (() => boolean) | undefined;
  #count = 0;
  #shuttingDown = false;

  constructor(
    readonly journal: Journal,
    graceMs: number,
    memory: Memory,
    hasRoom?: () => boolean,
  ) {
    this.#memory = memory;
    this.history = new History(journal, memory);
    this.#hasRoom = hasRoom;
    this.#queues = new Queues(journal.clock, graceMs, memory, this);
    journal.work = this;
  }

  /** Every action that has not ended. */
  get live(): readonly Ticket[] {
    return this.#queues.live;
  }

  /**
   * Queues a change. The caller hears of its outcome exactly once, possibly before this returns.
   */
  submit<V extends Value>(
    tool: string,
    change: Change<V>,
    options: SubmitOptions = {},
  ): Submission {
    const {
      caller,
      urgent = false,
      textBytes,
      ignored,
      unrecorded,
      grant,
      part,
      request,
    } = options;
    const gate = options.isApproved ? undefined : change.gate;
    let cost = change.cost ?? HEAVY_ACTION;
    if (gate) cost = { ...cost, waiting: sum([1, cost.waiting], [1, PRESS]) };
    const isStop = change.stops !== undefined;
    const inBulk = !isStop && !urgent && this.isInBulk(change, options);
    const isAlwaysTaken = urgent || (isStop && !this.#shuttingDown);
    const obstacle = isAlwaysTaken ? undefined : this.obstacle(change, cost, textBytes, inBulk);
    if (obstacle) {
      const receipt = this.refuse(tool, obstacle.code, obstacle.message, {
        target: targetOf(change),
        grant,
        part,
      });
      caller?.onOutcome(receipt);
      return { receipt };
    }
    const mayShare = isStop && this.#queues.waitingCount > 0;
    const shared = mayShare ? this.stopToShare(change, textBytes) : undefined;
    if (shared) {
      if (caller) shared.follow(caller);
      if (!unrecorded) shared.unrecorded &&= undefined;
      return shared;
    }
    const ticket = new Ticket(this.nextId(), tool, change, cost, this.#queues, caller);
    if (isStop || urgent) ticket.protected = "patient";
    else if (inBulk) ticket.inBulk = true;
    if (textBytes) ticket.textBytes = textBytes;
    if (ignored) ticket.ignored = ignored;
    if (unrecorded) ticket.unrecorded = true;
    if (grant) ticket.grant = grant;
    if (part) ticket.part = part;
    if (request) ticket.request = request;
    if (gate) ticket.gate = gate;
    if (options.recordsFirst) ticket.recordsFirst = true;
    this.#queues.add(ticket, urgent);
    if (ticket.stage === "waiting" && change.overtakes) this.#queues.rush(ticket);
    if (request) this.remember(ticket);
    return ticket;
  }

  /** Runs one of the device's own changes, such as a start-up sequence. Never rejects. */
  run<V extends Value>(name: string, change: Change<V>, urgent = false): Promise<Outcome> {
    return new Promise((onOutcome) =>
      this.submit(name, change, { caller: { onOutcome }, urgent, alone: true }),
    );
  }

  /** Records a call that never reached a queue. */
  refuse(tool: string, code: string, message: string, refusal?: Refusal): Outcome {
    const outcome = this.rejection(this.nextId(), code, message, refusal);
    this.record({ tool, grant: refusal?.grant, part: refusal?.part }, outcome, true);
    return outcome;
  }

  /** Whether an action holds the resource. */
  isBusy(resource: string): boolean {
    return this.#queues.isBusy(resource);
  }

  /** The action with this id, unless it has ended. */
  ticket(id: string): Ticket | undefined {
    return this.#queues.live.find((ticket) => ticket.id === id);
  }

  /** What is known of an action now. */
  find(id: string): Outcome {
    return this.lookUp(id).outcome;
  }

  /** The same, with the part that it acts on. */
  lookUp(id: string): { outcome: Outcome; part?: string } {
    const ticket = this.ticket(id);
    if (ticket) return { outcome: ticket.pending(), part: ticket.part ?? ownPartOf(ticket) };
    const { outcome, part } = this.history.findAction(id) ?? {};
    return { outcome: outcome ?? this.unknown(id), part };
  }

  /** Cancels every action but the stops, or those that one token asked for. */
  cancelAll(code: string, message: string, grant?: Grant): void {
    for (const ticket of this.#queues.live.toReversed())
      if (!grant || ticket.grant === grant) ticket.cancel(code, message);
  }

  isPressed(): boolean {
    const { live } = this.#queues;
    return live.length > 0 && live.some(isBrief);
  }

  beforeWrites(): void {
    for (const ticket of this.#queues.live)
      if (ticket.request && !ticket.inLedger) this.enterForReplay(ticket);
  }

  enter(ticket: Ticket): void {
    try {
      this.history.begin(ticket, ticket.receipt);
    } catch (thrown) {
      throw notRecorded(thrown);
    }
    ticket.inLedger = true;
  }

  /** A failure costs only the replay: an action that is unsafe to repeat tries again itself. */
  remember(ticket: Ticket): void {
    if (ticket.inLedger || ticket.stage === "ended" || ticket.running?.isOver) return;
    if (this.isPressed()) this.journal.flushSoon();
    else this.enterForReplay(ticket);
  }

  onEnded(ticket: Ticket, outcome: Outcome, delivered: boolean): void {
    if (ticket.unrecorded) return;
    if (!ticket.grant) ticket.part ??= ownPartOf(ticket);
    // Nothing was done or stored under this id, so a retry may use it.
    if (ticket.request && !ticket.inLedger && outcome.envelope.error?.code === "storage_error")
      ticket.request = undefined;
    this.record(ticket, outcome, delivered);
  }

  /**
   * Cancels every action. From then on only urgent ones are taken, which drivers use to make the
   * hardware safe.
   */
  shutDown(): void {
    this.#shuttingDown = true;
    for (const ticket of this.#queues.live.toReversed())
      ticket.abort("shutting_down", SHUTTING_DOWN);
  }

  /** An answer about the action with this id that is not its outcome. It is not recorded. */
  rejection(
    id: string,
    code: string,
    message: string,
    { target, status = "rejected" }: Refusal = {},
  ): Outcome {
    const error = { code, message };
    const envelope = {
      status,
      action_id: id,
      target: target ?? null,
      actual: null,
      elapsed_ms: 0,
      evidence: [],
      error,
    };
    return outcomeOf(envelope, this.#queues.clock.nowMs());
  }

  /** The waits of a token that may only read must not push other ids out of the ledger. */
  private enterForReplay(ticket: Ticket): void {
    if (ticket.grant?.role !== "read") orNull(() => this.enter(ticket));
  }

  private obstacle(
    change: Change,
    cost: ActionCost,
    textBytes: number | undefined,
    inBulk: boolean | undefined,
  ): Envelope["error"] {
    if (this.#shuttingDown) return { code: "shutting_down", message: SHUTTING_DOWN };
    if (
      this.#queues.waitingCount >= MAX_WAITING &&
      this.#queues.waitingFor(change.resource).length >= MAX_WAITING
    ) {
      return {
        code: "queue_full",
        message: `${MAX_WAITING} actions are already waiting for ${change.resource}; call again when some have ended`,
      };
    }
    const fits = this.#memory.fits(cost.waiting, textBytes, inBulk ? ROOM_FOR_OTHERS : NOTHING);
    if (fits && this.#hasRoom?.() !== false) return undefined;
    return {
      code: "out_of_memory",
      message: "the device has no memory for another action until some have ended",
    };
  }

  /**
   * A client that does not wait for its actions can have many, and they show as a busy resource.
   */
  private isInBulk(change: Change, { alone, caller }: SubmitOptions): boolean {
    if (!alone || (!caller && this.isBusy(change.resource))) return true;
    return change.cost?.inBulk === true && this.live.some(({ cost }) => cost.inBulk);
  }

  /**
   * When there is no room for another stop, an identical one that still waits serves for both. So
   * the reserve needs only one place for each thing that can be stopped.
   */
  private stopToShare(
    { resource, stops, cost = HEAVY_ACTION }: Change,
    textBytes?: number,
  ): Ticket | undefined {
    const waitingStops = this.#queues.waitingFor(resource).filter((ticket) => ticket.protected);
    const hasRoom =
      waitingStops.length < MAX_WAITING_STOPS &&
      this.#memory.fits(cost.waiting, textBytes, ROOM_FOR_OTHERS);
    const twin = hasRoom
      ? undefined
      : waitingStops.findLast((ticket) => ticket.change.stops === stops);
    if (!twin) return undefined;
    // What arrived between the two would otherwise run after the new stop, and undo it.
    this.#queues.overtake(resource);
    this.#queues.hurry(twin);
    return twin;
  }

  private unknown(id: string): Outcome {
    const { bootId } = this.journal;
    const number = Number(id.slice(bootId.length + 1));
    const wasGiven = Number.isInteger(number) && number >= 1 && number <= this.#count;
    return id === `${bootId}-${number}` && wasGiven
      ? this.rejection(id, "expired", "the journal does not have it any more")
      : this.rejection(id, "unknown_action", "the journal does not have that id");
  }

  private nextId(): string {
    return `${this.journal.bootId}-${++this.#count}`;
  }

  private record(origin: Origin, outcome: Outcome, delivered: boolean): void {
    this.history.add(origin, outcome, delivered);
    this.ended.notify({ tool: origin.tool, calledAtMs: outcome.calledAtMs, outcome });
  }
}

/** A stop, or a short action that has not had to wait for the flash itself. */
function isBrief({ stage, change, inLedger, gate, protected: isProtected }: Ticket): boolean {
  if (isProtected) return true;
  return stage !== "released" && !inLedger && !gate && orNull(() => change.durationMs)! <= BRIEF_MS;
}

function ownPartOf({ change }: Ticket): string {
  const name = orNull(() => change.details?.().name);
  return typeof name === "string" ? name : change.resource;
}
