import type { Journal } from "../../drivers/journal/journal.js";
import { Ring } from "../../drivers/journal/rings.js";

/** Records a command that was not run because it may be old. */
export function noteStale(journal: Journal, isRetained: boolean, caller: string | undefined): void {
  if (journal.admits("refusals", "stale_command"))
    journal.note(Ring.refusals, { type: "stale_command", retained: isRetained }, { caller });
}
