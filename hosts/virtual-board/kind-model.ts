import type { I2CBus } from "./i2c.js";
import type { Route } from "./bench/http.js";
import type { Expanders } from "./pins/expanders.js";
import type { Surroundings } from "./surroundings.js";
import type { Pins } from "./pins/pins.js";
import type { World } from "./world.js";

/** What a model plugs into. */
export interface Wiring {
  readonly world: World;
  readonly pins: Pins;
  readonly i2c: I2CBus;
  readonly expanders: Expanders;
  readonly surroundings: Surroundings;
  /** The parts of the models that were fitted before this one. */
  readonly earlier: object;
  /** The parts of the board that this one is wired from, if it is. */
  readonly previous?: object;
}

/** The physics of one kind of device. `Values` are those of its keys in a profile. */
export interface KindModel<Values = never, Parts = object, State = object> {
  /** Each fault's name, and what the hardware does under it. */
  readonly faults: Readonly<Record<string, string>>;
  /** Whether a board has the part that this fault of its kind is in. */
  canHave(profile: Values, fault: string): boolean;
  fit(wiring: Wiring, profile: Values): Fitted<Parts, State>;
}

/** The hardware of one kind on one board. */
export interface Fitted<Parts = object, State = object> {
  /** They become properties of the board, such as `board.relays`. */
  readonly parts: Parts;
  /** Its share of the bench's `GET /state`. */
  state(): State;
  /** Its routes of the bench. Each answers with the new state. */
  routes?(): ActingRoute[];
  /** A fault of any kind has started or ended. */
  onFault?(name: string): void;
  /** The power was cut and is back. The ESP32 restarts after this. */
  onPowerCut?(): void;
}

export interface ActingRoute extends Omit<Route, "handle"> {
  act(wildcards: string): void | Promise<void>;
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  convert: (name: string, value: From) => To,
): Record<string, To> {
  return Object.fromEntries(
    Object.entries(record).map(([name, value]) => [name, convert(name, value)]),
  );
}
