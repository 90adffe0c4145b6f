import type { DriverContext } from "../../drivers/core/context.js";
import { listParts } from "../../drivers/core/parts.js";
import { report } from "../../drivers/core/readings.js";
import { shownTo } from "../../drivers/core/rights.js";
import type { ReadOnlyToolDefinition } from "../../drivers/core/tool-definition.js";

export function getReadings({ readings, clock }: DriverContext): ReadOnlyToolDefinition {
  const { list } = readings;
  const names = list.map(({ name }) => name);
  return {
    name: "get_readings",
    parameters: {
      name: { type: "string", enum: names, optional: true, description: "Only this one" },
    },
    partArgument: "name",
    about(grant) {
      const parts = shownTo(grant, list).map((reading) => ({
        name: reading.name,
        profile: reading,
      }));
      const units = listParts(parts, ({ profile: { unit } }) =>
        unit === null ? "true while active" : unit || "no unit",
      );
      return {
        title: "Read the sensors",
        does: `Gives each reading's value, unit and age: ${units}. One that cannot be read is null, with its error.`,
      };
    },
    read: ({ name }, grant) => ({
      readings: report(
        name === undefined ? shownTo(grant, list) : [readings.get(name as string)],
        clock.nowMs(),
      ),
    }),
  };
}
