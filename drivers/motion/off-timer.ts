import type { Change } from "../action/change.js";
import type { Json, Outcome } from "../action/outcome.js";
import type { Timer } from "../clock.js";
import type { DriverContext } from "../context.js";

/** A relay's timed switch-off. It belongs to the device, and outlives the call and the client that asked for it. */
export class OffTimer {
  readonly #context: DriverContext;
  readonly #name: string;
  readonly #cut: () => Change<boolean>;
  #timer: Timer | undefined;
  #dueAtMs = Infinity;
  #lastId: string | undefined;
  #lastStatus: string | undefined;

  /** `cut` drops the coil at once, whatever the queue holds, and returns the change that confirms it. */
  constructor(context: DriverContext, name: string, cut: () => Change<boolean>) {
    this.#context = context;
    this.#name = name;
    this.#cut = cut;
  }

  get dueInMs(): number | undefined {
    return this.#timer && Math.max(0, Math.round(this.#dueAtMs - this.#context.clock.nowMs()));
  }

  /** The latest switch-off, for the status. */
  get last(): Json | undefined {
    return this.#lastId && { action_id: this.#lastId, status: this.#lastStatus };
  }

  /** Replaces any earlier time. Infinity is never. */
  set(dueAtMs: number): void {
    const { clock } = this.#context;
    this.#timer?.cancel();
    this.#dueAtMs = dueAtMs;
    this.#timer = dueAtMs < Infinity ? clock.after(dueAtMs - clock.nowMs(), () => this.fire()) : undefined;
  }

  private fire(): void {
    this.#timer = undefined;
    this.#lastStatus = "accepted";
    const caller = { onOutcome: (outcome: Outcome) => this.report(outcome) };
    // Urgent: it runs before every call that is still waiting, so it undoes none of them.
    const { receipt } = this.#context.actions.submit("timed_switch_off", this.#cut(), { caller, urgent: true });
    this.#lastId = receipt.envelope.action_id;
  }

  private report({ envelope: { status, error } }: Outcome): void {
    this.#lastStatus = status;
    this.#context.log(`timed switch-off of relay ${this.#name}: ${status}${error ? `: ${error.message}` : ""}`);
  }
}
