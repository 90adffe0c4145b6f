import type { Clock, Timer } from "./clock.js";
import type { Action, Change } from "./change.js";
import { ActionError, type Evidence, type EvidenceKind } from "./outcome.js";
import { asActionError, conclude, judge, type Verdict } from "./verdict.js";
import { Waits } from "./waits.js";

export const MAX_EVIDENCE = 12;
const MAX_KIND_CHARS = 32;
const MAX_DETAIL_CHARS = 200;
/**
 * XS runs promise jobs as tasks between timers, so a driver needs several turns to unwind or to
 * finish.
 */
const UNWIND_MS = 50;
/** A deadline that fires this late was held up with the whole task, and so was the driver. */
const HELD_UP_MS = 5;

/** Made once, since an error's stack takes long to record. */
const ENDED = new ActionError("ended", "the action has ended");

/** The call that a running action belongs to. */
export interface Owner {
  readonly id: string;
  readonly change: Change;
  readonly recordsFirst?: true;
  /** Since the call arrived. */
  elapsedMs(): number;
  /** Asks for a call of `checkDeadline` by then. */
  checkBy(atMs: number): void;
  progressed(done: number, total?: number, message?: string): void;
  record(): void;
  released(): void;
  answered(verdict: Verdict): void;
  ended(verdict: Verdict): void;
}

/**
 * One change from its start to its verdict. XS charges each instance a slot for a #method, so it
 * has none.
 */
export class RunningAction extends Waits implements Action {
  readonly evidence: Evidence[] = [];
  declare readonly queuedMs: number;
  private dueAtMs = Infinity;
  /** Set once a deadline that came late has given the driver a last chance. */
  declare private lastChanceUntilMs?: number;
  declare private unwindTimer?: Timer;
  private stage: "running" | "answered" | "ended" = "running";

  constructor(
    private readonly owner: Owner,
    clock: Clock,
    private readonly graceMs: number,
  ) {
    super(clock);
    this.queuedMs = owner.elapsedMs();
  }

  get id(): string {
    return this.owner.id;
  }

  start(): void {
    const { change } = this.owner;
    try {
      this.expect(change.durationMs);
      if (this.owner.recordsFirst) this.record();
      const work = change.run(this);
      const awaited = work && work === (this.stepper as unknown) ? work : Promise.resolve(work);
      awaited.then(
        () => this.end(undefined),
        (thrown) => this.failed(thrown),
      );
    } catch (thrown) {
      this.failed(thrown);
    }
  }

  /** Whether it is known to have ended, even if its owner has not been told yet. */
  get isOver(): boolean {
    return this.stage === "ended" || this.stepper?.hasEnded === true;
  }

  record(): void {
    this.owner.record();
  }

  observed(kind: EvidenceKind, detail: string): void {
    if (this.interruption) throw this.interruption;
    if (!kind || kind.length > MAX_KIND_CHARS)
      this.fail("exception", `a kind of evidence has 1 to ${MAX_KIND_CHARS} characters`);
    if (this.evidence.length === MAX_EVIDENCE)
      this.fail("exception", `more than ${MAX_EVIDENCE} pieces of evidence`);
    this.evidence.push({
      kind,
      at_ms: this.owner.elapsedMs(),
      detail: detail.length <= MAX_DETAIL_CHARS ? detail : detail.slice(0, MAX_DETAIL_CHARS),
    });
  }

  expect(durationMs: number): void {
    this.setDeadline(this.clock.nowMs() + this.graceMs, durationMs);
  }

  extend(durationMs: number): void {
    this.setDeadline(this.dueAtMs, durationMs);
  }

  progress(done: number, total?: number, message?: string): void {
    this.owner.progressed(done, total, message);
  }

  release(): void {
    this.owner.released();
  }

  answer(): void {
    if (this.interruption) throw this.interruption;
    if (this.stage !== "running") return;
    const verdict = judge(this.owner.change, this.evidence, undefined);
    if (verdict.error) this.fail(verdict.error.code, verdict.error.message);
    this.stage = "answered";
    this.owner.answered(verdict);
  }

  cancel(code: string, message: string): void {
    this.stop(new ActionError(code, message, { status: "cancelled" }));
  }

  fail(code: string, message: string): never {
    throw new ActionError(code, message);
  }

  reject(code: string, message: string): never {
    throw new ActionError(code, message, { status: "rejected" });
  }

  /** Ends the action if its deadline is no later than `atMs`. Returns when to check again. */
  checkDeadline(atMs: number): number {
    if (this.interruption) return Infinity;
    const dueAtMs = this.lastChanceUntilMs ?? this.dueAtMs;
    if (dueAtMs > atMs) return dueAtMs;
    const nowMs = this.clock.nowMs();
    if (nowMs - dueAtMs >= HELD_UP_MS && this.lastChanceUntilMs === undefined)
      return (this.lastChanceUntilMs = nowMs + UNWIND_MS);
    this.timeOut();
    return Infinity;
  }

  private setDeadline(fromMs: number, durationMs: number): void {
    if (this.interruption) return;
    if (!(durationMs >= 0 && durationMs < Infinity))
      this.fail("exception", `a duration of ${durationMs} ms`);
    const wasDueAtMs = this.dueAtMs;
    this.dueAtMs = fromMs + durationMs;
    this.lastChanceUntilMs &&= undefined;
    if (this.dueAtMs < wasDueAtMs) this.owner.checkBy(this.dueAtMs);
  }

  private timeOut(): void {
    const awaited = (this.newest ?? this.stepper)?.awaited ?? "the driver to finish";
    const message = `waited ${Math.round(this.owner.elapsedMs() - this.queuedMs)} ms for ${awaited}`;
    this.stop(new ActionError("deadline", message, { status: "timeout" }));
  }

  private stop(reason: ActionError): void {
    if (this.interruption) return;
    // The driver unwinds first. The timer ends one that awaits a promise of its own, which may
    // never settle.
    this.unwindTimer = this.clock.after(UNWIND_MS, this.end.bind(this, reason));
    this.interrupt(reason);
  }

  private failed(thrown: unknown): void {
    this.end(asActionError(thrown));
  }

  private end(error: ActionError | undefined): void {
    if (this.stage === "ended") return;
    this.stage = "ended";
    this.unwindTimer?.cancel();
    const verdict = conclude(this.owner.change, this.evidence, this.interruption ?? error);
    this.interrupt(error ?? ENDED);
    this.owner.ended(verdict);
  }
}
