/** The calls that an episode makes. Each is `{ tool, args, kind }` and what its kind adds. */
import { isStop } from "./judge/claims.js";
import { KINDS } from "./kinds.js";

const BAD_VALUES = [null, "loud", 1e9, -1, [], {}];
const OPTIONAL = ["wait", "until", "mode", "for_ms", "amount", "fade_ms", "timeout_ms"];
/** Any number will do for these. */
const LIMITS = ["above", "below"];

export function drawCall(dice, profile, weights, clips) {
  const [index, tool] = dice.weighted(weights).split(" ");
  const kind = KINDS[index];
  const call = { tool, kind, ...kind.tools[tool].draw(dice, profile, clips) };
  if (dice.chance(0.03)) return spoiled(dice, call);
  if (dice.chance(0.12)) call.args.wait = false;
  return call;
}

/**
 * Some episodes are mostly levels and others mostly playbacks, since each mix has its own races.
 * Two kinds may share a tool, so each key is a kind's index and a tool.
 */
export function drawWeights(dice, profile) {
  return Object.fromEntries(
    KINDS.flatMap(({ tools = {} }, index) =>
      Object.entries(tools).map(([tool, { weight }]) => [
        `${index} ${tool}`,
        weight(dice, profile) * dice.pick(0.2, 1, 1, 3),
      ]),
    ),
  );
}

function spoiled(dice, { tool, kind, args }) {
  const name = dice.pick(...Object.keys(args).filter((key) => !LIMITS.includes(key)), "wait");
  // For an optional argument, null means that it is absent.
  const values = BAD_VALUES.filter((value) => value !== null || !OPTIONAL.includes(name));
  const wrong = dice.pick({ [name]: dice.pick(...values) }, { colour: "red" });
  const call = { tool, kind, args: { ...args, ...wrong } };
  // A stop ignores whatever it does not need.
  return { ...call, bad: !isStop(call) || "name" in wrong };
}
