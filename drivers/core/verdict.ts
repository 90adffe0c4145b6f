import { messageOf, orNull } from "./errors.js";
import type { Change } from "./change.js";
import {
  ActionError,
  checkedDetails,
  type Envelope,
  type Evidence,
  type Json,
  type Status,
  type Value,
} from "./outcome.js";

export interface Verdict {
  readonly status: Status;
  readonly actual: Value | null;
  readonly state?: string;
  readonly error?: Envelope["error"];
  readonly details?: Readonly<Record<string, Json | undefined>>;
}

/** The only place that says `confirmed`, and the only one that fills `actual`. */
export function judge(
  change: Change,
  evidence: readonly Evidence[],
  ended: ActionError | undefined,
): Verdict {
  let actual: Value | null = null;
  let state: string | undefined;
  let details: Verdict["details"];
  let error = ended;
  let hasSensor = false;
  try {
    details = change.hasPlainDetails ? change.details?.() : checkedDetails(change.details?.());
    hasSensor = !!change.read;
    actual = hasSensor ? readValue(change) : null;
    if (actual !== null)
      state = messageOf(change.describe?.(actual) ?? `${change.resource} reads ${actual}`);
    error ??= reasonNotShown(change, evidence);
    if (hasSensor) error ??= reasonNotMatched(change, actual, state);
    else if (!error && change.describeOutput) state = messageOf(change.describeOutput());
  } catch (thrown) {
    error ??= asActionError(thrown);
  }
  if (!error) return { status: hasSensor ? "confirmed" : "unverified", actual, state, details };
  // Evidence means that something was touched, which `rejected` would deny.
  const status = error.status === "rejected" && evidence.length > 0 ? "failed" : error.status;
  return { status, actual, state, details, error: { code: error.code, message: messageOf(error) } };
}

/**
 * The verdict on a change that has started. Unless it succeeded, the output is made safe and then
 * read again.
 */
export function conclude(
  change: Change,
  evidence: readonly Evidence[],
  ended: ActionError | undefined,
): Verdict {
  const verdict = judge(change, evidence, ended);
  const { status, error } = verdict;
  // The hardware was observed, so a fault in this hook does not change the verdict.
  if (change.onConfirmed && status === "confirmed") orNull(() => change.onConfirmed?.());
  if (
    !error ||
    !change.makeSafe ||
    (status !== "failed" && status !== "timeout" && status !== "cancelled")
  )
    return verdict;
  let { message } = error;
  try {
    change.makeSafe(status);
  } catch (thrown) {
    message += `; it could not be made safe: ${messageOf(thrown)}`;
  }
  return judge(change, evidence, new ActionError(error.code, message, { status }));
}

export function asActionError(thrown: unknown): ActionError {
  return thrown instanceof ActionError ? thrown : new ActionError("exception", messageOf(thrown));
}

/** Null if a getter cannot tell it yet. */
export function targetOf(change: Change): Value | null {
  try {
    const { target } = change;
    return isValue(target) ? target : null;
  } catch {
    return null;
  }
}

function readValue(change: Change): Value | null {
  const value = change.read?.() ?? null;
  if (value === null || isValue(value)) return value;
  throw new ActionError(
    "exception",
    "read() must return a string, a finite number, a boolean or null",
  );
}

function isValue(value: unknown): boolean {
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

function reasonNotShown(change: Change, evidence: readonly Evidence[]): ActionError | undefined {
  const kinds = change.evidence;
  let missing: string | undefined;
  // By index, because callbacks and iterators take XS several times as long.
  for (let index = 0; index < kinds.length && !missing; index++) {
    let at = 0;
    while (at < evidence.length && evidence[at].kind !== kinds[index]) at++;
    if (at === evidence.length) missing = kinds[index];
  }
  if (!missing && evidence.length > 0) return undefined;
  return new ActionError(
    "no_evidence",
    `the driver ended without observing ${missing ?? "anything"}`,
  );
}

function reasonNotMatched(
  change: Change,
  actual: Value | null,
  state: string | undefined,
): ActionError | undefined {
  if (actual === null)
    return new ActionError("unreadable", `${change.resource} could not be read back at the end`);
  // Not by truthiness: an async `matches` returns a promise.
  if (change.matches ? change.matches(actual) === true : actual === change.target) return undefined;
  return new ActionError("mismatch", `${change.target} was asked for, but at the end ${state}`);
}
