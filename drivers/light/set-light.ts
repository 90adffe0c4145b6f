import { callCheck, type CallCheck } from "../core/parameters.js";
import { listParts } from "../core/parts.js";
import { afterPress, pressInWords } from "../core/press.js";
import { shownTo } from "../core/rights.js";
import { defineTool, type About, type ToolDefinition } from "../core/tool-definition.js";
import { Dimming } from "./dimming.js";
import { FULL, type Light } from "./light.js";
import type { LightValues } from "./profile.js";

const BRIGHTNESS = {
  type: "integer",
  minimum: 0,
  maximum: FULL,
  description: "As the eye sees it; 0 is off",
} as const;
const FADE_MS = {
  type: "integer",
  minimum: 0,
  maximum: 600_000,
  default: 0,
  description: "How long to take",
} as const;

export function setLight(lights: readonly Light[]): ToolDefinition {
  const names = lights.map(({ name }) => name);
  return defineTool({
    name: "set_light",
    parameters: parametersFor(names),
    partArgument: "name",
    about: (grant) => about(shownTo(grant, lights)),
    change({ name, brightness, fade_ms }) {
      const light = lights[names.indexOf(name)];
      const dimming = new Dimming(light, brightness, fade_ms);
      return afterPress(dimming, light.context, light.profile.require_press);
    },
  });
}

export function callChecks({ lights }: LightValues): Record<string, CallCheck> {
  const names = Object.keys(lights);
  return names.length > 0 ? { set_light: callCheck(parametersFor(names)) } : {};
}

function parametersFor(names: readonly string[]) {
  const name = { type: "string", enum: names, description: "Which light" } as const;
  return { name, brightness: BRIGHTNESS, fade_ms: FADE_MS };
}

function about(lights: readonly Light[]): About {
  const longestMs = Math.max(...lights.map((light) => new Dimming(light, FULL, 0).durationMs));
  const facts = listParts(lights, ({ confirmation, profile }) => {
    const sensor = confirmation
      ? `confirmed by ${confirmation.inWords}`
      : "no sensor, so only ever unverified";
    return [sensor, pressInWords(profile.require_press)].filter(Boolean).join(", ");
  });
  return {
    title: "Dim a light",
    does: `Sets a light's brightness: ${facts}. One that fails, is cancelled or later loses its reading goes off.`,
    proves: "the PWM's duty read back, then its reading showed the light on or off",
    doesNotProve: "how bright it is",
    takes: `fade_ms and up to ${longestMs} ms`,
    mayBeLong: true,
    details: { name: { type: "string" } },
    annotations: { destructiveHint: false, idempotentHint: true },
  };
}
