import type { Clock } from "../clock.js";
import type { DriverContext } from "../context.js";
import { orNull } from "../errors.js";
import type { Digital, Level } from "../io.js";
import type { RelayProfile } from "../profile/profile.js";
import { DeadPin, openPin } from "./pin.js";

/** The output that drives a relay's coil. It is at its safe level from the instant that it is opened. */
export class Coil {
  readonly #clock: Clock;
  readonly #profile: RelayProfile;
  #pin: Digital;
  #on: boolean;
  #changedAtMs: number;

  constructor({ io: { Digital }, clock }: DriverContext, name: string, profile: RelayProfile) {
    const { pin, safe_on } = profile;
    this.#clock = clock;
    this.#profile = profile;
    const initialValue = this.levelFor(safe_on);
    this.#pin = openPin(
      `the coil of relay ${name}`,
      pin,
      () => new Digital({ pin, mode: Digital.Output, initialValue }),
    );
    this.#on = safe_on;
    this.#changedAtMs = clock.nowMs();
  }

  /** What was last written. */
  get on(): boolean {
    return this.#on;
  }

  get changedAtMs(): number {
    return this.#changedAtMs;
  }

  drive(on: boolean): void {
    this.#pin.write(this.levelFor(on));
    if (on !== this.#on) this.#changedAtMs = this.#clock.nowMs();
    this.#on = on;
  }

  /** For where no error can be reported. `on` stays true if the pin refuses. */
  drop(): void {
    orNull(() => this.drive(false));
  }

  /** Whether the pad is at the level that energises the coil. It cannot tell that a coil is attached. */
  read(): boolean {
    return this.#pin.read() === this.levelFor(true);
  }

  close(): void {
    orNull(() => this.drive(this.#profile.safe_on));
    this.#pin.close();
    this.#pin = new DeadPin("the device is shutting down");
  }

  private levelFor(on: boolean): Level {
    return on === this.#profile.active_low ? 0 : 1;
  }
}
