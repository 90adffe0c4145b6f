import {
  Column,
  isAction,
  outcomeIn,
  packAction,
  withoutUrlSecrets,
  type JournalEvent,
  type Origin,
  type Packed,
} from "../journal/entries.js";
import type { Journal } from "../journal/journal.js";
import { OPEN_RECORDS } from "../journal/records.js";
import { MAX_TEXT_BYTES, NEWEST, Ring } from "../journal/rings.js";
import type { Memory } from "./memory.js";
import { outcomeOf, type Outcome } from "./outcome.js";
import { RecentOutcomes } from "./recent-outcomes.js";

const SHORT_DETAIL_CHARS = 40;
/** Switch-offs of the device's own that clients' actions may have earned a place for. */
const MAX_FOLLOW_UPS = 32;
/** The ledger comes last: it says only that an action began. */
const SEARCHED_RINGS = [Ring.actions, Ring.refusals, Ring.events, Ring.ledger] as const;

/** An action that has ended, or a call that was refused. */
export interface Ended extends Origin {
  /** Undefined for a call that never reached a queue. */
  readonly change?: { readonly hasPlainDetails?: boolean };
  /** It has a record in the ledger. */
  readonly inLedger?: true;
  readonly protected?: unknown;
}

/** What is known of an earlier call. */
export interface Found {
  readonly part: string | undefined;
  readonly request: string;
  /** One of these two. */
  readonly outcome?: Outcome;
  readonly event?: JournalEvent;
}

/** The outcomes of ended actions: in the journal, and in memory what is not whole there. */
export class History {
  readonly #journal: Journal;
  readonly #memory: Memory;
  readonly #recent: RecentOutcomes;
  #followUps = 0;

  constructor(journal: Journal, memory: Memory) {
    this.#journal = journal;
    this.#memory = memory;
    this.#recent = new RecentOutcomes(memory);
  }

  /** Records that an action begins. Returns once that has been read back, and throws otherwise. */
  begin(origin: Origin, receipt: Outcome): void {
    const { cells, timeOfDayMs, uptimeMs } = this.#journal;
    const text = packAction(cells, origin, receipt, timeOfDayMs(), uptimeMs);
    this.#journal.enterInLedger(withoutUrlSecrets(text), true);
  }

  add(ended: Ended, outcome: Outcome, delivered: boolean): void {
    const journal = this.#journal;
    const { error, elapsed_ms } = outcome.envelope;
    const { round } = Math;
    // Rounded apart, so that `outcomeIn` gets back the very millisecond of the call.
    const uptimeMs = round(outcome.calledAtMs - journal.startedAtMs) + round(elapsed_ms);
    const text = packAction(journal.cells, ended, outcome, journal.timeOfDayMs(), uptimeMs);
    const ring = this.ringFor(ended, outcome);
    // What a change with plain details says of its success is short, and has no URL.
    const isPlain = !error && ended.change?.hasPlainDetails;
    const kept = isPlain ? text : withoutUrlSecrets(this.shortened(ended, outcome, text));
    if (ring === undefined || !journal.keep(ring, kept) || kept !== text)
      this.#recent.add(text, delivered);
  }

  findAction(id: string): Found | undefined {
    // The ledger's other records have no dash in this column, or a space too.
    if (!id.includes("-") || id.includes(" ")) return undefined;
    return this.find(Column.id, JSON.stringify(id).slice(1));
  }

  /** `key` is the part of a `requestKey` that stands for the token and the id. */
  findRequest(key: string): Found | undefined {
    return this.find(Column.request, key);
  }

  /** At start-up: gives each action that began and has no entry the outcome `interrupted`. */
  endInterrupted(): void {
    const journal = this.#journal;
    const { rings } = journal;
    if (!rings) return;
    for (let at, before = NEWEST; (at = rings.find(Ring.ledger, OPEN_RECORDS, "", before)) >= 0;) {
      before = rings.serialAt(at);
      const text = rings.textAt(at);
      const packed = JSON.parse(text) as Packed;
      if (rings.find(Ring.actions, Column.id, `${packed[Column.id]}"`) >= 0)
        journal.closeInLedger(rings, text);
      else if (isAction(packed)) {
        const [, request, part, name, timeMs, uptimeMs, tool] = packed;
        const outcome = unknownEnd(outcomeIn(packed, 0), INTERRUPTED);
        const origin = { tool, part, request, grant: { name } };
        journal.keep(Ring.ledger, packAction(journal.cells, origin, outcome, timeMs, uptimeMs));
      }
    }
  }

