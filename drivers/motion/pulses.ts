import type { Action } from "../action/change.js";
import type { Clock } from "../clock.js";
import type { DriverContext } from "../context.js";
import { orNull } from "../errors.js";
import type { PWM } from "../io.js";
import type { ServoProfile } from "../profile/profile.js";
import { DeadPin, openPin } from "./pin.js";

export const CYCLE_MS = 20;
const POLL_MS = 2;

/** A servo's control signal. It starts with no pulses, so a restart moves nothing. */
export class Pulses {
  readonly #clock: Clock;
  readonly #profile: ServoProfile;
  #pwm: PWM;
  #holding = false;

  constructor({ io, clock }: DriverContext, name: string, profile: ServoProfile) {
    const { pin } = profile;
    this.#clock = clock;
    this.#profile = profile;
    this.#pwm = openPin(`the signal of servo ${name}`, pin, () => new io.PWM({ pin, hz: 1000 / CYCLE_MS }));
  }

  /** Whether an angle has been asked for, and not released since. */
  get holding(): boolean {
    return this.#holding;
  }

  /** Whether pulses are going out in this cycle. */
  read(): boolean {
    return this.#pwm.read() > 0;
  }

  /** Asks for an angle from the next cycle on, and returns the duty. */
  write(angleDeg: number): number {
    const { min_angle_deg, max_angle_deg, min_pulse_us, max_pulse_us } = this.#profile;
    const share = (angleDeg - min_angle_deg) / (max_angle_deg - min_angle_deg);
    const duty = Math.round((min_pulse_us + share * (max_pulse_us - min_pulse_us)) / this.stepUs());
    this.#pwm.write(duty);
    this.#holding = true;
    return duty;
  }

  /** Resolves once the duty is in force. It cannot tell that a servo receives it. */
  async awaitInForce(action: Action, duty: number): Promise<void> {
    await action.poll("the new pulse width to be in force", POLL_MS, () => this.#pwm.read() === duty);
    action.observed("pwm_readback", `pin ${this.#profile.pin} gives pulses of ${Math.round(duty * this.stepUs())} us`);
  }

  /** A duty of 0 starts with the next cycle. Closing the pin instead would cut a pulse short, and jerk the horn. */
  release(): void {
    this.#holding = false;
    orNull(() => this.#pwm.write(0));
  }

  async close(): Promise<void> {
    const pulsing = orNull(() => this.read());
    const pwm = this.#pwm;
    this.release();
    this.#pwm = new DeadPin("the device is shutting down");
    if (pulsing) await new Promise<void>((resolve) => this.#clock.after(CYCLE_MS, resolve));
    pwm.close();
  }

  private stepUs(): number {
    return (CYCLE_MS * 1000) / 2 ** this.#pwm.resolution;
  }
}
