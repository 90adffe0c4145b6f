import type { SpanView } from "../views.js";
import { useWidth } from "./elements.js";
import { duration } from "./format.js";
import type { Moment, Quantity } from "./quantity.js";
import type { Step } from "./story.js";
import { textWidthOf } from "./text-width.js";
import { Waveform } from "./waveform.js";

const ROW = 24;
const SCOPE = 170;
const AXIS = 22;
/** The steps' lines stop above the moment's label. */
const MOMENT_LABEL = 22;

type Scale = (sinceCallMs: number) => number;

/** What a bench adds to an action. */
export interface Physics {
  readonly span?: SpanView;
  readonly quantity?: Quantity;
  readonly moment?: Moment;
}

interface Props {
  steps: Step[];
  window: [fromMs: number, toMs: number];
  physics?: Physics;
}

/** What the firmware observed, step by step, over what the hardware did. */
export function ActionChart({ steps, window: [fromMs, toMs], physics }: Props) {
  const [box, width] = useWidth();
  const x: Scale = (ms) => ((ms - fromMs) / (toMs - fromMs)) * width;
  const top = steps.length * ROW + 8;
  const bottom = top + (physics ? SCOPE : 0);
  const { span, quantity, moment } = physics ?? {};
  const summary = steps.map((step) => `${step.name} at ${duration(step.atMs)}`).join(", ");
  return (
    <div ref={box} class="chart">
      <svg width={width} height={bottom + AXIS} role="img" aria-label={summary}>
        {physics && <rect class="scope" y={top} width={width} height={SCOPE} rx="8" />}
        {ticks(toMs, (toMs - fromMs) / (width / 90)).map((ms) => (
          <g key={ms} class="tick">
            <line x1={x(ms)} x2={x(ms)} y1={physics ? top : top - 4} y2={bottom} />
            {x(ms) < width - 20 && (
              <text x={Math.max(14, x(ms))} y={bottom + 16}>
                {toMs > 2000 ? `${ms / 1000} s` : `${ms} ms`}
              </text>
            )}
          </g>
        ))}
        {moment && <MomentMark moment={moment} x={x} top={top} width={width} />}
        {span && (
          <Waveform span={span} width={width} middle={top + SCOPE / 2} reach={SCOPE / 2 - 30} />
        )}
        {steps.map((step, row) => (
          <StepRow
            key={row}
            step={step}
            x={x}
            y={row * ROW + ROW / 2}
            bottom={physics ? bottom - MOMENT_LABEL : bottom}
            width={width}
          />
        ))}
        {quantity && quantity.points.length > 0 && (
          <Curve quantity={quantity} x={x} top={top} width={width} />
        )}
      </svg>
    </div>
  );
}

function StepRow({
  step,
  x,
  y,
  bottom,
  width,
}: { step: Step; x: Scale } & Record<"y" | "bottom" | "width", number>) {
  const [from, at] = [x(step.fromMs), x(step.atMs)];
  const time = step.name === "call" ? "" : duration(step.atMs);
  const length = textWidthOf(`${step.name} ${time} `);
  const fitsRight = at + 12 + length < width;
  // On the left, a label lies within a long bar, and keeps clear of a short one.
  const clearsBar = at - from < length + 12 && from > length + 12;
  const labelX = fitsRight ? at + 12 : Math.max(length, (clearsBar ? from : at) - 12);
  return (
    <g class={`step is-${step.tone}`}>
      <line x1={at} x2={at} y1={y} y2={bottom} />
      <rect x={from} y={y - 9} width={at - from} height="18" rx="4" />
      <circle cx={at} cy={y} r="4.5" />
      <text x={labelX} y={y + 4} text-anchor={fitsRight ? "start" : "end"}>
        {step.name} <tspan dx="3">{time}</tspan>
      </text>
    </g>
  );
}

interface ScopeProps {
  x: Scale;
  top: number;
  width: number;
}

function MomentMark({ moment, x, top, width }: ScopeProps & { moment: Moment }) {
  const [from, to] = [x(moment.writtenMs ?? moment.trueMs), x(moment.trueMs)];
  const label = labelOf(moment);
  const length = textWidthOf(label);
  // Beside the line, on a side that has room.
  const labelX = to + 7 + length < width ? to + 7 : Math.max(4, to - 7 - length);
  return (
    <g class="moment">
      <rect x={from} y={top} width={to - from} height={SCOPE} />
      <line x1={to} x2={to} y1={top} y2={top + SCOPE} />
      <text x={labelX} y={top + SCOPE - 9}>
        {label}
      </text>
    </g>
  );
}

function labelOf({ trueMs, writtenMs, isHearsay }: Moment): string {
  if (isHearsay) return `in force by ${duration(trueMs)}, says the firmware`;
  if (trueMs < 0) return `true ${duration(-trueMs)} before the call`;
  const gap = writtenMs === undefined ? "" : `, ${duration(trueMs - writtenMs)} after written`;
  return `true at ${duration(trueMs)}${gap}`;
}

function Curve({ quantity, x, top, width }: ScopeProps & { quantity: Quantity }) {
  const { name, points, label } = quantity;
  const values = points.map(([, value]) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const y = (value: number): number =>
    top + 24 + (high > low ? (high - value) / (high - low) : 0) * (SCOPE - 52);
  const [first, last] = [values[0], values[values.length - 1]];
  const named = `${name} ${label(first)}`;
  // The heading has the name too.
  const start = textWidthOf(named) + 16 < width ? named : label(first);
  return (
    <g class="curve">
      <polyline points={points.map(([atMs, value]) => `${x(atMs)},${y(value)}`).join(" ")} />
      <text
        x={Math.max(8, Math.min(x(points[0][0]), width - textWidthOf(start) - 8))}
        y={y(first) - 7}
      >
        {start}
      </text>
      {label(last) !== label(first) && (
        <text x={width - 8} y={y(last) - 7} text-anchor="end">
          {label(last)}
        </text>
      )}
    </g>
  );
}

/** Round numbers from 0, at least `minStepMs` apart. */
function ticks(toMs: number, minStepMs: number): number[] {
  const decade = 10 ** Math.max(0, Math.floor(Math.log10(minStepMs)));
  const stepMs = decade * ([1, 2, 5].find((factor) => factor * decade >= minStepMs) ?? 10);
  return Array.from({ length: Math.floor(toMs / stepMs) + 1 }, (_, index) => index * stepMs);
}
