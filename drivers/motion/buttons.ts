import type { DriverContext } from "../context.js";
import { orNull } from "../errors.js";
import type { ButtonProfile } from "../profile/profile.js";
import { DebouncedInput } from "./debounced-input.js";

/** The volume buttons. An edge only takes note; the debounced press asks for one step. */
export class Buttons {
  readonly #inputs: DebouncedInput[] = [];

  /** `step` queues the change of volume, and must not throw. */
  constructor(context: DriverContext, step: (delta: number) => void) {
    const { volume_up: up, volume_down: down } = context.profile.buttons;
    if (up) this.add(context, "volume_up", up, () => step(up.step));
    if (down) this.add(context, "volume_down", down, () => step(-down.step));
  }

  shutDown(): void {
    for (const input of this.#inputs) input.close();
  }

  private add(context: DriverContext, name: string, profile: ButtonProfile, onPress: () => void): void {
    const input = new DebouncedInput(context, {
      what: `button ${name}`,
      pin: profile.pin,
      pullUp: profile.active_low,
      activeLevel: profile.active_low ? 0 : 1,
      debounceMs: profile.debounce_ms,
      onRest: (down) => {
        if (down && wasUp) onPress();
        if (down !== null) wasUp = !down;
      },
    });
    // A button that is already down at start-up has not been pressed.
    let wasUp = orNull(() => input.sample()) === false;
    this.#inputs.push(input);
    // Throws, and so warns, if the pin cannot be read.
    context.status.warn(() => void input.sample());
  }
}
