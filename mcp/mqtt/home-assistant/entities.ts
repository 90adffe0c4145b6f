/** How each kind of part appears in Home Assistant. The keys are those of its MQTT integration. */
import type { JsonObject } from "../../../drivers/core/outcome.js";
import { shownValue, type Reading } from "../../../drivers/core/readings.js";
import type { Board } from "../board.js";

type Context = Board["context"];

/** Home Assistant shows it as unknown. */
const UNKNOWN = "None";

/** One part's entry in the device's status. */
export interface PartStatus {
  readonly target?: unknown;
  readonly actual?: unknown;
  readonly feedback?: boolean;
  readonly output?: number | null;
  readonly moving?: boolean;
}

export interface EntityKind {
  /** A level of its topics, and the start of its entities' ids. */
  readonly id: string;
  readonly component: string;
  /** The section of the status that has an entry for each of its parts. */
  readonly section?: string;
  names(context: Context): readonly string[];
  /** What its discovery message has beyond the name, the device and the usual topics. */
  config?(name: string, context: Context): JsonObject;
  /** The payload of its state topic, and for a light that of its brightness too. */
  states?(status: PartStatus, name: string, context: Context): readonly string[];
  /** The tool and its arguments, which the tool checks. */
  call?(payload: string, name: string): readonly [tool: string, args: JsonObject];
}

export const ENTITY_KINDS: readonly EntityKind[] = [
  {
    id: "relay",
    component: "switch",
    section: "relays",
    names: (context) => ownRelays(context, false),
    config(name, { profile }) {
      const { contact, confirm } = profile.relays[name];
      return { optimistic: !contact && !confirm };
    },
    states: ({ feedback, actual, target }) => [onOrOff(feedback ? actual : target)],
    call: (payload, name) => ["set_relay", { name, on: isOn(payload) }],
  },
  {
    id: "pulse",
    component: "button",
    names: (context) => ownRelays(context, true),
    call: (payload, name) => ["set_relay", { name, on: payload === "PRESS" || payload }],
  },
  {
    id: "cover",
    component: "cover",
    section: "covers",
    names: ({ profile }) => Object.keys(profile.covers),
    config(name, { profile }) {
      const { opened, closed } = profile.covers[name];
      const payloads = { payload_open: "open", payload_close: "closed", payload_stop: "stop" };
      return { ...payloads, optimistic: !opened && !closed };
    },
    states: (status) => [coverState(status)],
    call: (to, name) => ["set_cover", { name, to }],
  },
  {
    id: "light",
    component: "light",
    section: "lights",
    names: ({ profile }) => Object.keys(profile.lights),
    config: (name, { profile }) => ({
      optimistic: !profile.lights[name].confirm,
      on_command_type: "brightness",
      brightness_scale: 100,
      brightness_command_topic: `~/set/light/${name}`,
      brightness_state_topic: `~/state/light/${name}/brightness`,
    }),
    states({ feedback, actual, output }) {
      const level = feedback ? actual : output;
      return [onOrOff(typeof level === "number" ? level > 0 : null), String(output ?? 0)];
    },
    call: (payload, name) => ["set_light", { name, brightness: payload === "OFF" ? 0 : payload }],
  },
  {
    id: "input",
    component: "binary_sensor",
    names: ({ readings }) => readings.list.flatMap(({ name, unit }) => (unit === null ? name : [])),
    states: (_status, name, { readings }) => [onOrOff(readings.get(name).latest().value)],
  },
  {
    id: "sensor",
    component: "sensor",
    names: ({ readings }) => readings.list.flatMap(({ name, unit }) => (unit === null ? [] : name)),
    config: (name, { readings }) => sensorConfig(readings.get(name)),
    states(_status, name, { readings }) {
      const reading = readings.get(name);
      return [String(shownValue(reading, reading.latest()) ?? UNKNOWN)];
    },
  },
  {
    id: "audio",
    component: "number",
    names: ({ profile }) => (profile.audio ? ["volume"] : []),
    config: () => ({ min: 0, max: 100, step: 1 }),
    states: (_status, name, { status }) => [numberOf(status.get(name))],
    call: (volume) => ["set_volume", { volume }],
  },
  {
    id: "speaker",
    component: "switch",
    names: ({ profile }) => (profile.audio ? ["muted"] : []),
    states: (_status, name, { status }) => [onOrOff((status.get(name) as PartStatus)?.actual)],
    call: (payload) => ["set_mute", { muted: isOn(payload) }],
  },
  {
    id: "all",
    component: "button",
    names: ({ tools }) => (tools.list.some(({ name }) => name === "stop_all") ? ["stop_all"] : []),
    call: () => ["stop_all", {}],
  },
];

/** Those that no cover has taken, which work either in pulses or not. */
function ownRelays({ profile: { relays, covers } }: Context, pulses: boolean): string[] {
  const taken = Object.values(covers).flatMap(({ toggle, open, close }) => [toggle, open, close]);
  return Object.keys(relays).filter(
    (name) => !taken.includes(name) && (relays[name].pulse_ms !== undefined) === pulses,
  );
}

/** Anything else is passed on, for the tool to refuse. */
function isOn(payload: string): boolean | string {
  return payload === "ON" || (payload !== "OFF" && payload);
}

function onOrOff(value: unknown): string {
  return value === true ? "ON" : value === false ? "OFF" : UNKNOWN;
}

function numberOf(status: unknown): string {
  const actual = (status as PartStatus | undefined)?.actual;
  return typeof actual === "number" ? String(actual) : UNKNOWN;
}

/** To Home Assistant, a cover that is not closed is open. An end stop cannot show a direction. */
function coverState({ feedback, actual, target, moving }: PartStatus): string {
  if (feedback) {
    if (actual === "closed") return "closed";
    return actual === null || actual === "not_open" ? UNKNOWN : "open";
  }
  if (target === "open") return moving ? "opening" : "open";
  if (target === "closed") return moving ? "closing" : "closed";
  return UNKNOWN;
}

function sensorConfig({ name, unit, digits }: Reading): JsonObject {
  const quantity = name.slice(name.indexOf(".") + 1 || name.length);
  // The chips' quantities are named as Home Assistant's classes are, and have units that it allows.
  const hasClass = "temperature humidity pressure illuminance voltage current power"
    .split(" ")
    .includes(quantity);
  return {
    unit_of_measurement: unit || undefined,
    device_class: hasClass ? quantity : undefined,
    state_class: quantity === "total" ? "total_increasing" : "measurement",
    suggested_display_precision: digits,
  };
}
