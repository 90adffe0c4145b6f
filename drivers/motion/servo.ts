import type { Action } from "../action/change.js";
import { ActionError, type Json } from "../action/outcome.js";
import type { Timer } from "../clock.js";
import type { DriverContext } from "../context.js";
import { orNull } from "../errors.js";
import type { ServoProfile } from "../profile/profile.js";
import { HornSensor } from "./horn-sensor.js";
import { CYCLE_MS, Pulses } from "./pulses.js";
import { RestDetector } from "./rest-detector.js";

const WATCH_MS = 250;

/** A hobby servo, and perhaps a potentiometer that shows where its horn is. */
export class Servo {
  readonly name: string;
  readonly profile: ServoProfile;
  readonly resource: string;
  readonly #context: DriverContext;
  readonly #pulses: Pulses;
  readonly #sensor: HornSensor | undefined;
  readonly #rest: RestDetector;
  #targetDeg: number | null = null;
  #action: Action | undefined;
  #watchTimer: Timer | undefined;

  constructor(context: DriverContext, name: string) {
    const profile = context.profile.servos[name];
    this.name = name;
    this.profile = profile;
    this.resource = `servo ${name}`;
    this.#context = context;
    this.#pulses = new Pulses(context, name, profile);
    this.#sensor = profile.feedback && new HornSensor(context, name, profile, profile.feedback);
    this.#rest = new RestDetector(this.#sensor?.toleranceDeg ?? 0, profile.speed_deg_per_s);
  }

  /** For how long the horn must be still to count as arrived. */
  get restMs(): number {
    return this.#rest.restMs;
  }

  /** The longest from now until a move to this angle has either arrived or been found jammed. */
  durationMs(angleDeg: number): number {
    return CYCLE_MS + this.travelMs(angleDeg) + this.#rest.stallMs;
  }

  /** The horn's angle at this instant; null without feedback. */
  read(): number | null {
    return this.#sensor?.read() ?? null;
  }

  isNear(actualDeg: number, targetDeg: number, marginDeg = 0): boolean {
    return this.#sensor !== undefined && Math.abs(actualDeg - targetDeg) <= this.#sensor.toleranceDeg - marginDeg;
  }

  /**
   * Resolves with the angle at which the horn has come to rest, or, without feedback, with nothing once it has had the
   * time to. It cannot tell that the linkage followed the horn.
   */
  async move(action: Action, angleDeg: number): Promise<number | undefined> {
    const travelMs = this.travelMs(angleDeg);
    this.#action = action;
    this.#targetDeg = angleDeg;
    this.#watchTimer?.cancel();
    try {
      await this.#pulses.awaitInForce(action, this.#pulses.write(angleDeg));
      let restDeg: number | undefined;
      if (this.#sensor) restDeg = await this.awaitRest(action, this.#sensor, angleDeg);
      else await action.sleep(travelMs + this.restMs);
      if (this.profile.release) this.#pulses.release();
      return restDeg;
    } catch (error) {
      // Driven against an obstacle, a servo burns out.
      this.#pulses.release();
      if (error instanceof ActionError && error.status === "cancelled") orNull(() => this.stopHere());
      throw error;
    } finally {
      this.#rest.clear();
      // A shut-down has taken the action away.
      if (this.#action && this.#sensor) this.watch(this.isOnTarget());
      this.#action = undefined;
    }
  }

  status(): Json {
    const actual = orNull(() => this.read());
    return {
      target: this.#targetDeg,
      actual,
      settled: actual !== null && !this.#action && this.isNear(actual, this.#targetDeg ?? actual),
      feedback: this.#sensor !== undefined,
      driven: orNull(() => this.#pulses.read()),
    };
  }

  /** Throws if a pin cannot be read. */
  warning(): string | undefined {
    this.#pulses.read();
    const actualDeg = this.read();
    if (this.#action || actualDeg === null || this.isNear(actualDeg, this.#targetDeg ?? actualDeg)) return undefined;
    return `servo ${this.name} should be at ${this.#targetDeg} degrees, but reads ${actualDeg}`;
  }

  shutDown(): Promise<void> {
    this.#action = undefined;
    this.#watchTimer?.cancel();
    this.#sensor?.close();
    return this.#pulses.close();
  }

  /** Without feedback the start is known only while pulses hold the horn; otherwise it may be at the far end. */
  private travelMs(toDeg: number): number {
    const { min_angle_deg, max_angle_deg, speed_deg_per_s } = this.profile;
    const fromDeg = this.read() ?? (this.#pulses.holding ? this.#targetDeg : null);
    const wayDeg = fromDeg === null ? Math.max(toDeg - min_angle_deg, max_angle_deg - toDeg) : toDeg - fromDeg;
    return (Math.abs(wayDeg) * 1000) / speed_deg_per_s;
  }

  private async awaitRest(action: Action, sensor: HornSensor, targetDeg: number): Promise<number> {
    const rest = this.#rest;
    const arrivedDeg = await action.poll(`servo ${this.name} to come to rest`, rest.sampleMs, () => {
      rest.add(sensor.read());
      const { restDeg } = rest;
      if (restDeg === undefined) return undefined;
      if (this.isNear(restDeg, targetDeg)) return restDeg;
      if (!rest.stalled) return undefined;
      const where = `at ${restDeg} degrees, more than ${sensor.toleranceDeg} from ${targetDeg}`;
      return action.fail("servo_stalled", `servo ${this.name} stopped ${where}; its drive is released`);
    });
    action.observed("position_feedback", `the horn has rested at ${arrivedDeg} degrees for ${rest.restMs} ms`);
    return arrivedDeg;
  }

  /** Holds the horn where it is, so that a cancellation drops no load. Without feedback, nobody knows where that is. */
  private stopHere(): void {
    const { min_angle_deg, max_angle_deg, release } = this.profile;
    const hereDeg = this.read();
    this.#targetDeg = hereDeg === null ? null : Math.min(Math.max(hereDeg, min_angle_deg), max_angle_deg);
    if (this.#targetDeg !== null && !release) this.#pulses.write(this.#targetDeg);
  }

  private isOnTarget(marginDeg = 0): boolean {
    const actualDeg = orNull(() => this.read());
    return actualDeg !== null && this.isNear(actualDeg, this.#targetDeg ?? actualDeg, marginDeg);
  }

  /** A potentiometer has no edges, so drift takes polling. The margin keeps noise at the limit from notifying. */
  private watch(wasOnTarget: boolean): void {
    this.#watchTimer = this.#context.clock.after(WATCH_MS, () => {
      const onTarget = this.isOnTarget(wasOnTarget ? 0 : (this.#sensor?.toleranceDeg ?? 0) / 5);
      this.watch(onTarget);
      if (onTarget !== wasOnTarget) this.#context.status.changed.notify();
    });
  }
}
