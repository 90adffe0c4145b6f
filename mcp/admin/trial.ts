import { crc32 } from "../../drivers/config/crc32.js";
import { StoredRecord } from "../../drivers/config/stored-record.js";
import type { Clock, Timer } from "../../drivers/core/clock.js";
import { messageOf, orNull } from "../../drivers/core/errors.js";
import type { Storage } from "../../drivers/io/io.js";
import { Refusal } from "./refusal.js";

const KEY = "trial";
/** Time for the radio to join, with a few failed attempts, and for the command to find the board. */
export const TRIAL_MS = 90_000;

export type What = "profile" | "image";

/** A change that has been stored, as the run before it described it. */
export interface Planned {
  readonly what: What;
  /** The profile's id, or the image's hash. */
  readonly id: string;
  readonly caller: string;
  /** How many that run had, so that old troubles are not held against the new. */
  readonly failures: number;
  /** The same for its warnings, as their `gistOf`s. Many end with a run, so a count would not do. */
  readonly warnings: string;
  /** Set by the run on trial, just before it goes back. */
  readonly why?: string;
}

/** How the last change ended. */
export interface Verdict {
  readonly what: What;
  readonly id: string;
  readonly outcome: "kept" | "rolled_back";
  readonly why?: string;
}

export interface TrialHost {
  readonly storage: Storage;
  readonly clock: Clock;
  /** Why this run began, such as "power_on", and what a crash before it recorded. */
  readonly start: { readonly cause: string; readonly crash?: string };
  /** It does not return on the chip. Elsewhere the run ends in the next task. */
  readonly restart: () => void;
}

/**
 * The one start that a new profile or image gets. The flash goes back by itself at the next start,
 * so a crash, a hang and a power cut need no code here. This only ends a silence, and says why.
 */
export class Trial {
  /** What is on trial in this run. */
  what: What | undefined;
  declare verdict?: Verdict;
  declare planned?: Planned;
  declare private timer?: Timer;

  /** `idOf` gives the id of what runs now. `onSilence` must go back. */
  constructor(
    private readonly host: TrialHost,
    what: What | undefined,
    idOf: (what: What) => string,
    onSilence: (why: string) => void,
  ) {
    this.what = what;
    const { planned } = this.open().value;
    if (planned) this.planned = planned;
    if (what) {
      const why = `nobody reached it within ${TRIAL_MS / 1000} s`;
      this.timer = host.clock.after(TRIAL_MS, () => onSilence(why));
    } else if (planned) {
      const isKept = orNull(() => idOf(planned.what)) === planned.id;
      this.conclude(isKept ? undefined : (planned.why ?? whyEnded(host.start)));
    }
  }

  /** Calls `make`, once the next run is sure to know of the change. Throws a `Refusal` if not. */
  plan(planned: Planned, make: () => void): void {
    const failure = this.store(planned);
    if (failure) throw new Refusal(507, `the flash refuses (${failure}), so nothing was changed`);
    try {
      make();
    } catch (thrown) {
      // Or the next start, whenever that is, would take the blame.
      this.store({ ...planned, why: `it could not be stored: ${messageOf(thrown)}` });
      throw thrown;
    }
  }

  /** The change has been kept, or with `why` is gone. */
  conclude(why?: string): void {
    const { planned } = this;
    this.timer?.cancel();
    this.what = undefined;
    if (planned)
      this.verdict = {
        what: planned.what,
        id: planned.id,
        outcome: why ? "rolled_back" : "kept",
        why,
      };
    // If it stays, the next start comes to the same verdict.
    orNull(() => this.open().erase());
  }

  /** Leaves the reason for the next run. A failure costs only that. */
  noteWhy(why: string): void {
    this.timer?.cancel();
    if (this.planned) this.store({ ...this.planned, why });
  }

  private store(planned: Planned): string | undefined {
    const record = this.open();
    record.unreadable = undefined;
    record.value = { planned };
    record.save();
    return record.failure;
  }

  private open(): StoredRecord<{ planned: Planned }> {
    return new StoredRecord(this.host.storage, KEY, parse);
  }
}

/** Stands for a warning, whatever its figures are. */
export function gistOf(warning: string): string {
  return crc32(new TextEncoder().encode(warning.replace(/\d+/g, "")));
}

function whyEnded({ cause, crash }: TrialHost["start"]): string {
  if (crash) return `it crashed: ${crash}`;
  if (cause === "power_on") return "the power was cut before it had been kept";
  return `the device restarted (${cause}) before it had been kept`;
}

function parse(fields: Record<string, unknown>): { planned: Planned } | undefined {
  const planned = Object(fields.planned) as Planned;
  const isPlanned = ["profile", "image"].includes(planned.what) && typeof planned.id === "string";
  return isPlanned ? { planned } : undefined;
}
