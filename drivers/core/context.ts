import type { BoardProfile } from "../config/board.js";
import type { Expanders } from "../io/expanders.js";
import type { IO } from "../io/io.js";
import type { Journal } from "../journal/journal.js";
import type { Actions } from "./actions.js";
import type { Clock } from "./clock.js";
import type { DeviceStatus } from "./device-status.js";
import type { Log } from "./errors.js";
import type { Outputs } from "./outputs.js";
import type { Readings } from "./readings.js";
import type { Tools } from "./tool-definition.js";

/** What every driver is built from. `Values` are those of its kind's keys in the profile. */
export interface DriverContext<Values = unknown> {
  readonly profile: BoardProfile & Values;
  readonly io: IO;
  readonly expanders: Expanders;
  readonly clock: Clock;
  readonly actions: Actions;
  readonly journal: Journal;
  readonly outputs: Outputs;
  readonly readings: Readings;
  readonly status: DeviceStatus;
  readonly tools: Tools;
  readonly log: Log;
}
