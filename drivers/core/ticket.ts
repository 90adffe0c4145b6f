import type { Clock } from "./clock.js";
import { orNull } from "./errors.js";
import type { ActionCost } from "./limits.js";
import type { Change, Gate } from "./change.js";
import { ActionError, outcomeOf, type Outcome } from "./outcome.js";
import type { Grant } from "./rights.js";
import { RunningAction, type Owner } from "./running-action.js";
import { judge, targetOf, type Verdict } from "./verdict.js";

const NOBODY: readonly Caller[] = Object.freeze([]);
const NOT_ENDED: Verdict = Object.freeze({ status: "accepted", actual: null });

/** Whoever waits for an action. Neither callback may throw. */
export interface Caller {
  /** It asked for the action, and did not only ask about it. */
  readonly wantsIt?: boolean;
  onOutcome(outcome: Outcome): void;
  onProgress?(done: number, total?: number, message?: string): void;
}

/** What a ticket needs of the queues that hold it. */
export interface Scheduler {
  readonly clock: Clock;
  readonly graceMs: number;
  readonly deadlines: { checkBy(atMs: number): void };
  readonly keeper: Keeper;
  released(ticket: Ticket): void;
  ended(ticket: Ticket, outcome: Outcome, delivered: boolean): void;
}

/** Whoever keeps the record of actions. */
export interface Keeper {
  /** Throws an `ActionError` unless the ledger has the action now. */
  enter(ticket: Ticket): void;
  /** A retry of the action's call must find it, even after a power cut. */
  remember(ticket: Ticket): void;
  onEnded(ticket: Ticket, outcome: Outcome, delivered: boolean): void;
}

/**
 * One change from its arrival to its one outcome. Many may wait, so it is small until it starts.
 */
export class Ticket implements Owner {
  // `declare` spares XS a call that would set each field to undefined first.
  declare readonly id: string;
  declare readonly tool: string;
  declare readonly change: Change;
  declare readonly cost: ActionCost;
  declare private readonly scheduler: Scheduler;
  declare private caller: Caller | undefined;
  declare readonly calledAtMs: number;
  /** `released`: it goes on without its resource. Only the queues set this. */
  declare stage: "waiting" | "holding" | "released" | "ended";
  declare running?: RunningAction;
  /** For a stop, or one of the device's own safety changes. Nothing but a shut-down cancels it. */
  declare protected?: "patient" | "hurried";
  /** Arguments of a stop that were left out, in words. */
  declare ignored?: string;
  /** The heap that the text of its arguments takes. */
  declare textBytes?: number;
  /** Its client had other work under way. */
  declare inBulk?: true;
  declare unrecorded?: true;
  /** Undefined for the device's own. */
  declare grant?: Grant;
  declare part?: string;
  /** As `requestKey` makes it, if the call had a `request_id`. */
  declare request?: string;
  /** Its call did not wait, or became a task, so a retry that gives up does not cancel it. */
  declare leftToRun?: true;
  /** It must be in the ledger before it runs. */
  declare recordsFirst?: true;
  declare inLedger?: true;
  /** Until it has opened. */
  declare gate?: Gate;
  /** What its caller was answered before its end, as JSON, for a retry of that call. */
  declare private earlyAnswer?: string;
  declare private isAtGate?: true;
  declare private followers?: readonly Caller[];

  constructor(
    id: string,
    tool: string,
    change: Change,
    cost: ActionCost,
    scheduler: Scheduler,
    caller: Caller | undefined,
  ) {
    this.id = id;
    this.tool = tool;
    this.change = change;
    this.cost = cost;
    this.scheduler = scheduler;
    this.caller = caller;
    this.stage = "waiting";
    this.calledAtMs = scheduler.clock.nowMs();
  }

  /** The answer to a call that does not wait: it claims nothing. */
  get receipt(): Outcome {
    return this.outcome(NOT_ENDED, undefined);
  }

  get followerCount(): number {
    return this.followers?.length ?? 0;
  }

  /** What is known while it has not ended. */
  pending(): Outcome {
    const state = this.gate
      ? `it is waiting for ${this.gate.awaited}`
      : (orNull(() => this.change.describeProgress?.()) ?? undefined);
    return this.outcome({ ...NOT_ENDED, state }, this.running);
  }

