import { useHouses } from "../house/rig.js";

export const YARD = {
  name: "yard",
  inputs: { bell: { pin: 8 }, key: { pin: 5 } },
  sensors: { flow: { type: "pulses", pin: 7, unit: "l", per_unit: 450 } },
  relays: {
    strike: { pin: 39, pulse_ms: 200 },
    pump: { pin: 38, meter: "flow" },
    lamp: { pin: 40 },
  },
};

export const yard = (relays, more) => ({
  ...YARD,
  ...more,
  relays: Object.fromEntries(
    Object.entries(YARD.relays).map(([name, part]) => [name, { ...part, ...relays?.[name] }]),
  ),
});

/** Gives a test file its `start`, for a board with a pulse, a metered pump and a plain relay. */
export function useYards() {
  const start = useHouses();
  return async (profile = YARD, options = {}) => {
    const rig = await start(profile, options);
    return {
      ...rig,
      closes: (name) => rig.highs(YARD.relays[name].pin).length,
      onMs: (name) =>
        rig
          .highs(YARD.relays[name].pin)
          .reduce((sum, [fromMs, toMs = rig.clock.nowMs()]) => sum + toMs - fromMs, 0),
      /** Every page. */
      async history(args, client = rig.device.client) {
        const entries = [];
        for (let cursor; ;) {
          const page = await rig.clock.until(
            client.send("get_history", { limit: 200, ...args, cursor }),
          );
          entries.push(...page.entries);
          if (!(cursor = page.cursor)) return entries;
        }
      },
    };
  };
}
