import type { Action, Change } from "../action/change.js";
import type { Servo } from "./servo.js";

/** The change that moves a servo's horn. */
export function moving(servo: Servo, angleDeg: number): Change<number> {
  return servo.profile.feedback ? new SensedMoving(servo, angleDeg) : new Moving(servo, angleDeg);
}

class Moving implements Change<number> {
  readonly target: number;
  protected readonly servo: Servo;
  protected restDeg: number | undefined;

  constructor(servo: Servo, angleDeg: number) {
    this.servo = servo;
    this.target = angleDeg;
  }

  get resource(): string {
    return this.servo.resource;
  }

  /** Read when the change starts, so it counts from where the earlier moves left the horn. */
  get durationMs(): number {
    return this.servo.durationMs(this.target);
  }

  get evidence(): Change["evidence"] {
    return this.servo.profile.feedback ? ["pwm_readback", "position_feedback"] : ["pwm_readback"];
  }

  async run(action: Action): Promise<void> {
    this.restDeg = await this.servo.move(action, this.target);
  }

  details(): { name: string } {
    return { name: this.servo.name };
  }
}

class SensedMoving extends Moving {
  /** The mean of the window that has just ended, if the horn arrived: one more reading would only be noisier. */
  read(): number | null {
    return this.restDeg ?? this.servo.read();
  }

  matches(actualDeg: number): boolean {
    return this.servo.isNear(actualDeg, this.target);
  }

  describe(actualDeg: number): string {
    return `servo ${this.servo.name} is at ${actualDeg} degrees`;
  }
}
