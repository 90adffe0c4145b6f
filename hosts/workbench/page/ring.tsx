import { useMemo, useRef, useState } from "preact/hooks";
import type { RingView } from "../views.js";
import type { Act } from "./bench.js";
import { duration } from "./format.js";
import { Card } from "./elements.js";

const SIZES = ["64x3", "120x4", "240x4", "480x6", "1000x8"];
const RADIUS = 62;
/** A buffer's peak is drawn from this many decibels below full scale. */
const RANGE_DB = 60;

export function Ring({
  ring,
  sampleRateHz,
  act,
}: {
  ring?: RingView;
  sampleRateHz: number;
  act: Act;
}) {
  const count = ring?.peaks.length ?? 0;
  const frames = (ring?.frames ?? 0) * count;
  // Kept through a restart, so that the list stays, and the focus with it.
  const size = useRef<string>(undefined);
  if (ring) size.current = `${ring.frames}x${count}`;
  const state = ring?.running
    ? `${ring.peaks.filter((peak) => peak > 0).length} of ${count} hold sound`
    : "clocks stopped";
  return (
    <Card title="DMA ring" class="ring">
      <svg viewBox="-90 -90 180 180" role="img" aria-label={`The DMA ring: ${state}`}>
        {ring?.peaks.map((peak, index) => {
          const arc = {
            r: RADIUS,
            pathLength: count,
            "stroke-dasharray": `0.95 ${count}`,
            "stroke-dashoffset": -index - 0.025,
          };
          return (
            <g key={index} transform="rotate(-90)">
              <circle class="buffer" {...arc} />
              <circle
                class="fill"
                {...arc}
                style={{ strokeWidth: 24 * Math.max(0, 1 + (20 * Math.log10(peak)) / RANGE_DB) }}
              />
            </g>
          );
        })}
        {ring && (
          <>
            <path
              class={ring.running ? "head" : "head stopped"}
              d="M0-76l-6-11h12z"
              transform={`rotate(${(ring.position / frames) * 360})`}
            />
            <text class="big" y="2">
              {duration((frames / sampleRateHz) * 1000)}
            </text>
          </>
        )}
        <text y="18">{state}</text>
      </svg>
      {size.current && <Resize size={size.current} act={act} />}
      <p class="note">A deeper ring takes longer to drain, so answers take longer.</p>
    </Card>
  );
}

/** Choosing does nothing by itself, because each arrow key chooses. */
function Resize({ size, act }: { size: string; act: Act }) {
  const [wish, setWish] = useState<string>();
  // Drawing it again at each poll would disturb a list that is open.
  return useMemo(
    () => (
      <form
        class="resize"
        onSubmit={(event) => {
          event.preventDefault();
          void act("PUT", `/dma/${wish ?? size}`).then(() => setWish(undefined));
        }}
      >
        <label>
          Frames × buffers
          <select value={wish ?? size} onChange={(event) => setWish(event.currentTarget.value)}>
            {[...new Set([...SIZES, size])].map((other) => (
              <option key={other}>{other}</option>
            ))}
          </select>
        </label>
        <button>Restart with this ring</button>
        <p class="note">In use: {size}</p>
      </form>
    ),
    [size, wish, act],
  );
}
