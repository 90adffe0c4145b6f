/** What the journal's records say. They are lists, since the names of fields would double them. */
import {
  outcomeOf,
  type Envelope,
  type Evidence,
  type JsonObject,
  type Outcome,
} from "../core/outcome.js";
import type { Role } from "../core/rights.js";
import type { Records } from "./records.js";

/** The cells that can be searched for. */
export const Column = { id: 0, request: 1, part: 2 } as const;

type Head = [
  /** An action's id, or for an event that of the boot. */
  id: string,
  /** As `requestKey` makes it, or empty. */
  request: string,
  part: string,
  caller: string,
  /** Since 1970, or 0 if that was not known. */
  timeMs: number,
  uptimeMs: number,
];

/** Times are in tenths of a millisecond, because a fraction takes XS long to write. */
type PackedAction = [
  ...Head,
  tool: string,
  status: Envelope["status"],
  target: Envelope["target"],
  actual: Envelope["actual"],
  elapsedTenths: number,
  queuedTenths: number | null,
  error: Envelope["error"] | null,
  state: string | null,
  details: Outcome["details"] | null,
  /** Three cells a piece. */
  ...evidence: (string | number)[],
];

export type Packed = PackedAction | [...Head, event: JournalEvent];

/** Anything but an action. */
export interface JournalEvent extends JsonObject {
  readonly type: string;
}

/** Where an action came from. */
export interface Origin {
  readonly tool: string;
  readonly part?: string;
  /** Undefined for the device's own. */
  readonly grant?: { readonly name: string; readonly role?: Role };
  readonly request?: string;
}

export function packAction(
  cells: Records["cells"],
  { tool, part, grant, request }: Origin,
  { envelope, state, details }: Outcome,
  timeMs: number,
  uptimeMs: number,
): string {
  const { queued_ms, evidence } = envelope;
  // XS searches a long list for each global, and again for each member of `Math`.
  const { round } = Math;
  let text = cells(
    envelope.action_id,
    request ?? "",
    part ?? "",
    grant ? grant.name : "device",
    timeMs,
    uptimeMs,
    tool,
    envelope.status,
    envelope.target,
    envelope.actual,
    round(envelope.elapsed_ms * 10),
    queued_ms && round(queued_ms * 10),
    envelope.error,
    state,
    details,
  );
  for (let index = 0; index < evidence.length; index++) {
    const { kind, at_ms, detail } = evidence[index];
    text += `,${cells(kind, round(at_ms * 10), detail)}`;
  }
  return `[${text}]`;
}

/** A query may hold a key, and so may what comes before a URL's host. */
export function withoutUrlSecrets(text: string): string {
  if (!text.includes("://")) return text;
  return text
    .replace(/(:\/\/[^\s"?\\]*)\?(?:[^\s"\\]|\\.)*/g, "$1")
    .replace(/:\/\/[^\s"/\\]*@/g, "://");
}

export function isAction(packed: Packed): packed is PackedAction {
  return typeof packed[6] === "string";
}

/** `startedAtMs` is when this boot began, by the firmware's clock. */
export function outcomeIn(packed: PackedAction, startedAtMs: number): Outcome {
  const [action_id, , , , , uptimeMs, , status, target, actual, ...rest] = packed;
  const [elapsed, queued, error, state, details, ...cells] = rest;
  const evidence: Evidence[] = [];
  for (let at = 0; at < cells.length; at += 3) {
    const [kind, tenths, detail] = cells.slice(at, at + 3) as [string, number, string];
    evidence.push({ kind, at_ms: tenths / 10, detail });
  }
  const envelope = {
    status,
    action_id,
    target,
    actual,
    elapsed_ms: elapsed / 10,
    queued_ms: queued === null ? undefined : queued / 10,
    evidence,
    error: error ?? undefined,
  };
  const calledAtMs = startedAtMs + uptimeMs - Math.round(elapsed / 10);
  return outcomeOf(envelope, calledAtMs, state ?? undefined, details ?? undefined);
}

/** As `get_history` gives it. */
export function entryOf(packed: Packed): JsonObject {
  const [id, , part, caller, timeMs, uptime_ms] = packed;
  const when = { time: dateOf(timeMs), boot: id.split("-")[0], uptime_ms };
  if (!isAction(packed)) return { ...packed[6], caller: caller || undefined, ...when };
  const { envelope, state } = outcomeIn(packed, 0);
  const name = part || null;
  return { type: "action", name, state, ...envelope, tool: packed[6], caller, ...when };
}

function dateOf(timeMs: number): string | null {
  // oxlint-disable-next-line no-restricted-globals -- it only writes a date out
  return timeMs ? new Date(timeMs).toISOString() : null;
}
