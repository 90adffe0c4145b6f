import type { Sample } from "./firmware.js";
import { rounded } from "./format.js";

const WIDTH = 200;
const HEIGHT = 44;
const MARGIN = 4;
const MIN_SPAN_MS = 10_000;
/** A hidden tab is given little time, and no line is drawn over what it missed. */
const MAX_GAP_MS = 3000;

/** What this page has seen of one reading. */
export function Plot({ samples, isContact }: { samples: readonly Sample[]; isContact: boolean }) {
  const values = samples.flatMap(([, value]) => value ?? []);
  if (values.length === 0) return <div class="plot" />;
  const [low, high] = isContact ? [0, 1] : [Math.min(...values), Math.max(...values)];
  const toMs = samples.at(-1)![0];
  const spanMs = Math.max(MIN_SPAN_MS, toMs - samples[0][0]);
  const path = samples.map(([atMs, value], index) => {
    if (value === null) return "";
    const x = (WIDTH * (1 - (toMs - atMs) / spanMs)).toFixed(1);
    const share = high > low ? (high - value) / (high - low) : 0.5;
    const y = (MARGIN + share * (HEIGHT - 2 * MARGIN)).toFixed(1);
    const [beforeMs, before] = samples[index - 1] ?? [0, null];
    if (before === null || atMs - beforeMs > MAX_GAP_MS) return `M${x} ${y}h0`;
    return isContact ? `H${x}V${y}` : `L${x} ${y}`;
  });
  const range = isContact || low === high ? "" : `${rounded(low)} to ${rounded(high)}, `;
  return (
    <figure class="plot">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
        <path d={path.join("")} />
      </svg>
      <figcaption class="note">
        {range}last {(spanMs / 1000).toFixed(0)} s
      </figcaption>
    </figure>
  );
}
