/** The `require_press` key, which every part that moves has. */
import type { ReadingName } from "../core/readings.js";
import type { Report } from "./conform.js";
import { integer, object, partName, type Draft, type ValueOf } from "./keys.js";

export type PressProfile = ValueOf<ReturnType<typeof requirePress>>;

export function requirePress() {
  return object("A call waits until a person presses an input. A stop does not.", ["input"], {
    input: { ...partName(), description: "The input's name." },
    within_ms: integer("How long it waits before it is rejected.", 100, 600_000, 20_000),
  });
}

export function checkPress(
  given: Draft<PressProfile> | undefined,
  partField: string,
  readings: readonly ReadingName[],
  report: Report,
): void {
  const inputs = readings.flatMap(({ name, type }) => (type === "contact" ? name : []));
  if (given?.input === undefined || inputs.includes(given.input)) return;
  report(
    `${partField}.require_press.input`,
    `there is no input "${given.input}"; the inputs are: ${inputs.join(", ") || "none"}`,
  );
}
