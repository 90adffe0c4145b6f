import type { DriverContext } from "../context.js";
import type { Analog } from "../io.js";
import type { ServoProfile } from "../profile/profile.js";
import { openPin } from "./pin.js";

const BURST_READS = 16;
/** At each end of a sorted burst. The converter's noise has spikes, which a plain mean would follow. */
const TRIMMED_READS = 4;

type Feedback = NonNullable<ServoProfile["feedback"]>;

/** The potentiometer on a servo's horn. */
export class HornSensor {
  readonly toleranceDeg: number;
  readonly #profile: ServoProfile;
  readonly #feedback: Feedback;
  readonly #pin: Analog;

  constructor({ io }: DriverContext, name: string, profile: ServoProfile, feedback: Feedback) {
    this.toleranceDeg = feedback.tolerance_deg;
    this.#profile = profile;
    this.#feedback = feedback;
    this.#pin = openPin(`the feedback of servo ${name}`, feedback.pin, () => new io.Analog({ pin: feedback.pin }));
  }

  /** The angle at this instant. It cannot tell whether the horn is moving. */
  read(): number {
    const burst = new Uint32Array(BURST_READS).map(() => this.#pin.read()).sort();
    const kept = burst.subarray(TRIMMED_READS, -TRIMMED_READS);
    const reading = kept.reduce((sum, count) => sum + count) / kept.length / (2 ** this.#pin.resolution - 1);
    const { reading_at_min, reading_at_max } = this.#feedback;
    const { min_angle_deg, max_angle_deg } = this.#profile;
    const share = (reading - reading_at_min) / (reading_at_max - reading_at_min);
    return toTenths(min_angle_deg + share * (max_angle_deg - min_angle_deg));
  }

  close(): void {
    this.#pin.close();
  }
}

export function toTenths(angleDeg: number): number {
  // Adding zero turns -0 into 0.
  return Math.round(angleDeg * 10) / 10 + 0;
}
