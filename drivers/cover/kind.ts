import type { Kind } from "../core/kind.js";
import { nameParts } from "../core/parts.js";
import { RelayBank } from "../relay/relay-bank.js";
import { Cover } from "./cover.js";
import { check, fillIn, keys, type CoverValues } from "./profile.js";
import { callChecks, halting, setCover } from "./set-cover.js";

export const coverKind: Kind<CoverValues> = {
  title: "The covers",
  keys,
  check,
  fillIn,
  pins: () => [],
  callChecks,
  start(context, _host, earlier) {
    const { profile, status, tools, outputs, readings } = context;
    if (Object.keys(profile.covers).length === 0) return undefined;
    const bank = earlier.find((driver) => driver instanceof RelayBank);
    if (!bank) throw new Error("their relays could not start");
    const covers = Object.entries(profile.covers).map(
      ([name, part]) => new Cover(context, name, part, (relay) => bank.lend(relay)),
    );
    readings.changed.add(() => covers.forEach((cover) => cover.onReadings()));
    status.addParts("covers", covers);
    tools.add(setCover(covers));
    outputs.add(() => covers.map(halting));
    return {
      hardware: nameParts("cover", covers),
      hasScripts: true,
      moving() {
        const cover = covers.find(({ isMoving }) => isMoving);
        return cover && `cover ${cover.name} may be moving`;
      },
      setUp: async () => covers.forEach((cover) => cover.lookAround()),
      // The relays' own driver drops their coils.
      shutDown() {},
    };
  },
};
