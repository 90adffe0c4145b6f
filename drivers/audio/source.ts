import type { Json } from "../core/outcome.js";
import type { AudioCore } from "./core.js";

/** `waits`: for a notice of the core or news from the server. `more`: other work has a turn first. */
export type Progress = "done" | "waits" | "more";

/**
 * Something to play. The player does the rest: order, replacement, evidence, progress and deadline.
 * A method that throws ends the source: what it has written still plays, and then the playback fails.
 */
export interface Source {
  /** In words, such as "the tone". Never a URL. */
  readonly name: string;
  /**
   * How long it may go without a frame leaving, at its start or later, before the profile's
   * deadline begins to run.
   */
  readonly patienceMs: number;
  /** Its length, once that is known. */
  readonly totalMs?: number;
  /** What a radio station says of itself. Undefined for anything else. */
  readonly station?: Readonly<Record<string, Json | undefined>>;
  /** The entries of a playlist that could not be played. */
  readonly skippedCount?: number;
  /** Asks the server ahead of its turn, or lets it go again. Never throws. */
  fetch?(isWanted: boolean, onChange: () => void): void;
  /** `done` once it has sound to write at once. It leaves the core alone. */
  prepare?(): Progress;
  /** Adds its segment to the core, at its start or after a pause. */
  begin(core: AudioCore, playedFrames: number): number;
  /** `done` once the core needs nothing more of it, so that the next source may begin. */
  write(core: AudioCore, segment: number): Progress;
  /** Writes what it still holds, before its segment is paused. */
  pause?(core: AudioCore): Progress;
  /** Safe to call more than once, and before anything else. */
  close?(): void;
}
