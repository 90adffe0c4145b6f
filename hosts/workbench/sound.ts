/** The speaker's recording, cut down to what a chart can draw. */
import type { VirtualBoard } from "../virtual-board/board.js";
import type { Point } from "../virtual-board/trace.js";

type Speaker = VirtualBoard["speaker"];

/** Bounds the work for one span. */
const MAX_SAMPLES = 48_000;
/** Its multiples fall evenly and never in step. At a fixed stride, some tones would read flat. */
const GOLDEN_RATIO = 0.618_033_988_75;
const MAX_PEAKS_SPAN_MS = 500;
/** Over several cycles of a high tone, some sample is near its crest. */
const MIN_STRETCH_MS = 0.5;
const FULL_SCALE = 32768;

/** The lowest and the highest sample in each of `count` equal parts of the span. */
export function columnsOf(
  speaker: Speaker,
  fromMs: number,
  toMs: number,
  count: number,
): { low: number[]; high: number[] } {
  const { tape } = speaker;
  const firstFrame = speaker.frameAt(fromMs);
  const framesPerColumn = (speaker.frameAt(toMs) - firstFrame) / count;
  const looks = Math.floor(Math.min(framesPerColumn, MAX_SAMPLES / count));
  const isThinned = looks < Math.floor(framesPerColumn);
  const low = Array.from({ length: count }, () => 0);
  const high = low.slice();
  for (let column = 0; column < count; column++) {
    const start = Math.floor(firstFrame + column * framesPerColumn);
    if (start >= tape.soundEnd) break;
    low[column] = high[column] = tape.mono(start);
    for (let look = 1; look <= looks; look++) {
      const offset = isThinned ? Math.floor(((look * GOLDEN_RATIO) % 1) * framesPerColumn) : look;
      const sample = tape.mono(start + offset);
      if (sample < low[column]) low[column] = sample;
      if (sample > high[column]) high[column] = sample;
    }
  }
  return { low, high };
}

/**
 * The crest of each whole stretch between two zero crossings, in dB below full scale. Silence reads
 * as one bit. Empty for a long span.
 */
export function peaksOf(speaker: Speaker, fromMs: number, toMs: number): Point[] {
  if (toMs - fromMs > MAX_PEAKS_SPAN_MS) return [];
  const { tape } = speaker;
  const minFrames = speaker.frameAt(MIN_STRETCH_MS);
  const endFrame = Math.min(speaker.frameAt(toMs), tape.end);
  const peaks: Point[] = [];
  let start = Math.max(speaker.frameAt(fromMs), tape.end - tape.capacityFrames);
  let [crest, crestFrame, previous] = [1, start, 0];
  for (let frame = start; frame < endFrame; frame++) {
    const sample = tape.mono(frame);
    if (sample * previous <= 0 && frame - start >= minFrames) {
      peaks.push([speaker.msAt(crestFrame), 20 * Math.log10(crest / FULL_SCALE)]);
      [start, crest, crestFrame] = [frame, 1, frame];
    }
    if (Math.abs(sample) > crest) [crest, crestFrame] = [Math.abs(sample), frame];
    previous = sample;
  }
  // The first began wherever the span did.
  return peaks.slice(1);
}
