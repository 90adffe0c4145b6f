import { PWM_CHANNELS, uses, type PinUse } from "../config/board.js";
import { checkConfirm, confirm } from "../config/confirm.js";
import type { Report } from "../config/conform.js";
import {
  because,
  byName,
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

export type LightValues = ValuesOf<ReturnType<typeof keys>>;
export type LightProfile = LightValues["lights"][string];

/** The chip has four PWM timers, and servos take one. */
const MAX_FREQUENCIES = 3;

export function keys() {
  return { lights: byName("Dimmable lights by name.", light()) };
}

function light() {
  return object("A light that is dimmed by PWM, and lit while its pin is high.", ["pin"], {
    pin: pin("Carries the PWM."),
    description: partDescription(),
    hz: because(
      integer("The PWM's frequency.", 100, 9000, 1000),
      "above that the chip cannot give 13 bits",
    ),
    gamma: number("The duty is the brightness, as a fraction, to this power.", 1, 3, 2.2),
    confirm: confirm(),
    require_press: requirePress(),
  });
}

export function pins({ lights = {} }: Draft<LightValues>): PinUse[] {
  return Object.entries(lights).flatMap(([name, part]) => uses(`lights.${name}.pin`, part?.pin, 0));
}

export function check(
  { lights = {}, servos = {} }: Draft<LightValues> & { servos?: object },
  report: Report,
  readings: readonly ReadingName[],
): void {
  const parts = Object.entries(lights);
  for (const [name, part] of parts) {
    checkConfirm(part?.confirm, `lights.${name}.confirm`, readings, report);
    checkPress(part?.require_press, `lights.${name}`, readings, report);
  }
  const count = parts.length + Object.keys(servos).length;
  if (parts.length > 0 && count > PWM_CHANNELS)
    report(
      "lights",
      `with the servos there are ${count}, and the ESP32-S3 has ${PWM_CHANNELS} PWM channels`,
    );
  if (new Set(parts.map(([, part]) => part?.hz)).size > MAX_FREQUENCIES)
    report("lights", `they can have at most ${MAX_FREQUENCIES} different values of hz`);
}
