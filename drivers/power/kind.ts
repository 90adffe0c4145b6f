import type { Kind } from "../core/kind.js";
import { PowerChip } from "./power-chip.js";
import { check, chips, keys, type PowerValues } from "./profile.js";

export const powerKind: Kind<PowerValues> = {
  title: "The power chip",
  keys,
  check,
  pins: () => [],
  chips,
  start: (context) =>
    context.profile.power_chip && new PowerChip(context, context.profile.power_chip),
};
