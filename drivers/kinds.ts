import { audioKind } from "./audio/kind.js";
import { buttonKind } from "./button/kind.js";
import type { Kind } from "./core/kind.js";
import { coverKind } from "./cover/kind.js";
import { inputKind } from "./input/kind.js";
import { lightKind } from "./light/kind.js";
import { powerKind } from "./power/kind.js";
import { relayKind } from "./relay/kind.js";
import { sensorKind } from "./sensor/kind.js";
import { servoKind } from "./servo/kind.js";

/** They start in this order, which is also that of their tools. A kind may use those before it. */
const LIST = [
  powerKind,
  audioKind,
  inputKind,
  sensorKind,
  relayKind,
  servoKind,
  lightKind,
  coverKind,
  buttonKind,
] as const;

type AllOf<Kinds> = Kinds extends readonly [Kind<infer Values, infer Needs>, ...infer Rest]
  ? { values: Values & AllOf<Rest>["values"]; needs: Needs & AllOf<Rest>["needs"] }
  : { values: unknown; needs: unknown };

/** What the kinds add to a profile. */
export type KindValues = AllOf<typeof LIST>["values"];
/** What the kinds need of a host. */
export type KindNeeds = AllOf<typeof LIST>["needs"];

export const KINDS: readonly Kind<KindValues, KindNeeds>[] = LIST;
