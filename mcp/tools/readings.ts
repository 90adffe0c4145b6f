import type { DriverContext } from "../../drivers/core/context.js";
import { report } from "../../drivers/core/readings.js";
import { shownTo } from "../../drivers/core/rights.js";
import { getReadings } from "./get-readings.js";
import { waitFor } from "./wait-for.js";

/** The tools and the status section for what the kinds sense. */
export function serveReadings(context: DriverContext): void {
  const { readings, tools, status, clock } = context;
  if (readings.list.length === 0) return;
  tools.addReadOnly(getReadings(context));
  tools.add(waitFor(context));
  status.add("readings", (grant) => report(shownTo(grant, readings.list), clock.nowMs()));
  readings.changed.add(() => status.changed.notify());
}
