import type { Clock, Timer } from "../core/clock.js";
import { messageOf } from "../core/errors.js";
import { MAX_UNSTORED_BYTES, NOTHING, ROOM_FOR_OTHERS } from "../core/limits.js";
import { Listeners } from "../core/listeners.js";
import type { Memory } from "../core/memory.js";
import type { FlashRegion } from "../io/io.js";
import { Allowance } from "./allowance.js";
import { Column, type JournalEvent } from "./entries.js";
import { BLOCK_BYTES, type Records } from "./records.js";
import { Ring, Rings } from "./rings.js";

/** The longest that an entry waits for a quiet moment, and the pause after a failed write. */
const WRITE_WITHIN_MS = 250;
const RETRY_MS = 2000;
const SUMMARY_AFTER_MS = 60_000;
const BURST_ENTRIES = 100;
/** A fifth of the ledger. */
const CARRY_EVERY_BYTES = 8 * BLOCK_BYTES;

/** What can come in floods, each with an allowance of its own. */
export type Flood = "inputs" | "own_actions" | "refusals" | "waits";

export interface JournalHost {
  /** Throws if the flash has no place for the journal. */
  readonly openJournalFlash: () => FlashRegion;
  readonly records: Records;
  /** Since 1970, or 0 while that is not known. It dates entries, and nothing is timed by it. */
  readonly timeOfDayMs: () => number;
}

/** Who and what an event is about. */
export interface About {
  readonly part?: string;
  readonly caller?: string;
  readonly request?: string;
  /** Set if it had better not be written in this instant. */
  readonly later?: boolean;
}

/** The actions under way, as far as the journal must know of them. */
export interface Work {
  /** Whether something runs that a write to the flash would hold up noticeably. */
  isPressed(): boolean;
  /** The journal is about to write what has waited. */
  beforeWrites(): void;
}

/** What the device has done, in flash. No method throws unless it says so. */
export class Journal {
  /** Undefined if the flash could not be opened. */
  readonly rings: Rings | undefined;
  readonly startedAtMs: number;
  readonly timeOfDayMs: () => number;
  readonly cells: Records["cells"];
  /** Notified when a state must be saved again, before the ledger comes round to its record. */
  readonly ledgerTurned = new Listeners();
  work: Work | undefined;
  /** Entries that wait to be written, two cells each: the ring and the text. */
  readonly unstored: (Ring | string)[] = [];
  #unstoredBytes = 0;
  #failure: string | undefined;
  #lostCount = 0;
  #timer: Timer | undefined;
  #summaryTimer: Timer | undefined;
  readonly #allowances: Partial<Record<Flood, Allowance>> = {};

  /** `bootId` is random, so that an id from before a restart names no new action. */
  constructor(
    host: JournalHost,
    readonly bootId: string,
    readonly clock: Clock,
    private readonly memory: Memory,
  ) {
    this.startedAtMs = clock.nowMs();
    this.timeOfDayMs = host.timeOfDayMs;
    this.cells = host.records.cells;
    try {
      this.rings = new Rings(host.openJournalFlash(), host.records);
    } catch (thrown) {
      this.#failure = messageOf(thrown);
    }
  }

  get uptimeMs(): number {
    return Math.round(this.clock.nowMs() - this.startedAtMs);
  }

