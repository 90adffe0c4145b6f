import type { Profile } from "../../../drivers/profile.js";
import type { ListedToken } from "./target.js";

const NAMED_KINDS = ["inputs", "sensors", "relays", "covers", "lights", "servos"] as const;

/** Tokens and budgets go by a part's name. A sentence for each that a new profile affects. */
export function consequences(
  before: Partial<Profile>,
  after: Partial<Profile>,
  tokens: readonly ListedToken[],
): string[] {
  const [had, has] = [partsOf(before), partsOf(after)];
  const lines: string[] = [];
  for (const { name, only = [] } of tokens) {
    const lost = only.filter((part) => had.includes(part) && !has.includes(part));
    const gained = only.filter((part) => has.includes(part) && !had.includes(part));
    if (lost.length > 0)
      lines.push(
        `The token ${name} is for ${lost.join(", ")}, which the new profile does not have.`,
      );
    if (gained.length > 0)
      lines.push(
        `The token ${name} is already for ${gained.join(", ")}, which the new profile adds.`,
      );
  }
  for (const [name, relay] of Object.entries(after.relays ?? {})) {
    const [oldName, old] =
      Object.entries(before.relays ?? {}).find(([, each]) => outputOf(each) === outputOf(relay)) ??
      [];
    if (oldName !== name && (old?.daily_on_ms ?? old?.daily_amount))
      lines.push(
        `What relay ${oldName} has used of its daily budget does not count for ${name}, which takes its pin.`,
      );
  }
  return lines;
}

function partsOf(profile: Partial<Profile>): string[] {
  const named = NAMED_KINDS.flatMap((kind) => Object.keys(profile[kind] ?? {}));
  return profile.audio ? [...named, "audio"] : named;
}

function outputOf({ pin, expander }: Profile["relays"][string]): string {
  return JSON.stringify([pin, expander]);
}
