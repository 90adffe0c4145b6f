import type { DriverContext } from "../core/context.js";
import { refuseArguments } from "../core/outcome.js";
import { callCheck, type CallCheck } from "../core/parameters.js";
import type { ServoProfile, ServoValues } from "./profile.js";
import { moving } from "./moving.js";
import type { Servo } from "./servo.js";
import { afterPress, pressInWords } from "../core/press.js";
import { shownTo } from "../core/rights.js";
import { defineTool, LONG_MS, type About, type ToolDefinition } from "../core/tool-definition.js";
import { listParts } from "../core/parts.js";

export function setServo(
  servos: readonly Servo[],
  context: DriverContext<ServoValues>,
): ToolDefinition {
  return defineTool({
    name: "set_servo",
    parameters: parametersFor(context.profile.servos),
    partArgument: "name",
    about: (grant) => about(shownTo(grant, servos)),
    change({ name, angle }) {
      const servo = servos.find((each) => each.name === name)!;
      refuseArguments(angleProblem(name, servo.profile, angle));
      return afterPress(moving(servo, angle), context, servo.profile.require_press);
    },
  });
}

export function callChecks({ servos }: ServoValues): Record<string, CallCheck> {
  if (Object.keys(servos).length === 0) return {};
  return {
    set_servo: callCheck(parametersFor(servos), ({ name, angle }) =>
      angleProblem(name, servos[name], angle),
    ),
  };
}

function parametersFor(servos: ServoValues["servos"]) {
  const profiles = Object.values(servos);
  return {
    name: { type: "string", enum: Object.keys(servos), description: "Which servo" },
    angle: {
      type: "number",
      minimum: Math.min(...profiles.map(({ min_angle_deg }) => min_angle_deg)),
      maximum: Math.max(...profiles.map(({ max_angle_deg }) => max_angle_deg)),
      description: "In degrees, within that servo's range",
    },
  } as const;
}

function angleProblem(name: string, profile: ServoProfile, angle: number): string | undefined {
  if (angle >= profile.min_angle_deg && angle <= profile.max_angle_deg) return undefined;
  return `angle must be a number from ${rangeOf(profile)} for servo ${name}, not ${angle}`;
}

function about(servos: readonly Servo[]): About {
  const restMs = Math.max(...servos.map((servo) => servo.restMs));
  return {
    title: "Move a servo",
    does: `Moves a servo to an angle: ${listParts(servos, factsOf)}. After a jam or a timeout its drive is released.`,
    proves:
      "the new pulse width read back, then position feedback showed the horn at rest within tolerance",
    doesNotProve: "that whatever is fixed to the horn has followed, or that the horn stays there",
    takes: `the travel at that servo's speed, then ${restMs} ms at rest`,
    details: { name: { type: "string" } },
    mayBeLong: servos.some(
      ({ profile }) =>
        (profile.max_angle_deg - profile.min_angle_deg) / profile.speed_deg_per_s > LONG_MS / 1000,
    ),
    // It stays destructive: what a horn pushes is unknown here, and may not be undone by moving
    // back.
    annotations: { idempotentHint: true },
  };
}

function factsOf(servo: Servo): string {
  const { speed_deg_per_s, feedback, release } = servo.profile;
  const sensor = feedback
    ? `tolerance ${feedback.tolerance_deg}`
    : "no feedback, so only ever unverified";
  const press = pressInWords(servo.profile.require_press);
  return `${rangeOf(servo.profile)} degrees at ${speed_deg_per_s} a second, ${sensor}${release ? ", goes limp on arrival" : ""}${press ? `, ${press}` : ""}`;
}

function rangeOf(profile: ServoProfile): string {
  return `${profile.min_angle_deg} to ${profile.max_angle_deg}`;
}