  /** Whether one more entry of this flood may be kept. Those that may not are counted. */
  admits(flood: Flood, source: string): boolean {
    const allowance = (this.#allowances[flood] ??= new Allowance(BURST_ENTRIES));
    if (allowance.admits(this.clock.nowMs(), source)) return true;
    this.#summaryTimer ??= this.clock.after(SUMMARY_AFTER_MS, () => this.summarize());
    return false;
  }

  note(
    ring: Ring,
    event: JournalEvent,
    { part = "", caller = "", request = "", later }: About = {},
  ): void {
    const { bootId, uptimeMs } = this;
    this.keep(
      ring,
      JSON.stringify([bootId, request, part, caller, this.timeOfDayMs(), uptimeMs, event]),
      later,
    );
  }

  /** Stores an entry now, or as soon as it can. False if it is lost. */
  keep(ring: Ring, text: string, later?: boolean): boolean {
    const mayWait = later || this.work?.isPressed();
    if (mayWait && this.hold(ring, text)) return true;
    if ((this.unstored.length === 0 || this.writeUnstored()) && this.store(ring, text)) return true;
    if (this.rings && this.hold(ring, text)) return true;
    this.#lostCount++;
    return false;
  }

  /** Returns once the record has been read back from the ledger. Throws otherwise. */
  enterInLedger(text: string, isOpen: boolean): void {
    try {
      if (!this.rings) throw new Error(this.#failure);
      const at = this.rings.append(Ring.ledger, text, isOpen);
      if (this.unstored.length === 0) this.#failure = undefined;
      if (at % CARRY_EVERY_BYTES === 0) this.ledgerTurned.notify();
    } catch (thrown) {
      this.#failure = messageOf(thrown);
      throw thrown;
    }
  }

  /** The cells that were last saved under this key, which has no comma and no quote. */
  loadState(key: string): unknown[] | undefined {
    const text = this.rings?.textAt(this.rings.find(Ring.ledger, Column.id, `${key}"`));
    return text ? (JSON.parse(text) as unknown[]).slice(Column.part + 1) : undefined;
  }

  /** Throws unless it has been read back. */
  saveState(key: string, cells: readonly unknown[]): void {
    this.enterInLedger(JSON.stringify([key, "", "", ...cells]), false);
  }

  /** Has `flush` called before long. */
  flushSoon(): void {
    const delayMs = this.#failure ? RETRY_MS : WRITE_WITHIN_MS;
    this.#timer ??= this.clock.after(delayMs, () => this.flush());
  }

  /** Writes what is waiting, now. */
  flush(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
    this.work?.beforeWrites();
    if (!this.writeUnstored()) this.flushSoon();
  }

  /** For an orderly end. */
  close(): void {
    if (this.#summaryTimer) this.summarize();
    this.flush();
    this.#timer?.cancel();
  }

  warning(): string | undefined {
    const lost = this.#lostCount > 0 ? ` ${this.#lostCount} entries are lost.` : "";
    if (!this.#failure)
      return lost ? `The journal could not be written for a while.${lost}` : undefined;
    return `The journal cannot be written (${this.#failure}), so actions that are unsafe to repeat are rejected.${lost}`;
  }

  private hold(ring: Ring, text: string): boolean {
    const bytes = this.memory.bytesOf(text);
    if (this.#unstoredBytes + bytes > MAX_UNSTORED_BYTES) return false;
    if (!this.memory.fits(NOTHING, bytes, ROOM_FOR_OTHERS)) return false;
    this.memory.take(NOTHING, bytes);
    this.#unstoredBytes += bytes;
    this.unstored.push(ring, text);
    this.flushSoon();
    return true;
  }

  private writeUnstored(): boolean {
    const { unstored } = this;
    while (unstored.length > 0) {
      const [ring, text] = unstored as [Ring, string];
      if (!this.store(ring, text)) return false;
      const bytes = this.memory.bytesOf(text);
      this.memory.give(NOTHING, bytes);
      this.#unstoredBytes -= bytes;
      unstored.splice(0, 2);
    }
    return true;
  }

  /** `Ring.ledger` stands for an entry of the actions' ring that ends a record of the ledger. */
  private store(ring: Ring, text: string): boolean {
    const { rings } = this;
    if (!rings) return false;
    try {
      rings.append(ring === Ring.ledger ? Ring.actions : ring, text);
    } catch (thrown) {
      this.#failure = messageOf(thrown);
      return false;
    }
    this.#failure = undefined;
    if (ring === Ring.ledger) this.closeInLedger(rings, text);
    return true;
  }

  closeInLedger(rings: Rings, text: string): void {
    const at = rings.find(Ring.ledger, Column.id, text.slice(2, text.indexOf(",")));
    try {
      if (at >= 0) rings.close(at);
    } catch (thrown) {
      // The next start finds the entry, and closes the record then.
      this.#failure = messageOf(thrown);
    }
  }

  private summarize(): void {
    this.#summaryTimer?.cancel();
    this.#summaryTimer = undefined;
    const counts: Partial<Record<string, number>> = {};
    for (const [flood, allowance] of Object.entries(this.#allowances)) {
      counts[flood] = allowance.skipped || undefined;
      allowance.skipped = 0;
    }
    this.note(Ring.events, { type: "skipped", ...counts });
  }
}
