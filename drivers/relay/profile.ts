import { uses, usesOf, type PinUse } from "../config/board.js";
import { checkConfirm, confirm } from "../config/confirm.js";
import type { Report } from "../config/conform.js";
import {
  byName,
  expander,
  flag,
  integer,
  list,
  number,
  object,
  partDescription,
  partName,
  pin,
  withDefault,
  type Draft,
  type ValuesOf,
} from "../config/keys.js";
import { checkPress, requirePress } from "../config/press.js";
import type { ReadingName } from "../core/readings.js";

export type RelayValues = ValuesOf<ReturnType<typeof keys>>;
export type RelayProfile = RelayValues["relays"][string];
export type InterlockProfile = RelayValues["interlocks"][number];

export function keys() {
  return {
    relays: byName("Relays by name.", relay()),
    interlocks: withDefault(list("Groups of interlocked relays.", interlock()), []),
  };
}

function relay() {
  return object("A relay.", ["pin"], {
    pin: pin("Drives the coil: a GPIO or, with expander, one of its pins."),
    expander: expander(),
    description: partDescription(),
    active_low: flag("Whether a low level turns the relay on.", false),
    safe_on: flag("Whether the relay is on at start-up.", false),
    operate_ms: integer(
      "The longest that the contacts take to follow the coil, bounce included.",
      1,
      10_000,
      30,
    ),
    max_on_ms: integer("The device switches the relay off after this long.", 1, 86_400_000),
    contact: object(
      "An auxiliary contact between a pin, which is pulled up, and ground.",
      ["pin"],
      {
        pin: pin("Reads the contact."),
        normally_closed: flag("Whether the contact is closed while the relay is off.", false),
        debounce_ms: integer("How long the level must hold to count.", 1, 1000, 10),
      },
    ),
    confirm: confirm(),
    pulse_ms: integer("Makes every on one whole pulse of this length.", 1, 60_000),
    cooldown_ms: integer("An on is rejected for this long after it has gone off.", 1, 86_400_000),
    meter: { ...partName(), description: "A sensor of type pulses, for dosing by amount." },
    daily_on_ms: integer("The longest that it may be on in any 24 hours.", 1, 86_400_000),
    daily_amount: number("The most that may pass its meter in any 24 hours.", 0.001, 1e9),
    require_press: requirePress(),
  });
}

function interlock() {
  return object("Relays of which at most one may be on.", ["relays"], {
    relays: list("Their names.", partName(), 2),
    dead_time_ms: integer("The pause between one opening and the next closing.", 0, 60_000, 100),
  });
}

export function pins({ relays = {} }: Draft<RelayValues>): PinUse[] {
  return Object.entries(relays).flatMap(([name, relay = {}]) => [
    ...usesOf(`relays.${name}`, relay, relay.safe_on === relay.active_low ? 0 : 1),
    ...uses(`relays.${name}.contact.pin`, relay.contact?.pin),
  ]);
}

export function check(
  profile: Draft<RelayValues>,
  report: Report,
  readings: readonly ReadingName[],
): void {
  for (const [name, relay = {}] of Object.entries(profile.relays ?? {})) {
    checkRelay(relay, `relays.${name}`, report);
    checkConfirm(relay.confirm, `relays.${name}.confirm`, readings, report);
    checkPress(relay.require_press, `relays.${name}`, readings, report);
    checkMeter(relay, `relays.${name}.meter`, readings, report);
  }
  profile.interlocks?.forEach((group, index) =>
    checkInterlock(group ?? {}, profile, `interlocks[${index}]`, report),
  );
}

function checkRelay(relay: Draft<RelayProfile>, field: string, report: Report): void {
  const { safe_on, max_on_ms, pulse_ms, expander, active_low } = relay;
  const confirmMs = (relay.operate_ms ?? 0) + (relay.contact?.debounce_ms ?? 0);
  const tooShort = `is shorter than the ${confirmMs} ms that the relay takes to close and be seen closed`;
  if (safe_on && max_on_ms !== undefined)
    report(`${field}.max_on_ms`, "a relay whose safe state is on cannot have a longest on-time");
  else if (max_on_ms! < confirmMs) report(`${field}.max_on_ms`, tooShort);
  if (pulse_ms! < confirmMs) report(`${field}.pulse_ms`, tooShort);
  if (pulse_ms! > max_on_ms!)
    report(`${field}.pulse_ms`, "is longer than max_on_ms; a pulse needs no max_on_ms");
  if (relay.daily_on_ms! < (pulse_ms ?? confirmMs))
    report(`${field}.daily_on_ms`, pulse_ms ? "is shorter than one pulse" : tooShort);
  if ("daily_amount" in relay && !("meter" in relay))
    report(`${field}.daily_amount`, "needs a meter to count it");
  for (const key of ["confirm", "pulse_ms", "cooldown_ms", "meter", "daily_on_ms"] as const) {
    if (safe_on && key in relay)
      report(`${field}.${key}`, "is for a relay whose safe state is off; take out one or safe_on");
  }
  if (expander?.chip === "pcf8574" && active_low === false)
    report(`${field}.active_low`, "must be true: a pcf8574 can only pull low, and starts high");
}

function checkMeter(
  { meter, pulse_ms }: Draft<RelayProfile>,
  field: string,
  readings: readonly ReadingName[],
  report: Report,
): void {
  if (meter === undefined) return;
  const meters = readings.flatMap(({ name, type }) => (type === "total" ? name.split(".")[0] : []));
  if (pulse_ms !== undefined) report(field, "a pulse cannot be dosed; take out one or pulse_ms");
  if (!meters.includes(meter))
    report(
      field,
      `there is no sensor "${meter}" of type pulses; there are: ${meters.join(", ") || "none"}`,
    );
}

function checkInterlock(
  group: Draft<InterlockProfile>,
  profile: Draft<RelayValues>,
  field: string,
  report: Report,
): void {
  const { relays = {} } = profile;
  const names = (group.relays ?? []).filter((name) => name !== undefined);
  const refuse = (reason: string): void => report(`${field}.relays`, reason);
  names.forEach((name, index) => {
    if (names.indexOf(name) < index) refuse(`"${name}" is listed twice`);
    else if (!Object.hasOwn(relays, name))
      refuse(
        `there is no relay "${name}"; the relays are: ${Object.keys(relays).join(", ") || "none"}`,
      );
    else if (relays[name]?.safe_on)
      refuse(`"${name}" has safe_on, so it would close at start-up with no check`);
  });
}