  /** What the call that asked for it was answered, if that was before its end. */
  get answer(): Outcome | undefined {
    return this.earlyAnswer === undefined ? undefined : (JSON.parse(this.earlyAnswer) as Outcome);
  }

  /** Whether a call that asked for it still waits, or left it to run. */
  get isWanted(): boolean {
    if (this.leftToRun) return true;
    return this.caller !== undefined || (this.followers ?? NOBODY).some(({ wantsIt }) => wantsIt);
  }

  /** Adds a caller who waits for the end. */
  follow(follower: Caller): void {
    this.followers = [...(this.followers ?? NOBODY), follower];
  }

  /** The caller waits no longer. The action goes on. */
  leave(caller: Caller): void {
    if (this.caller === caller) this.caller = undefined;
    else this.followers &&= this.followers.filter((other) => other !== caller);
  }

  /** For a ticket with a `gate`, when it is first in its queue. */
  awaitGate(): void {
    if (this.isAtGate) return;
    this.isAtGate = true;
    this.gate!.watch(this);
    this.progressed(0, undefined, `Waiting for ${this.gate!.awaited}`);
  }

  onGate(refusal?: ActionError): void {
    this.gate?.close();
    this.gate = undefined;
    if (refusal) this.ended(judge(this.change, [], refusal));
    else this.released();
  }

  record(): void {
    if (!this.inLedger && this.grant && !this.protected) this.scheduler.keeper.enter(this);
  }

  start(): void {
    this.running = new RunningAction(this, this.scheduler.clock, this.scheduler.graceMs);
    this.running.start();
  }

  /** Does nothing to a stop, since cancelling one would make things less safe. */
  cancel(code: string, message: string): void {
    if (!this.protected) this.abort(code, message);
  }

  abort(code: string, message: string): void {
    if (this.running) this.running.cancel(code, message);
    else if (this.stage === "waiting")
      this.onGate(new ActionError(code, message, { status: "cancelled" }));
  }

  elapsedMs(): number {
    return Math.round((this.scheduler.clock.nowMs() - this.calledAtMs) * 10) / 10;
  }

  checkBy(atMs: number): void {
    this.scheduler.deadlines.checkBy(atMs);
  }

  progressed(done: number, total?: number, message?: string): void {
    this.caller?.onProgress?.(done, total, message);
    for (const follower of this.followers ?? NOBODY) follower.onProgress?.(done, total, message);
  }

  released(): void {
    this.scheduler.released(this);
  }

  answered(verdict: Verdict): void {
    const { caller } = this;
    this.caller = undefined;
    const outcome = this.outcome(verdict, this.running);
    caller?.onOutcome(outcome);
    if (!this.request) return;
    this.earlyAnswer = JSON.stringify(outcome);
    for (const copy of (this.followers ?? NOBODY).filter(({ wantsIt }) => wantsIt)) {
      this.leave(copy);
      copy.onOutcome(outcome);
    }
    this.scheduler.keeper.remember(this);
  }

  ended(verdict: Verdict): void {
    const outcome = this.outcome(verdict, this.running);
    const { caller, followers } = this;
    this.caller = undefined;
    if (followers) this.followers = undefined;
    // Replies go out before the next action touches the hardware.
    caller?.onOutcome(outcome);
    if (followers) for (const follower of followers) follower.onOutcome(outcome);
    this.scheduler.ended(this, outcome, caller !== undefined || Boolean(followers?.length));
  }

  private outcome(
    { status, actual, state, error, details }: Verdict,
    running: RunningAction | undefined,
  ): Outcome {
    const envelope = {
      status,
      action_id: this.id,
      target: targetOf(this.change),
      actual,
      elapsed_ms: this.elapsedMs(),
      queued_ms: running?.queuedMs,
      // An action that has been stopped or has ended adds no more.
      evidence: running?.interruption ? running.evidence : (running?.evidence.slice() ?? []),
      error,
    };
    const { ignored } = this;
    return outcomeOf(envelope, this.calledAtMs, state, ignored ? { ...details, ignored } : details);
  }
}
