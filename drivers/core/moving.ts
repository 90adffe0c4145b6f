import type { Actions } from "./actions.js";
import type { Driver } from "./kind.js";
import { WATCH } from "./limits.js";

/** What a restart would cut short, in words. A wait or a playback that has begun is no reason to stay. */
export function whatMoves(actions: Actions, drivers: readonly Driver[]): string | undefined {
  const ticket = actions.live.find(({ cost, stage }) => cost !== WATCH && stage !== "released");
  if (ticket) return `${ticket.tool} is under way${ticket.part ? ` on ${ticket.part}` : ""}`;
  return drivers.map((driver) => driver.moving?.()).find(Boolean);
}