  private ringFor(ended: Ended, { envelope }: Outcome): Ring | undefined {
    const { grant, inLedger } = ended;
    const isRefusal = envelope.status === "rejected" || !ended.change;
    if (inLedger || (grant && !isRefusal && grant.role !== "read")) {
      if (this.#followUps < MAX_FOLLOW_UPS) this.#followUps++;
      return inLedger ? Ring.ledger : Ring.actions;
    }
    const journal = this.#journal;
    // A token that may only read must not be able to push the actions out with its waits.
    if (grant)
      return journal.admits(
        isRefusal ? "refusals" : "waits",
        `${grant.name} ${envelope.error?.code}`,
      )
        ? Ring.refusals
        : undefined;
    if (ended.protected && this.#followUps > 0) {
      this.#followUps--;
      return Ring.actions;
    }
    return journal.admits("own_actions", ended.part ?? ended.tool) ? Ring.events : undefined;
  }

  /** An entry must fit a block, and must not repeat a wrong argument, which could be a secret. */
  private shortened(origin: Origin, { envelope, calledAtMs }: Outcome, text: string): string {
    const { action_id, status, target, actual, elapsed_ms, queued_ms, error } = envelope;
    const isBadArgument = error?.code === "bad_argument";
    if (!isBadArgument && this.#memory.bytesOf(text) <= MAX_TEXT_BYTES) return text;
    const short = <T>(value: T): T | string =>
      typeof value === "string" ? value.slice(0, SHORT_DETAIL_CHARS) : value;
    const brief = {
      status,
      action_id,
      target: short(target),
      actual: short(actual),
      elapsed_ms,
      queued_ms,
      evidence: envelope.evidence.map((piece) => ({ ...piece, detail: short(piece.detail) })),
      error: error && {
        code: short(error.code),
        message: isBadArgument ? "an argument was wrong" : short(error.message),
      },
    };
    const { cells, timeOfDayMs, uptimeMs } = this.#journal;
    const outcome = outcomeOf(brief, calledAtMs, "the rest was too long to be kept");
    return packAction(
      cells,
      origin,
      isBadArgument ? { ...outcome, state: undefined } : outcome,
      timeOfDayMs(),
      uptimeMs,
    );
  }

  private find(column: number, wanted: string): Found | undefined {
    const { rings, unstored, startedAtMs } = this.#journal;
    const matches = (text: unknown): text is string =>
      typeof text === "string" &&
      text.startsWith(wanted, column === Column.id ? 2 : text.indexOf(",") + 2);
    let text = this.#recent.find(matches) ?? unstored.findLast(matches);
    for (const ring of SEARCHED_RINGS) text ||= rings?.textAt(rings.find(ring, column, wanted));
    if (!text) return undefined;
    const packed = JSON.parse(text) as Packed;
    const known = { part: packed[Column.part] || undefined, request: packed[Column.request] };
    if (!isAction(packed)) return { ...known, event: packed[6] };
    const outcome = outcomeIn(packed, startedAtMs);
    if (outcome.envelope.status !== "accepted") return { ...known, outcome };
    return { ...known, outcome: unknownEnd(outcome, EXPIRED) };
  }
}

export const INTERRUPTED = Object.freeze({
  code: "interrupted",
  message: "the device restarted before the action had ended",
});
const EXPIRED = Object.freeze({
  code: "expired",
  message: "the action began, and the journal no longer has its end",
});

function unknownEnd(
  { envelope, calledAtMs }: Outcome,
  error: typeof INTERRUPTED | typeof EXPIRED,
): Outcome {
  return outcomeOf({ ...envelope, status: "timeout", error: { ...error } }, calledAtMs);
}
