import type { Report } from "../config/conform.js";
import {
  byName,
  integer,
  object,
  partDescription,
  partName,
  type Draft,
  type Key,
  type ValuesOf,
} from "../config/keys.js";
import { checkPress, requirePress } from "../config/press.js";
import type { ReadingName } from "../core/readings.js";
import type { RelayProfile, RelayValues } from "../relay/profile.js";

export type CoverValues = ValuesOf<ReturnType<typeof keys>>;
export type CoverProfile = CoverValues["covers"][string];

const RELAY_KEYS = ["toggle", "open", "close"] as const;
/** A press of a wall button. */
const DEFAULT_PULSE_MS = 500;
/** What the makers of tubular motors commonly ask for before a reversal. */
const DEFAULT_DEAD_TIME_MS = 500;

export function keys() {
  return { covers: byName("Doors, gates and blinds by name.", cover()) };
}

function cover() {
  const named = (description: string): Key<string> => ({ ...partName(), description });
  return object("A cover: toggle, or else open and close.", ["travel_ms"], {
    description: partDescription(),
    toggle: named("The relay across the button of a one-button opener."),
    open: named("The relay that runs the motor towards open."),
    close: named("The relay that runs the motor towards closed."),
    opened: named("The input that is active while it is fully open."),
    closed: named("The input that is active while it is fully closed."),
    travel_ms: integer("The longest that it takes from end to end.", 100, 600_000),
    require_press: requirePress(),
  });
}

export function relaysOf(part: Draft<CoverProfile>): string[] {
  return RELAY_KEYS.flatMap((key) => part[key] ?? []);
}

export function check(
  { covers = {}, relays = {} }: Draft<CoverValues & RelayValues>,
  report: Report,
  readings: readonly ReadingName[],
): void {
  const users = new Map<string, string>();
  const inputs = readings.flatMap(({ name, type }) => (type === "contact" ? name : []));
  for (const [coverName, part = {}] of Object.entries(covers)) {
    checkPress(part.require_press, `covers.${coverName}`, readings, report);
    const given = RELAY_KEYS.filter((key) => key in part).join();
    if (covers[coverName] && given !== "toggle" && given !== "open,close")
      report(`covers.${coverName}`, 'needs "toggle" alone, or else both "open" and "close"');
    for (const key of [...RELAY_KEYS, "opened", "closed"] as const) {
      const [name, field] = [part[key], `covers.${coverName}.${key}`];
      if (name === undefined) continue;
      const noun = key === "opened" || key === "closed" ? "input" : "relay";
      const names = noun === "input" ? inputs : Object.keys(relays);
      const user = users.get(`${noun} ${name}`);
      users.set(`${noun} ${name}`, field);
      if (!names.includes(name))
        report(
          field,
          `there is no ${noun} "${name}"; the ${noun}s are: ${names.join(", ") || "none"}`,
        );
      else if (user) report(field, `${noun} "${name}" is already used by ${user}`);
      else if (noun === "relay") checkRelay(relays[name] ?? {}, part, name, field, report);
    }
  }
}

function checkRelay(
  relay: Draft<RelayProfile>,
  { toggle, travel_ms }: Draft<CoverProfile>,
  name: string,
  user: string,
  report: Report,
): void {
  const refuse = (key: string, reason: string): void => report(`relays.${name}.${key}`, reason);
  const barred = [
    "safe_on",
    "confirm",
    "meter",
    "require_press",
    toggle ? "daily_on_ms" : "pulse_ms",
  ];
  for (const key of barred.filter((each) => relay[each as keyof RelayProfile]))
    refuse(key, `cannot be used on a cover's relay, which ${user} makes this; take it out`);
  const runMs = toggle ? (relay.pulse_ms ?? DEFAULT_PULSE_MS) : travel_ms!;
  for (const key of ["max_on_ms", "daily_on_ms"] as const)
    if (relay[key]! < runMs)
      refuse(key, `is shorter than the ${runMs} ms that ${user} needs; take it out`);
  if (
    !(toggle && "pulse_ms" in relay) &&
    relay.operate_ms! + (relay.contact?.debounce_ms ?? 0) > runMs
  )
    refuse("operate_ms", `is longer than the ${runMs} ms for which ${user} runs it`);
}

/** An opener's relay pulses, and a motor's two are interlocked, whether the profile says so or not. */
export function fillIn(profile: Draft<CoverValues & RelayValues>): void {
  for (const { toggle, open, close } of Object.values(profile.covers!) as CoverProfile[]) {
    if (toggle) profile.relays![toggle]!.pulse_ms ??= DEFAULT_PULSE_MS;
    const hasBoth = (group: Draft<RelayValues["interlocks"]>[number]): boolean =>
      [open, close].every((name) => group!.relays!.includes(name));
    if (toggle || profile.interlocks!.some(hasBoth)) continue;
    const group = { relays: [open, close], dead_time_ms: DEFAULT_DEAD_TIME_MS };
    profile.interlocks = [...profile.interlocks!, group];
  }
}
