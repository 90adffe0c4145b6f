import type { PressProfile } from "../config/press.js";
import type { Change, Gate } from "./change.js";
import type { Timer } from "./clock.js";
import type { DriverContext } from "./context.js";
import { ActionError } from "./outcome.js";
import type { Reading } from "./readings.js";

/** Has a change wait for a person, if its part asks for that. A stop never waits. */
export function afterPress<C extends Change>(
  change: C,
  context: DriverContext,
  profile: PressProfile | undefined,
): C {
  if (!profile || change.stops !== undefined) return change;
  const input = context.readings.get(profile.input);
  return Object.assign(change, { gate: new Press(context, input, profile.within_ms) });
}

/** For a tool's description. */
export function pressInWords(profile: PressProfile | undefined): string | undefined {
  return profile && `waits up to ${profile.within_ms} ms for a person to press ${profile.input}`;
}

/** Opens when its input goes from idle to active. An input that is held down opens nothing. */
class Press implements Gate {
  declare private wasIdle?: boolean;
  declare private timer?: Timer;
  declare private stopListening?: () => void;

  constructor(
    private readonly context: DriverContext,
    private readonly input: Reading,
    private readonly withinMs: number,
  ) {}

  get awaited(): string {
    return `a person to press ${this.input.name}`;
  }

  watch(waiter: { onGate(refusal?: ActionError): void }): void {
    const { clock, readings } = this.context;
    this.wasIdle = this.input.latest().value === false;
    this.stopListening = readings.changed.add(() => {
      if (this.isPressed()) waiter.onGate();
    });
    this.timer = clock.after(this.withinMs, () => {
      const message = `nobody pressed ${this.input.name} within ${this.withinMs} ms; ask a person to, and call again with a new request_id`;
      waiter.onGate(new ActionError("no_press", message, { status: "rejected" }));
    });
  }

  close(): void {
    this.timer?.cancel();
    this.stopListening?.();
  }

  /** One press lets one action go: the person cannot know what else is waiting. */
  private isPressed(): boolean {
    const { readings } = this.context;
    const { value } = this.input.latest();
    const isPress = value === true && this.wasIdle === true;
    if (value !== null) this.wasIdle = !value;
    if (!isPress || readings.takenPress === this.input) return false;
    readings.takenPress = this.input;
    void Promise.resolve().then(() => (readings.takenPress = undefined));
    return true;
  }
}
