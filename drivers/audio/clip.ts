import type { ActionError } from "../core/outcome.js";
import { asActionError } from "../core/verdict.js";
import { NO_SEGMENT, Phase, SegmentReading, type AudioCore } from "./core.js";
import type { Progress, Source } from "./source.js";

/**
 * A source on its way through the core. It has one segment at a time, and another after each pause.
 * Its counts come from those segments alone, so no other sound can confirm it. No method throws.
 */
export class Clip {
  /** `written`: the core has all of it, or all that there will be. */
  state: "waiting" | "writing" | "pausing" | "paused" | "written" = "waiting";
  /** Those that have left the pin: a lower bound until it has finished. */
  playedFrames = 0;
  underruns = 0;
  /** Whether it has had a turn since this was last cleared. */
  hadTurn = false;
  declare failure?: ActionError;
  readonly #core: AudioCore;
  #segment: number | undefined;
  #segmentFrames = 0;
  #segmentUnderruns = 0;

  constructor(
    core: AudioCore,
    readonly source: Source,
  ) {
    this.#core = core;
  }

  get isFinished(): boolean {
    return this.state === "written" && this.#segment === undefined;
  }

  /** Brings the counts up to date. */
  measure(): void {
    const [core, segment] = [this.#core, this.#segment];
    if (segment === undefined) return;
    // First, because the counts are final only from then on.
    const isOver = core.readSegment(segment, SegmentReading.phase) === Phase.finished;
    // The core's count wraps around after a day of radio.
    const more = (core.readSegment(segment, SegmentReading.playedFrames) - this.#segmentFrames) | 0;
    this.playedFrames += more;
    this.#segmentFrames += more;
    const underruns = core.readSegment(segment, SegmentReading.underruns);
    this.underruns += underruns - this.#segmentUnderruns;
    this.#segmentUnderruns = underruns;
    if (isOver) this.dropSegment();
  }

  /** `done` once it could sound at once, or has failed. */
  prepare(): Progress {
    this.hadTurn = true;
    try {
      return this.source.prepare?.() ?? "done";
    } catch (thrown) {
      return this.endWriting(thrown);
    }
  }

  write(): Progress {
    this.hadTurn = true;
    try {
      if (this.state !== "writing" && !this.beginSegment()) return "waits";
      const progress = this.source.write(this.#core, this.#segment!);
      return progress === "done" ? this.endWriting() : progress;
    } catch (thrown) {
      return this.endWriting(thrown);
    }
  }

  /** Once begun, it must be called until it is `done`. */
  pause(): Progress {
    this.state = "pausing";
    try {
      const progress = this.source.pause?.(this.#core) ?? "done";
      if (progress !== "done") return progress;
      this.#core.pause(this.#segment!);
      this.state = "paused";
      return "done";
    } catch (thrown) {
      return this.endWriting(thrown);
    }
  }

  /** What is already in the DMA ring still leaves. */
  close(): void {
    this.measure();
    this.dropSegment();
    this.state = "written";
    this.source.close?.();
  }

  private beginSegment(): boolean {
    if (this.#segment !== undefined) return false;
    const segment = this.source.begin(this.#core, this.playedFrames);
    if (segment === NO_SEGMENT) return false;
    this.#segment = segment;
    this.#segmentFrames = this.#segmentUnderruns = 0;
    this.state = "writing";
    return true;
  }

  private endWriting(thrown?: unknown): Progress {
    if (thrown !== undefined) this.failure = asActionError(thrown);
    if (this.#segment !== undefined) this.#core.endStream(this.#segment);
    this.state = "written";
    this.source.close?.();
    return "done";
  }

  private dropSegment(): void {
    if (this.#segment !== undefined) this.#core.drop(this.#segment);
    this.#segment = undefined;
  }
}
