import type { ActionCost } from "./limits.js";
import type { ActionError, EvidenceKind, Json, Value } from "./outcome.js";

/**
 * One change to the hardware: how to make it, and how to see it. It is `confirmed` only if `run`
 * returns before the deadline, every kind in `evidence` was observed, and a last `read` matches
 * `target`.
 */
export interface Change<V extends Value = Value> {
  /** Changes to one resource run one at a time, in order of arrival. */
  readonly resource: string;
  /** A getter may decide it when the change starts, as a button's relative step does. */
  readonly target: V;
  /** The known physical duration. The deadline is this plus the profile's `deadline_ms`. */
  readonly durationMs: number;
  readonly evidence: readonly [EvidenceKind, ...EvidenceKind[]];
  /**
   * Set if the change only makes things safer, to name what it stops. A stop is never refused or
   * cancelled by its client, and waits at most 500 ms. Two stops with the same resource and name
   * must do the same.
   */
  readonly stops?: string;
  /** Set for a stop that does not wait at all: what is ahead of it is cancelled as it arrives. */
  readonly overtakes?: boolean;
  /**
   * Acts, waits and records evidence. A timeout or a cancellation rejects the wait in progress, and
   * it cannot wait again.
   */
  run(action: Action): Thenable | void;
  /**
   * Puts the output at its safe level at once. Called when a change that has started ends as
   * `failed`, `timeout` or `cancelled`, even if `run` had returned, and before `actual` is read and
   * the next change starts. A stop that cannot start in time gets this call, with "cancelled",
   * before its `run`.
   */
  makeSafe?(status: "failed" | "timeout" | "cancelled"): void;
  /** Called once if the change ends as `confirmed`, such as to store the new state. */
  onConfirmed?(): void;
  /**
   * Reads the hardware now; null if it cannot tell. Leave it out when there is no sensor: the
   * result is `unverified`.
   */
  read?(): V | null;
  /** Equality with `target` by default. */
  matches?(actual: V): boolean;
  /** `actual` in words, such as "the volume is 60". */
  describe?(actual: V): string;
  /** Without `read`: what the output was set to, in words, such as "relay lamp was switched on". */
  describeOutput?(): string;
  /** How far it is, in words, for whoever asks before it has ended. */
  describeProgress?(): string | undefined;
  /** Set if `run` will answer its caller before it ends. */
  readonly answersEarly?: boolean;
  /** The XS heap that it needs at worst. The default allows for a change made of closures. */
  readonly cost?: ActionCost;
  /** Further fields for the envelope, taken with `read`. */
  details?(): Readonly<Record<string, Json | undefined>>;
  /** Promises that `details` gives a fresh, small object, which then need not be checked. */
  readonly hasPlainDetails?: boolean;
  /** What it waits for once it is first in its queue, before it starts. */
  readonly gate?: Gate;
  /** What it makes, for the answer to its call alone. */
  readonly attachment?: Attachment;
}

/** A file that is too long for the heap, such as a recording. */
export interface Attachment {
  /** Of MCP content. */
  readonly type: string;
  readonly mimeType: string;
  /** Set for as long as somebody wants it. */
  recipient: Recipient | undefined;
  /** More of its base64, as `Pieces` give it. */
  pull(hurries?: boolean): Uint8Array | null | undefined;
  /** It will not be read. */
  discard(): void;
}

export interface Recipient {
  /** Begins the answer with the attachment, before the action has ended. It may be called again. */
  sendEarly(): void;
}

/** Such as a person's press. */
export interface Gate {
  /** Completes "waiting for …". */
  readonly awaited: string;
  /** Calls back in a later task: with nothing to let the change start, or with its rejection. */
  watch(waiter: { onGate(refusal?: ActionError): void }): void;
  close(): void;
}

/** A promise, or anything else that can be awaited. */
export interface Thenable {
  then(onDone: () => void, onFailed: (error: unknown) => void): unknown;
}

/** Starts to listen for an event, and returns its own undoing, which runs however the wait ends. */
export type Subscribe<T> = (
  resolve: (value: T) => void,
  reject: (error: unknown) => void,
) => () => void;

/**
 * What a running change may do. Once the action has been stopped, `observed` throws and every wait
 * rejects.
 */
export interface Action {
  readonly id: string;
  /**
   * Puts the action on record in flash, so that a power cut cannot make a retry repeat it. Call it
   * before the first pin moves. If that fails, it throws, and the action is `rejected`. A maker's
   * tool needs no call of this unless it says `idempotentHint: true`.
   */
  record(): void;
  /** Records evidence. Call it only with what was just read from the hardware. */
  observed(kind: EvidenceKind, detail: string): void;
  sleep(durationMs: number): Promise<void>;
  /**
   * Probes now, then every `everyMs`, until the probe gives anything but undefined, null or false,
   * or throws.
   */
  poll<T>(awaited: string, everyMs: number, probe: () => T | undefined | null | false): Promise<T>;
  /**
   * Waits for an event. `awaited` names it in the message of a timeout, such as "the DMA ring to
   * drain".
   */
  event<T = void>(awaited: string, subscribe: Subscribe<T>): Promise<T>;
  /**
   * Moves the deadline to `durationMs` plus `deadline_ms` from now, for a duration that was unknown
   * at the start.
   */
  expect(durationMs: number): void;
  /**
   * Moves the deadline later by `durationMs`. Unlike `expect`, it does not give back time that has
   * been lost.
   */
  extend(durationMs: number): void;
  /** Tells a waiting caller how far the change is. `done` must rise. */
  progress(done: number, total?: number, message?: string): void;
  /** Lets the next change on the resource start while this one goes on. */
  release(): void;
  /**
   * Answers the caller now, by the same rule as at the end, while the change goes on; `get_action`
   * gives its end. Throws if the rule is not met.
   */
  answer(): void;
  /** Ends the action as `cancelled`. For whoever replaces or stops it. */
  cancel(code: string, message: string): void;
  /** Ends the action as `failed`: the hardware refused or contradicted the change. */
  fail(code: string, message: string): never;
  /** Ends the action as `rejected`. Only before anything was touched. */
  reject(code: string, message: string): never;
}
