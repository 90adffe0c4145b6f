import type { DriverContext } from "../core/context.js";
import { messageOf } from "../core/errors.js";
import type { Json, Outcome, Status } from "../core/outcome.js";
import type { Reading, Sample } from "../core/readings.js";
import { asActionError } from "../core/verdict.js";
import { CHATTER_MS } from "../io/debounced-input.js";
import { Ring } from "../journal/rings.js";
import { TRIGGERS, type CallProfile, type InputProfile } from "./profile.js";

export const CHATTERS = "it keeps moving and does not come to rest";

/** A debounced contact, as a reading and as the cause of calls that the device makes by itself. */
export abstract class Input implements Reading {
  /** The last state at rest. Undefined until the first, which is no event. */
  #active: boolean | undefined;
  #isReadable = true;
  #lastCall: { tool: string; action_id: string; status: Status; error?: string } | undefined;

  constructor(
    protected readonly context: DriverContext,
    readonly name: string,
    readonly profile: InputProfile,
  ) {}

  abstract since(atMs: number): Sample | undefined;
  abstract close(): void;

  get description(): string | undefined {
    return this.profile.description;
  }

  get unit(): null {
    return null;
  }

  get digits(): number {
    return 0;
  }

  get windowMs(): number {
    return 0;
  }

  get delayMs(): number {
    return CHATTER_MS + 2 * this.profile.debounce_ms;
  }

  latest(): Sample {
    const atMs = this.context.clock.nowMs();
    return this.since(-Infinity) ?? { value: null, atMs, error: "it has only just moved" };
  }

  /** Hears the state after each burst of edges, and null if there is none to be had. */
  onRest(active: boolean | null): void {
    const was = this.#active;
    const isNews = active === null ? this.#isReadable : active !== was || !this.#isReadable;
    this.#isReadable = active !== null;
    this.#active = active ?? was;
    const call = active ? this.profile.on_active : this.profile.on_idle;
    if (call && active !== null && was === !active) this.make(call);
    // After the call, which may be a stop.
    if (isNews && was !== undefined) this.note(active);
    if (isNews) this.context.readings.changed.notify();
  }

  /** Hears how a call of its own ended. */
  onOutcome({ envelope: { action_id, status, error } }: Outcome): void {
    if (this.#lastCall?.action_id === action_id)
      this.#lastCall = { ...this.#lastCall, status, error: error?.code };
  }

  status(): Json {
    return { active: this.latest().value, last_call: this.#lastCall };
  }

  warning(): string | undefined {
    const sample = this.since(-Infinity);
    if (sample?.value === null) return `input ${this.name} cannot be read: ${sample.error}`;
    for (const trigger of TRIGGERS) {
      const call = this.profile[trigger];
      try {
        if (call?.extension) this.context.tools.changeFor(call.tool, call.arguments);
      } catch (thrown) {
        return `inputs.${this.name}.${trigger} cannot be run: ${messageOf(thrown)}`;
      }
    }
    return undefined;
  }

  private note(active: boolean | null): void {
    const { name } = this;
    const { journal } = this.context;
    if (journal.admits("inputs", name))
      journal.note(Ring.events, { type: "input", name, active }, { part: name });
  }

  private make({ tool, arguments: args }: CallProfile): void {
    const { actions, tools, log } = this.context;
    log(`input ${this.name} calls ${tool}`);
    let outcome: Outcome;
    try {
      const options = { caller: this, alone: true, isApproved: true };
      const { action_id } = actions.submit(tool, tools.changeFor(tool, args), options).receipt
        .envelope;
      // It may have ended already.
      outcome = actions.find(action_id);
    } catch (thrown) {
      const error = asActionError(thrown);
      outcome = actions.refuse(tool, error.code, messageOf(error));
    }
    this.#lastCall = { tool, action_id: outcome.envelope.action_id, status: "accepted" };
    this.onOutcome(outcome);
  }
}
