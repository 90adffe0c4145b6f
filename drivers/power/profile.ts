import type { ChipUse } from "../config/bus.js";
import type { Report } from "../config/conform.js";
import { because, choice, integer, object, type Draft, type ValuesOf } from "../config/keys.js";

export type PowerValues = ValuesOf<ReturnType<typeof keys>>;
export type PowerProfile = NonNullable<PowerValues["power_chip"]>;
export type Rail = keyof PowerProfile["rails_mv"];

export const ADDRESS = 0x34;
export const LOWEST_MV = 500;
export const STEP_MV = 100;

export function keys() {
  const rail = (highestMv: number) =>
    because(
      integer("Its voltage, in steps of 100 mV.", LOWEST_MV, highestMv),
      "the chip gives no more",
    );
  return {
    power_chip: object("The chip that supplies the board's other parts.", ["chip", "rails_mv"], {
      chip: choice("The power chip.", ["axp2101"]),
      rails_mv: object("The regulators to switch on at start-up. The others are left alone.", [], {
        aldo1: rail(3500),
        aldo2: rail(3500),
        aldo3: rail(3500),
        aldo4: rail(3500),
        bldo1: rail(3500),
        bldo2: rail(3500),
        dldo1: rail(3400),
        dldo2: rail(3400),
      }),
    }),
  };
}

export function chips({ power_chip }: Draft<PowerValues>): ChipUse[] {
  const chip = power_chip?.chip;
  return chip ? [{ field: "power_chip", chip, address: ADDRESS, possible: [ADDRESS] }] : [];
}

export function check({ power_chip }: Draft<PowerValues>, report: Report): void {
  for (const [rail, mv = 0] of Object.entries(power_chip?.rails_mv ?? {})) {
    if (mv % STEP_MV !== 0)
      report(`power_chip.rails_mv.${rail}`, `must be a multiple of ${STEP_MV}, not ${mv}`);
  }
}
