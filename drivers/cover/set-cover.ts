import type { Change } from "../core/change.js";
import { callCheck, type CallCheck } from "../core/parameters.js";
import { listParts } from "../core/parts.js";
import { afterPress, pressInWords } from "../core/press.js";
import { shownTo } from "../core/rights.js";
import { defineTool, LONG_MS, type About, type ToolDefinition } from "../core/tool-definition.js";
import type { Cover } from "./cover.js";
import { MotorHalting, MotorMoving } from "./motor.js";
import { OpenerHalting, OpenerMoving } from "./opener.js";
import { relaysOf, type CoverValues } from "./profile.js";

const TO = { type: "string", enum: ["open", "closed", "stop"], description: "Where" } as const;

export function setCover(covers: readonly Cover[]): ToolDefinition {
  const names = covers.map(({ name }) => name);
  return defineTool({
    name: "set_cover",
    parameters: parametersFor(names),
    partArgument: "name",
    about: (grant) => about(shownTo(grant, covers)),
    change({ name, to }) {
      const cover = covers[names.indexOf(name)];
      if (to === "stop") return halting(cover);
      const move = new (cover.opener ? OpenerMoving : MotorMoving)(cover, to);
      return afterPress(move, cover.context, cover.profile.require_press);
    },
  });
}

export function halting(cover: Cover): Change<string> {
  return new (cover.opener ? OpenerHalting : MotorHalting)(cover);
}

export function callChecks({ covers }: CoverValues): Record<string, CallCheck> {
  const names = Object.keys(covers);
  if (names.length === 0) return {};
  return {
    set_cover: callCheck(parametersFor(names)),
    set_relay({ name }) {
      const owner = names.find((each) => relaysOf(covers[each]).includes(name as string));
      return owner && `relay ${name as string} belongs to cover ${owner}; use set_cover`;
    },
  };
}

function parametersFor(names: readonly string[]) {
  return { name: { type: "string", enum: names, description: "Which cover" }, to: TO } as const;
}

function about(covers: readonly Cover[]): About {
  const hasOpener = covers.some(({ opener }) => opener);
  const longestMs = Math.max(...covers.map(({ profile }) => profile.travel_ms));
  const opener = hasOpener
    ? " A one-button opener runs on if the call is cancelled, and from part-way may go the other way first."
    : "";
  return {
    title: "Move a door or blind",
    does: `Opens, closes or stops a cover: ${listParts(covers, factsOf)}. stop acts at once.${opener}`,
    proves: "the end stop at that end is active",
    doesNotProve: "that nothing is trapped, or that it is locked",
    takes: `up to ${longestMs} ms a run`,
    mayBeLong: longestMs * (hasOpener ? 3 : 1) > LONG_MS,
    details: { name: { type: "string" } },
    // Without an end stop, a repeat runs the motor again.
    annotations: { idempotentHint: covers.every(({ stops }) => stops.open && stops.closed) },
  };
}

function factsOf({ opener, stops, profile }: Cover): string {
  const ends = (["open", "closed"] as const).filter((end) => stops[end]);
  const sensors =
    ends.length > 0
      ? `end stop when ${ends.join(" and ")}`
      : "no end stop, so only ever unverified";
  const facts = [opener && "one-button opener", sensors, pressInWords(profile.require_press)];
  return facts.filter(Boolean).join(", ");
}
