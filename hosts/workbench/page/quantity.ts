/** What the hardware did around an action, and when the change became true. */
import type { Point } from "../../virtual-board/trace.js";
import type { ActionView, SpanView } from "../views.js";
import { decibels, degrees, volumeOf } from "./format.js";
import { leadMsOf, WRITTEN } from "./story.js";

const LEVEL_TOOLS = ["set_volume", "set_mute", "button"];
/** Half of one step of the volume. */
const STEADY_DB = 0.25;
const SILENT_DB = -90;
const ARRIVED_DEG = 3;
/** Times in an envelope are rounded to a tenth. */
const ROUNDING_MS = 0.1;

/** Its times count from the call. */
export interface Quantity {
  readonly name: string;
  /** Only as far back as the bench still has them. */
  readonly points: Point[];
  readonly label: (value: number) => string;
  /** When it reached what the action asked for, if it was seen to. */
  readonly trueMs?: number;
  /** What a reader must know about the curve, or its absence. */
  readonly note?: string;
}

export interface Moment {
  readonly trueMs: number;
  /** When the command read back, if that was earlier. */
  readonly writtenMs?: number;
  /** Nothing physical showed it, so this is the firmware's own word. */
  readonly isHearsay?: boolean;
}

interface Kind {
  readonly traces: Record<string, Point[]>;
  readonly label: Quantity["label"];
  /** For an action that no sensor has judged. */
  isThere(value: number): boolean;
}

/** The physical quantity that the action was about. */
export function quantityOf(action: ActionView, span: SpanView): Quantity | undefined {
  const { name, target } = action.envelope;
  if (LEVEL_TOOLS.includes(action.tool)) {
    if (!span.gain_db) return soundLevelOf(action, span);
    const label = (db: number): string =>
      action.tool === "set_mute" && db <= SILENT_DB ? "silent" : String(volumeOf(db));
    return traced(action, span, "volume", {
      traces: { volume: span.gain_db },
      label,
      isThere: () => true,
    });
  }
  const kinds: Kind[] = [
    { traces: span.relays, label: (closed) => (closed ? "closed" : "open"), isThere: () => true },
    {
      traces: span.servos,
      label: degrees,
      isThere: (angle) => Math.abs(angle - Number(target)) <= ARRIVED_DEG,
    },
    {
      traces: span.covers,
      label: (percent) => `${percent.toFixed(0)}% open`,
      isThere: (percent) => target === "stop" || percent === (target === "open" ? 100 : 0),
    },
    {
      traces: span.lights,
      label: (duty) => `${(100 * duty).toFixed(0)}% duty`,
      isThere: (duty) => duty > 0 === Number(target) > 0,
    },
  ];
  if (typeof name !== "string") return undefined;
  const kind = kinds.find(({ traces }) => Object.hasOwn(traces, name));
  return kind && traced(action, span, name, kind);
}

/** Only for a change that came true. */
export function momentOf({ envelope }: ActionView, quantity?: Quantity): Moment | undefined {
  if (!quantity || !["confirmed", "unverified"].includes(envelope.status)) return undefined;
  const { trueMs, name } = quantity;
  if (trueMs === undefined) {
    const drain = envelope.evidence.find(({ kind }) => kind === "dma_drain");
    return name === SOUND && drain ? { trueMs: drain.at_ms, isHearsay: true } : undefined;
  }
  const writtenMs = envelope.evidence.find(({ kind }) => WRITTEN.includes(kind))?.at_ms ?? Infinity;
  return { trueMs, writtenMs: writtenMs < trueMs ? writtenMs : undefined };
}

function traced(action: ActionView, span: SpanView, name: string, kind: Kind): Quantity {
  const { status, elapsed_ms } = action.envelope;
  const points = sinceCall(action, clip(kind.traces[name], span.from_ms, span.to_ms));
  const moved = points.findLast(([atMs, value], index) => {
    const during = atMs >= -leadMsOf(action) && atMs <= elapsed_ms + ROUNDING_MS;
    return during && index > 0 && value !== points[index - 1][1];
  });
  const isTrue = moved && (status === "confirmed" || kind.isThere(moved[1]));
  const gone = points.length === 0 ? "The" : points[0][0] > 0 ? "The start of the" : undefined;
  return {
    name,
    points,
    label: kind.label,
    trueMs: isTrue ? moved[0] : undefined,
    note: gone && `${gone} curve of ${name} is gone: the bench keeps only its latest changes.`,
  };
}

/** With a space, so that no part can have this name. */
const SOUND = "sound level";

/** A gain in software shows only in the sound, and only in a steady one. */
function soundLevelOf(action: ActionView, span: SpanView): Quantity {
  const points = sinceCall(action, span.peaks_db ?? []);
  const label = (db: number): string => (db <= SILENT_DB ? "silent" : decibels(db));
  const why = "This board has no codec, so its volume shows only in the sound";
  if (points.every(([, db]) => db <= SILENT_DB))
    return {
      name: SOUND,
      points: [],
      label,
      note: `${why}, and the bench has none from this time.`,
    };
  const finalDb = points.at(-1)![1];
  const settled = points.findLastIndex(([, db]) => Math.abs(db - finalDb) > STEADY_DB) + 1;
  const atMs = points[settled][0];
  const isSeen = settled > 0 && settled < points.length - 1 && atMs > 0;
  return isSeen
    ? { name: SOUND, points, label, trueMs: atMs, note: `${why}. The curve joins its peaks.` }
    : { name: SOUND, points, label, note: `${why}, which did not move to a new steady level.` };
}

function sinceCall({ called_at_ms }: ActionView, points: Point[]): Point[] {
  return points.map(([atMs, value]) => [atMs - called_at_ms, value]);
}

/** Nothing is made up for the time before the first point. */
function clip(points: Point[], fromMs: number, toMs: number): Point[] {
  if (points.length === 0 || points[0][0] > toMs) return [];
  const at = (ms: number): Point => {
    const next = points.findIndex(([atMs]) => atMs > ms);
    if (next < 0) return [ms, points.at(-1)![1]];
    const [[beforeMs, before], [afterMs, after]] = [points[next - 1], points[next]];
    return [ms, before + ((after - before) * (ms - beforeMs)) / (afterMs - beforeMs)];
  };
  const start = points[0][0] <= fromMs ? [at(fromMs)] : [];
  return [...start, ...points.filter(([atMs]) => atMs > fromMs && atMs <= toMs), at(toMs)];
}
