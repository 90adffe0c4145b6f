import { analogPinProblem, PWM_CHANNELS, uses, type PinUse } from "../config/board.js";
import type { Report } from "../config/conform.js";
import {
  byName,
  flag,
  integer,
  number,
  object,
  partDescription,
  pin,
  type Draft,
  type ValuesOf,
} from "../config/keys.js";
import { checkPress, requirePress } from "../config/press.js";
import type { ReadingName } from "../core/readings.js";

export type ServoValues = ValuesOf<ReturnType<typeof keys>>;
export type ServoProfile = ServoValues["servos"][string];

const MIN_FEEDBACK_SPAN = 0.05;

export function keys() {
  return { servos: byName("Servos by name.", servo()) };
}

function servo() {
  return object("A hobby servo, pulsed at 50 Hz.", ["pin"], {
    pin: pin("Carries the pulses."),
    description: partDescription(),
    min_angle_deg: number("The lowest angle.", -360, 360, 0),
    max_angle_deg: number("The highest angle.", -360, 360, 180),
    min_pulse_us: integer("The pulse width at the lowest angle.", 200, 3000, 500),
    max_pulse_us: integer("The pulse width at the highest angle.", 200, 3000, 2500),
    speed_deg_per_s: number("How fast the horn turns under its load.", 1, 2000, 300),
    release: flag("Whether the pulses stop once the horn has arrived.", false),
    feedback: object("A potentiometer on the horn.", ["pin", "reading_at_min", "reading_at_max"], {
      pin: pin("Reads the wiper: GPIO 1 to 10."),
      reading_at_min: number("The reading at the lowest angle, as a fraction of full scale.", 0, 1),
      reading_at_max: number(
        "The reading at the highest angle, as a fraction of full scale.",
        0,
        1,
      ),
      tolerance_deg: number("How far from the target still counts as arrived.", 0.1, 45, 3),
    }),
    require_press: requirePress(),
  });
}

export function pins({ servos = {} }: Draft<ServoValues>): PinUse[] {
  return Object.entries(servos).flatMap(([name, servo = {}]) => [
    ...uses(`servos.${name}.pin`, servo.pin, 0),
    ...uses(`servos.${name}.feedback.pin`, servo.feedback?.pin),
  ]);
}

export function check(
  profile: Draft<ServoValues>,
  report: Report,
  readings: readonly ReadingName[],
): void {
  const servos = Object.entries(profile.servos ?? {});
  if (servos.length > PWM_CHANNELS)
    report(
      "servos",
      `there are ${servos.length}, and the ESP32-S3 has ${PWM_CHANNELS} PWM channels`,
    );
  for (const [name, servo] of servos) {
    checkServo(servo ?? {}, `servos.${name}`, report);
    checkPress(servo?.require_press, `servos.${name}`, readings, report);
  }
}

function checkServo(servo: Draft<ServoProfile>, field: string, report: Report): void {
  const {
    min_angle_deg = -Infinity,
    max_angle_deg = Infinity,
    min_pulse_us = 0,
    max_pulse_us = Infinity,
  } = servo;
  if (min_angle_deg >= max_angle_deg)
    report(`${field}.max_angle_deg`, `must be above min_angle_deg, ${min_angle_deg}`);
  if (min_pulse_us >= max_pulse_us)
    report(`${field}.max_pulse_us`, `must be above min_pulse_us, ${min_pulse_us}`);
  const { pin, reading_at_min = NaN, reading_at_max = NaN } = servo.feedback ?? {};
  const problem = analogPinProblem(pin);
  if (problem) report(`${field}.feedback.pin`, problem);
  if (Math.abs(reading_at_max - reading_at_min) < MIN_FEEDBACK_SPAN)
    report(
      `${field}.feedback.reading_at_max`,
      `must differ from reading_at_min by at least ${MIN_FEEDBACK_SPAN}`,
    );
}
