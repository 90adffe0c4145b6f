import { useEffect, useRef, useState } from "preact/hooks";
import type { SpanView } from "../views.js";
import { getSpan, type Bench } from "./bench.js";
import { useWidth } from "./elements.js";
import { repeat } from "./requests.js";
import { Waveform } from "./waveform.js";

const STRIP_MS = 8000;
const STRIP_HEIGHT = 52;
const STRIP_PERIOD_MS = 150;

/** The speaker's last seconds, with each action where it happened. */
export function Strip({ bench }: { bench: Bench }) {
  const [box, width] = useWidth();
  const [span, setSpan] = useState<SpanView>();
  const nowMs = useRef(0);
  nowMs.current = bench.state.now_ms;
  useEffect(() => {
    // On a fixed grid, so that the picture slides and does not shimmer.
    const columns = 400;
    const columnMs = STRIP_MS / columns;
    return repeat(STRIP_PERIOD_MS, async () => {
      const toMs = Math.floor(nowMs.current / columnMs) * columnMs;
      setSpan(await getSpan(toMs - STRIP_MS, toMs, columns));
    });
  }, []);
  return (
    <div ref={box} class="chart">
      <svg width={width} height={STRIP_HEIGHT} role="img" aria-label="The speaker's last 8 seconds">
        <rect class="scope" width={width} height={STRIP_HEIGHT} rx="8" />
        {span && (
          <Waveform
            span={span}
            width={width}
            middle={STRIP_HEIGHT / 2}
            reach={STRIP_HEIGHT / 2 - 9}
          />
        )}
        {span &&
          bench.actions.map(({ called_at_ms: calledAtMs, envelope }) => (
            <rect
              key={envelope.action_id}
              class={`mark is-${envelope.status}`}
              x={((calledAtMs - span.from_ms) / STRIP_MS) * width}
              y={STRIP_HEIGHT - 6}
              width={Math.max(5, (envelope.elapsed_ms / STRIP_MS) * width)}
              height="5"
              rx="2"
            />
          ))}
        <text class="caption" x="10" y="16">
          speaker, last 8 s
        </text>
      </svg>
    </div>
  );
}
