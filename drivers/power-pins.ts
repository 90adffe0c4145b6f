import type { Digital, IO } from "./io.js";
import type { Profile } from "./profile/profile.js";

/** Switches on the board's supply rails, before any driver starts. Keep the result: a collected pin is released. */
export function raisePowerPins({ power_pins = [] }: Profile, io: IO): Digital[] {
  return power_pins.map((pin) => new io.Digital({ pin, mode: io.Digital.Output, initialValue: 1 }));
}
