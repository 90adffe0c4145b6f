import type { Action, Thenable } from "./change.js";
import { ActionError } from "./outcome.js";
import type { Timer } from "./clock.js";
import type { DriverContext } from "./context.js";
import type { Waits } from "./waits.js";

/** A timer that is later than this has waited for other work. */
const ON_TIME_MS = 5;
/** The chip's watchdog ends any longer stall. */
const LONGEST_STALL_MS = 5000;

/**
 * A change as a series of looks at the hardware. In XS that costs a fraction of what async
 * functions would.
 */
export interface Steps {
  /** Names the next step's condition in the message of a timeout. */
  readonly awaited: string;
  /** Acts or looks. Returns when to be called again, by the clock, or nothing once it is done. */
  step(action: Action, nowMs: number): number | undefined;
  /** Runs however the steps end. */
  leave?(): void;
}

/**
 * Runs steps, and keeps their deadline. Time in which the task was held up does not count against
 * the hardware, and a timeout comes only after a last look. The action's own deadline, moved back
 * by the longest stall, is the backstop. It can be awaited, but makes no promise and needs no job.
 */
export class Stepper implements Thenable {
  // `declare` spares XS a call that would set each field to undefined.
  declare readonly action: Action;
  declare private readonly context: DriverContext;
  declare private readonly steps: Steps;
  declare private wakeAtMs: number;
  declare private allowedMs: number;
  declare private dueAtMs: number;
  declare private timer?: Timer;
  declare private onDone?: () => void;
  declare private onFailed?: (error: unknown) => void;
  declare private end?: "done" | { readonly error: unknown };

  constructor(context: DriverContext, action: Action, steps: Steps) {
    this.action = action;
    this.context = context;
    this.steps = steps;
  }

  get awaited(): string {
    return this.steps.awaited;
  }

  get hasEnded(): boolean {
    return this.end !== undefined;
  }

  run(durationMs: number): Thenable {
    const waits = this.action as Action & Waits;
    waits.stepper = this;
    const nowMs = (this.wakeAtMs = this.context.clock.nowMs());
    this.expect(durationMs, nowMs);
    if (waits.interruption) this.fail(waits.interruption);
    else this.look(nowMs);
    return this;
  }

  then(onDone: () => void, onFailed: (error: unknown) => void): void {
    this.onDone = onDone;
    this.onFailed = onFailed;
    if (this.end) this.tell();
  }

  fail(error: unknown): void {
    if (!this.end) this.finish({ error });
  }

  /** As `Action.expect`. */
  expect(durationMs: number, nowMs = this.context.clock.nowMs()): void {
    this.dueAtMs = nowMs + (this.allowedMs = durationMs + this.context.profile.deadline_ms);
    this.action.expect(durationMs + LONGEST_STALL_MS);
  }

  /** Brings the next step forward to this time, if it was planned for later. */
  wakeBy(atMs: number): void {
    if (this.end || atMs >= this.wakeAtMs) return;
    this.timer?.cancel();
    this.wakeAt(atMs);
  }

  private wakeAt(atMs: number): void {
    const { clock } = this.context;
    this.wakeAtMs = atMs;
    // The floor keeps a rounding error from becoming a busy loop.
    this.timer = clock.after(Math.max(0.001, atMs - clock.nowMs()), () => this.look());
  }

  private look(nowMs = this.context.clock.nowMs()): void {
    const lateMs = nowMs - this.wakeAtMs;
    if (lateMs > ON_TIME_MS) this.dueAtMs += lateMs;
    // A timer may round down, and a step that calls `wakeBy` would then set a second one.
    else if (lateMs < 0) this.wakeAtMs = nowMs;
    let nextAtMs: number | undefined;
    try {
      nextAtMs = this.steps.step(this.action, nowMs);
    } catch (error) {
      return this.fail(error);
    }
    if (this.end) return;
    if (nextAtMs === undefined) return this.finish("done");
    if (nowMs < this.dueAtMs) return this.wakeAt(Math.min(nextAtMs, this.dueAtMs));
    const message = `waited ${Math.round(this.allowedMs)} ms for ${this.awaited}`;
    this.fail(new ActionError("deadline", message, { status: "timeout" }));
  }

  private finish(end: NonNullable<Stepper["end"]>): void {
    this.end = end;
    this.timer?.cancel();
    try {
      this.steps.leave?.();
    } catch (error) {
      if (end === "done") this.end = { error };
    }
    if (this.onDone) this.tell();
  }

  /** A failure is told from a fresh stack, since whoever cancels may be halfway through its work. */
  private tell(): void {
    const { end } = this;
    if (end === "done") this.onDone!();
    else void Promise.resolve().then(() => this.onFailed!(end!.error));
  }
}
