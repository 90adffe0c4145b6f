import { audioModel } from "../../drivers/audio/model/kind.js";
import { buttonModel } from "../../drivers/button/model/kind.js";
import type { Profile } from "../../drivers/profile.js";
import { coverModel } from "../../drivers/cover/model/kind.js";
import { inputModel } from "../../drivers/input/model/kind.js";
import { lightModel } from "../../drivers/light/model/kind.js";
import { powerModel } from "../../drivers/power/model/kind.js";
import { sensorModel } from "../../drivers/sensor/model/kind.js";
import { relayModel } from "../../drivers/relay/model/kind.js";
import { servoModel } from "../../drivers/servo/model/kind.js";
import type { KindModel } from "./kind-model.js";

/** They are fitted in this order, so what is sensed comes before what moves it. */
const LIST = [
  powerModel,
  audioModel,
  inputModel,
  sensorModel,
  relayModel,
  servoModel,
  lightModel,
  coverModel,
  buttonModel,
] as const;

type AllOf<Models> = Models extends readonly [
  KindModel<never, infer Parts, infer State>,
  ...infer Rest,
]
  ? { parts: Parts & AllOf<Rest>["parts"]; state: State & AllOf<Rest>["state"] }
  : { parts: unknown; state: unknown };

/** What the models add to a board. */
export type ModelParts = Readonly<AllOf<typeof LIST>["parts"]>;
/** What the models add to the bench's state. */
export type ModelState = Readonly<AllOf<typeof LIST>["state"]>;

export const MODELS: readonly KindModel<Profile>[] = LIST;

const BOARD_FAULTS = {
  i2c_nack: "No transfer is acknowledged.",
  i2c_lost_write: "Writes are acknowledged and not stored.",
  i2c_stuck_bus: "The data line is held low, so every transfer times out.",
  pad_stuck: "Output pads keep their level, whatever is written.",
  load_dead: "Relays and lights switch, and nothing follows: no flow, current, light or travel.",
  storage_fail: "Writes to flash fail.",
  trial_crash: "A new profile or image crashes as it starts.",
  trial_hang: "A new profile or image hangs as it starts, until the watchdog ends it.",
};

/** All that can go wrong on a virtual board, besides a power cut. */
export function allFaults(): KindModel["faults"] {
  return Object.assign({}, BOARD_FAULTS, ...MODELS.map((model) => model.faults));
}

/** The faults of the parts that this board has. */
export function faultsOf(profile: Profile): KindModel["faults"] {
  const fits = ([name]: [string, string]): boolean =>
    MODELS.find((model) => name in model.faults)?.canHave(profile, name) ??
    (name === "load_dead"
      ? hasLoad(profile)
      : !name.startsWith("i2c_") || profile.i2c !== undefined);
  return Object.fromEntries(Object.entries(allFaults()).filter(fits));
}

function hasLoad({ relays, lights, covers }: Profile): boolean {
  const outputs = [...Object.values(relays), ...Object.values(lights)];
  return Object.keys(covers).length > 0 || outputs.some((part) => part.confirm || "meter" in part);
}
