import type { SpanView } from "../views.js";

/** Below this peak a signal is not enlarged any further. */
const MIN_PEAK = 64;

interface Props {
  span: SpanView;
  width: number;
  middle: number;
  reach: number;
}

/** The share of the span, from its start, whose sound has been overwritten. */
export function lostShareOf({ from_ms, to_ms, sound_from_ms, low }: SpanView): number {
  const share = (sound_from_ms - from_ms) / (to_ms - from_ms);
  return low.length === 0 ? 0 : Math.min(1, Math.max(0, share));
}

/** What left the speaker, scaled to its own peak. A flat line would claim silence where it is lost. */
export function Waveform({ span, width, middle, reach }: Props) {
  const { low, high } = span;
  const first = Math.ceil(lostShareOf(span) * low.length);
  const peak = Math.max(MIN_PEAK, ...high, ...low.map(Math.abs));
  const point = (sample: number, column: number): string =>
    `${(((column + 0.5) / low.length) * width).toFixed(1)},${(middle - (sample / peak) * reach).toFixed(1)}`;
  const outline = [...high.map(point).slice(first), ...low.map(point).slice(first).reverse()];
  return outline.length > 0 ? <polygon class="wave" points={outline.join(" ")} /> : null;
}
