import type { Firmware, Reading, Sample } from "./firmware.js";

const KEPT_MS = 120_000;

/** Adds what the readings show now. Without `readings`, that nothing is known of any. */
export function withSamples(
  samples: Firmware["samples"],
  readings: Record<string, Reading> | undefined,
  nowMs: number,
): Firmware["samples"] {
  const extend = (name: string): [string, Sample[]] => {
    const value = readings?.[name].value ?? null;
    const earlier = Object.hasOwn(samples, name) ? samples[name] : [];
    const kept = earlier.filter(([atMs]) => atMs > nowMs - KEPT_MS);
    return [name, [...kept, [nowMs, value === null ? null : Number(value)]]];
  };
  return Object.fromEntries(Object.keys(readings ?? samples).map(extend));
}
