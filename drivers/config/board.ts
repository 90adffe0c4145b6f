/** The keys that every board has, whatever is wired to it, and the rules of the ESP32-S3's pins. */
import type { Level } from "../io/io.js";
import type { Report } from "./conform.js";
import {
  because,
  choice,
  flag,
  integer,
  list,
  object,
  pin,
  text,
  withDefault,
  type Draft,
  type ExpanderProfile,
  type ValuesOf,
} from "./keys.js";

export type BoardProfile = ValuesOf<ReturnType<typeof boardKeys>, "name">;
export type I2CProfile = NonNullable<BoardProfile["i2c"]>;
export type PowerButtonProfile = NonNullable<BoardProfile["power_button"]>;

export interface PinUse {
  /** The field of the profile that names it. */
  readonly field: string;
  readonly pin: number;
  /** Set for an output that moves something or makes a noise. It has this level after a crash. */
  readonly safeLevel?: Level;
  /** Set if the pin is an expander's, and no GPIO. */
  readonly expander?: Draft<ExpanderProfile>;
}

/** The chip reads these at reset, and some have a pull resistor on until then. */
export const STRAPPING_PINS = [0, 3, 45, 46];

export const PWM_CHANNELS = 8;

export function boardKeys() {
  return {
    name: {
      ...text("Shown in the device's status."),
      pattern: "^[^\\x00-\\x1f\\x7f]{1,40}$",
      patternErrorMessage: "one line of 1 to 40 characters",
    },
    description: text("What the board is."),
    deadline_ms: integer(
      "What an action may take beyond its known physical duration.",
      20,
      60_000,
      500,
    ),
    time_server: {
      ...withDefault(
        text("The SNTP server that dates the journal. Empty for none."),
        "pool.ntp.org",
      ),
      pattern: "^[A-Za-z0-9.-]{0,63}$",
      patternErrorMessage: "a host name or an IPv4 address, with no scheme and no port",
    },
    flash_mb: withDefault(
      choice(
        "The flash's size. From 8 it has two slots for images. An image for more than there is does not start.",
        [4, 8, 16, 32],
      ),
      4,
    ),
    psram: withDefault(
      choice("The module's PSRAM: quad for an R2 in its name, octal for an R8 or R16.", [
        "none",
        "quad",
        "octal",
      ]),
      "none",
    ),
    reserved_pins: list(
      "GPIOs that the board uses for something else. The firmware drives none of them.",
      pin("A GPIO."),
    ),
    power_button: object(
      "Holding it switches the board off, and pressing it switches it on again.",
      ["pin"],
      {
        pin: because(integer("Reads the button.", 0, 21), "only these GPIOs can wake the chip"),
        active_low: flag("Whether a press pulls the pin low.", true),
        hold_ms: integer("How long it must be held.", 100, 10_000, 1000),
      },
    ),
    power_pins: list(
      "GPIOs held high from start-up, such as a supply rail's enable.",
      pin("A GPIO."),
    ),
    i2c: object("The I2C bus.", ["sda", "scl"], {
      sda: pin("Data."),
      scl: pin("Clock."),
      hz: integer("The clock's frequency.", 10_000, 400_000, 100_000),
    }),
  };
}

/** A list of one use, or of none if the field is absent or was found wrong. */
export function uses(field: string, pin: number | undefined, safeLevel?: Level): PinUse[] {
  return pin === undefined ? [] : [{ field, pin, safeLevel }];
}

/** The same for a part whose `pin` may be on an `expander`. */
export function usesOf(
  field: string,
  part: { pin?: number; expander?: Draft<ExpanderProfile> },
  safeLevel?: Level,
): PinUse[] {
  const expander = "expander" in part ? (part.expander ?? {}) : undefined;
  return uses(`${field}.pin`, part.pin, safeLevel).map((use) => ({ ...use, expander }));
}

export function boardPins(profile: Draft<BoardProfile>): PinUse[] {
  const { reserved_pins = [], power_button, power_pins = [], i2c } = profile;
  return [
    ...reserved_pins.flatMap((pin, index) => uses(`reserved_pins[${index}]`, pin)),
    ...uses("power_button.pin", power_button?.pin),
    ...power_pins.flatMap((pin, index) => uses(`power_pins[${index}]`, pin)),
    ...uses("i2c.sda", i2c?.sda),
    ...uses("i2c.scl", i2c?.scl),
  ];
}

/** Why this GPIO cannot be an analogue input, if it cannot. */
export function analogPinProblem(pin: number | undefined): string | undefined {
  if (pin === undefined || (pin >= 1 && pin <= 10)) return undefined;
  return `GPIO ${pin} has no analogue input that works beside Wi-Fi; use GPIO 1 to 10`;
}

export function checkPins(
  pins: readonly PinUse[],
  { psram }: Draft<BoardProfile>,
  report: Report,
): void {
  const users = new Map<number, string>();
  for (const { field, pin } of pins) {
    if (pin >= 22 && pin <= 25) report(field, `the ESP32-S3 has no GPIO ${pin}`);
    else if (pin >= 26 && pin <= 32)
      report(field, `GPIO ${pin} is reserved: 26 to 32 are wired to flash and PSRAM`);
    else if (pin >= 33 && pin <= 37 && psram === "octal")
      report(field, `GPIO ${pin} is reserved: 33 to 37 are wired to octal PSRAM`);
    else if (users.has(pin)) report(field, `GPIO ${pin} is already used by ${users.get(pin)}`);
    else users.set(pin, field);
  }
  const [usbUser, uartUser] = [users.get(19) ?? users.get(20), users.get(43) ?? users.get(44)];
  if (usbUser && uartUser)
    report(
      uartUser,
      `leaves no serial port for provisioning: UART0 is GPIO 43 and 44, and ${usbUser} takes a USB pin`,
    );
}
