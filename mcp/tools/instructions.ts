import type { Driver } from "../../drivers/core/kind.js";
import type { Grant } from "../../drivers/core/rights.js";
import type { Profile } from "../../drivers/profile.js";

/**
 * One host at first shows the model only some 250 characters, and the hardware should be among
 * them.
 */
const MAX_OPENING_DESCRIPTION_CHARS = 100;

export const STATUSES_EXPLAINED =
  "The device answers only with what it observed; actual is always read from the hardware. " +
  "confirmed: the evidence named in the tool's description was seen. " +
  "unverified: the output was read back and no sensor checks its effect; say both. " +
  "accepted: not ended yet; ask get_action. " +
  "timeout: the outcome is unknown. " +
  "failed: the hardware refused or contradicted the change. " +
  "rejected: this call touched nothing. " +
  "cancelled: stopped or replaced. " +
  "Give each new action a request_id of your own. After a lost answer, repeat the call with the same request_id: " +
  "you get the first outcome, and nothing moves twice. A call without it, or with a new one, acts again. " +
  "A call that only stops something is always taken, and is safe to repeat.";

export function instructionsFor(
  { name, description = "" }: Profile,
  drivers: readonly Driver[],
  { parts }: Grant,
): string {
  const hardware = parts
    ? [`for you ${parts.join(", ")}`]
    : drivers.flatMap((driver) => driver.hardware ?? []);
  const about = description.trim().replace(/[.\s]*$/, description.trim() && ". ");
  const has = hardware.length > 0 ? `It has ${hardware.join("; ")}. ` : "";
  const opening = about.length <= MAX_OPENING_DESCRIPTION_CHARS ? about + has : has + about;
  return `This is the board "${name}". ${opening}${STATUSES_EXPLAINED}`;
}
