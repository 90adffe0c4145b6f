export function duration(ms: number): string {
  if (ms >= 7_200_000) return `${(ms / 3_600_000).toFixed(1)} h`;
  if (ms >= 120_000) return `${(ms / 60_000).toFixed(1)} min`;
  return ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(1)} ms`;
}

export function decibels(db: number): string {
  return `${db.toFixed(1).replace("-", "−")} dB`;
}

/** A codec's gain on the scale of `set_volume`: 100 is 0 dB, and a step is half a decibel. */
export function volumeOf(gainDb: number): number {
  return Math.max(0, Math.round(100 + 2 * gainDb));
}

export function degrees(angle: number): string {
  return `${angle.toFixed(1)}°`;
}

/** Without the digits that only floating point has made. */
export function rounded(value: number): string {
  return String(Number(value.toPrecision(6)));
}

export function hex(byte: number): string {
  return byte.toString(16).toUpperCase().padStart(2, "0");
}

/** Undefined unless all of the text is one decimal number. */
export function numberIn(text: string): number | undefined {
  const isDecimal = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text);
  return isDecimal && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
