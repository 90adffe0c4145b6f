import type { Json } from "../action/outcome.js";
import type { DriverContext } from "../context.js";
import { Relay } from "./relay.js";
import { Servo } from "./servo.js";

interface Actuator {
  readonly name: string;
  status(): Json;
  warning(): string | undefined;
}

/** The board's relays and servos. Build it first at start-up: until then, the coils' pins float. */
export class Motion {
  readonly relays: readonly Relay[];
  readonly servos: readonly Servo[];

  constructor(context: DriverContext) {
    const { profile } = context;
    this.relays = Object.keys(profile.relays).map((name) => new Relay(context, name));
    this.servos = Object.keys(profile.servos).map((name) => new Servo(context, name));
    for (const { relays: names, dead_time_ms } of profile.interlocks) {
      const group = this.relays.filter(({ name }) => names.includes(name));
      for (const relay of group) {
        for (const partner of group) if (partner !== relay) relay.interlock.add(partner, dead_time_ms);
      }
    }
    report(context, "relays", this.relays);
    report(context, "servos", this.servos);
  }

  /** Call it after `Actions.shutDown`. Relays go to their safe state at once; servos end their last pulse first. */
  async shutDown(): Promise<void> {
    for (const relay of this.relays) relay.shutDown();
    await Promise.all(this.servos.map((servo) => servo.shutDown()));
  }
}

function report({ status }: DriverContext, section: string, actuators: readonly Actuator[]): void {
  status.add(section, () => Object.fromEntries(actuators.map((actuator) => [actuator.name, actuator.status()])));
  for (const actuator of actuators) status.warn(() => actuator.warning());
}
