import { PCM_FRAMES, SegmentReading, type AudioCore } from "./core.js";
import type { Progress, Source } from "./source.js";

/** The core's interrupt makes it, so it plays on however busy the task is. */
export class Tone implements Source {
  readonly #frequencyHz: number;
  readonly #frames: number;
  #segmentFrames = 0;

  constructor(
    frequencyHz: number,
    frames: number,
    readonly totalMs: number,
  ) {
    this.#frequencyHz = frequencyHz;
    this.#frames = frames;
  }

  get name(): string {
    return "the tone";
  }

  get patienceMs(): number {
    return 0;
  }

  begin(core: AudioCore, playedFrames: number): number {
    this.#segmentFrames = this.#frames - playedFrames;
    return core.playTone(this.#frequencyHz, this.#segmentFrames);
  }

  /** It can be paused until no more is left of it than the ring holds of a stream. */
  write(core: AudioCore, segment: number): Progress {
    const renderedFrames = core.readSegment(segment, SegmentReading.renderedFrames);
    return this.#segmentFrames - renderedFrames <= PCM_FRAMES ? "done" : "waits";
  }
}
