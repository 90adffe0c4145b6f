import { Listeners } from "./listeners.js";
import { ActionError, type Json } from "./outcome.js";

/** What the causes of all missing values share, so that their status section stays within bounds. */
const MAX_ERRORS_CHARS = 700;

export type Sample =
  | {
      readonly value: number | boolean;
      /** When its measurement began. For an average, when it ended. */
      readonly atMs: number;
      /** How far off it may be, for an average over less than its whole window. */
      readonly margin?: number;
    }
  | { readonly value: null; readonly atMs: number; readonly error: string };

/** One quantity that the device senses, such as `air.humidity` or `doorbell`. */
export interface Reading {
  readonly name: string;
  readonly description: string | undefined;
  /** Null for a contact, which is true or false. */
  readonly unit: string | null;
  /** The decimals that mean something. */
  readonly digits: number;
  /** The time that an average spans, or 0. */
  readonly windowMs: number;
  /** The longest from a first call of `since` until it gives a sample. */
  readonly delayMs: number;
  /** The newest sample. One that is too old to believe has no value. */
  latest(): Sample;
  /**
   * A sample that owes nothing to the time before `atMs`. If there is none yet, one is started: ask
   * again.
   */
  since(atMs: number): Sample | undefined;
}

/** What a profile says of a reading, before there is any hardware. */
export interface ReadingName {
  readonly name: string;
  /** `total`: a number that only ever grows. */
  readonly type: "contact" | "number" | "total";
  /** The key of the part that gives it. */
  readonly field: string;
}

/** Every reading of the device. */
export class Readings {
  list: readonly Reading[] = [];
  /** Notified when a contact has come to rest in a new state, or a number has moved. */
  readonly changed = new Listeners();
  /** The input whose press has let an action go, while `changed` tells of that press. */
  declare takenPress?: Reading;

  add(readings: readonly Reading[]): void {
    this.list = [...this.list, ...readings];
  }

  get(name: string): Reading {
    const reading = this.list.find((each) => each.name === name);
    if (reading) return reading;
    throw new ActionError("sensor_error", `the sensor for ${name} could not start`);
  }
}

/** By name, as `get_readings` and the status give them. */
export function report(readings: readonly Reading[], nowMs: number): Record<string, Json> {
  const samples = readings.map((reading) => reading.latest());
  const errorChars = MAX_ERRORS_CHARS / samples.filter(({ value }) => value === null).length;
  const all: Record<string, Json> = {};
  readings.forEach((reading, index) => {
    const sample = samples[index];
    all[reading.name] = {
      value: shownValue(reading, sample),
      unit: reading.unit,
      age_ms: Math.max(0, Math.round(nowMs - sample.atMs)),
      error: sample.value === null ? sample.error.slice(0, errorChars) : undefined,
    };
  });
  return all;
}

export function shownValue({ digits }: Reading, { value }: Sample): number | boolean | null {
  return typeof value === "number" ? Number(value.toFixed(digits)) : value;
}

/** Such as "soil is 41.5 %". */
export function sampleInWords(reading: Reading, sample: Sample): string {
  if (sample.value === null) return `${reading.name} cannot be read: ${sample.error}`;
  return `${reading.name} is ${withUnit(shownValue(reading, sample)!, reading)}`;
}

export function withUnit(value: number | boolean, { unit }: Reading): string {
  return unit ? `${value} ${unit}` : String(value);
}
