import type { Change } from "../core/change.js";
import { refuseArguments } from "../core/outcome.js";
import { callCheck, type CallCheck } from "../core/parameters.js";
import { listParts } from "../core/parts.js";
import { afterPress, pressInWords } from "../core/press.js";
import { shownTo } from "../core/rights.js";
import { defineTool, LONG_MS, type About, type ToolDefinition } from "../core/tool-definition.js";
import { dosing, switchingOff, switchingOn } from "./changes.js";
import { DEFAULT_DOSE_LIMIT_MS } from "./dosing.js";
import type { RelayProfile, RelayValues } from "./profile.js";
import type { Relay } from "./relay.js";

const DAY_MS = 86_400_000;
const ON = { type: "boolean", description: "true energises the coil" } as const;
const FOR_MS = {
  type: "integer",
  minimum: 1,
  maximum: DAY_MS,
  optional: true,
  description:
    "With on: true, the device switches off by itself after this long, unless a later call replaces it",
} as const;
const AMOUNT = {
  type: "number",
  minimum: 0.001,
  maximum: 1_000_000,
  optional: true,
  description: `With on: true, for a relay with a meter: on until this much has passed, in its unit. for_ms is then the time limit, by default the relay's own or ${DEFAULT_DOSE_LIMIT_MS}`,
} as const;

export function setRelay(relays: readonly Relay[]): ToolDefinition {
  const names = relays.map((relay) => relay.name);
  return defineTool({
    name: "set_relay",
    parameters: parametersFor(
      names,
      relays.map((relay) => relay.profile),
    ),
    partArgument: "name",
    about: (grant) => about(shownTo(grant, relays)),
    change({ name, on, for_ms, amount }): Change {
      const relay = relays[names.indexOf(name)];
      if (!on) return switchingOff(relay);
      const { profile } = relay;
      if (for_ms ?? amount) refuseArguments(problemWith(name, profile, for_ms, amount));
      const change =
        amount === undefined ? switchingOn(relay, for_ms) : dosing(relay, amount, for_ms);
      const press = profile.require_press;
      return press ? afterPress(change, relay.bank.context, press) : change;
    },
    unused(args) {
      if (args.on || (args.for_ms ?? args.amount) === undefined) return undefined;
      return (["for_ms", "amount"] as const).filter((name) => args[name] !== undefined);
    },
  });
}

export function callChecks({ relays }: RelayValues): Record<string, CallCheck> {
  const names = Object.keys(relays);
  if (names.length === 0) return {};
  return {
    set_relay: callCheck(parametersFor(names, Object.values(relays)), (args) =>
      args.on ? problemWith(args.name, relays[args.name], args.for_ms, args.amount) : undefined,
    ),
  };
}

/** A board with no meter lists no `amount`, which then always reads as absent. */
function parametersFor(names: readonly string[], profiles: readonly RelayProfile[]) {
  const name = { type: "string", enum: names, description: "Which relay" } as const;
  const metered = profiles.some(({ meter }) => meter) ? { amount: AMOUNT } : undefined;
  return { name, on: ON, for_ms: FOR_MS, ...metered! };
}

function problemWith(
  name: string,
  { pulse_ms, meter, max_on_ms = DAY_MS }: RelayProfile,
  forMs: number | undefined,
  amount: number | undefined,
): string | undefined {
  if (amount !== undefined && !meter) return `relay ${name} has no meter, so leave amount out`;
  if (forMs === undefined) return undefined;
  if (pulse_ms) return `relay ${name} always gives a pulse of ${pulse_ms} ms, so leave for_ms out`;
  if (forMs <= max_on_ms) return undefined;
  return `for_ms must be from 1 to ${max_on_ms} for relay ${name}, not ${forMs}`;
}

function about(relays: readonly Relay[]): About {
  const some = (key: keyof RelayProfile): boolean => relays.some(({ profile }) => profile[key]);
  const longestMs = Math.max(...relays.map((relay) => switchingOn(relay).durationMs));
  const deadTimeMs = Math.max(...relays.map((relay) => relay.interlock.deadTimeMs));
  const isSensed = some("confirm") || some("meter");
  const repeats = ["for_ms", some("meter") && "amount", some("pulse_ms") && "a pulse"];
  const lost = some("confirm") ? " If a relay's reading is lost later, it goes off." : "";
  return {
    title: "Switch a relay",
    does: `Switches a relay on or off: ${listParts(relays, factsOf)}. An on that fails leaves the coil off.${lost} Repeating a call with ${repeats.filter(Boolean).join(" or ")} switches it on again, unless its request_id is the same.`,
    proves: `the coil's pin read back, then the debounced auxiliary contact${isSensed ? ", reading or meter that it has" : ""} showed the new state`,
    doesNotProve: isSensed ? "more than that sensor sees" : "that the load has power or has moved",
    takes: `up to ${longestMs} ms${deadTimeMs > 0 ? `, after what is left of an interlock's ${deadTimeMs} ms dead time` : ""}${some("meter") ? ", or as long as an amount needs" : ""}`,
    mayBeLong: longestMs + deadTimeMs > LONG_MS || some("meter"),
    details: {
      name: { type: "string" },
      off_in_ms: { type: "number" },
      delivered: some("meter") ? { type: "number" } : undefined,
    },
  };
}

function factsOf({ profile, confirmation, interlock, bank }: Relay): string {
  const { contact, pulse_ms, cooldown_ms, max_on_ms, meter, daily_on_ms, daily_amount } = profile;
  const { partnerNames } = interlock;
  const { readings, profile: board } = bank.context;
  const isWeak = partnerNames.some((name) => !board.relays[name].contact);
  const facts = [
    contact && "has a contact",
    confirmation && `confirmed by ${confirmation.inWords}`,
    !contact && !confirmation && `no contact, so ${meter ? "on alone is" : "only ever"} unverified`,
    pulse_ms && `on is one pulse of ${pulse_ms} ms`,
    meter && `takes an amount in ${readings.get(`${meter}.total`).unit || "its meter's unit"}`,
    partnerNames.length > 0 && `on is rejected unless ${partnerNames.join(" and ")} is off`,
    isWeak && "judged by pins and timing, which is weaker than by a contact",
    cooldown_ms && `on is rejected for ${cooldown_ms} ms after a run`,
    max_on_ms && `switches itself off after ${max_on_ms} ms`,
    daily_on_ms && `at most ${daily_on_ms} ms in 24 hours`,
    daily_amount && `at most an amount of ${daily_amount} in 24 hours`,
    pressInWords(profile.require_press),
  ];
  return facts.filter(Boolean).join(", ");
}
