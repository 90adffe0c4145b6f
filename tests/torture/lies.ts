import { KINDS } from "./kinds.js";
import { lie } from "./lie.js";

// prettier-ignore
export const LIES = [
  ...KINDS.flatMap((kind) => kind.lies ?? []),
  lie("actual copied from target", "actual", "core/verdict.ts", "change.read?.() ?? null", "change.read ? change.target : null"),
  lie("out of order", "order", "core/queues.ts", "first ? this.live.unshift", "true ? this.live.unshift"),
  lie("a late deadline", "deadline", "core/running-action.ts", "+ this.graceMs", "+ 2 * this.graceMs"),
  lie("a swallowed failure", "once", "core/ticket.ts", "caller?.onOutcome(outcome); if (followers)", `if (outcome.envelope.status !== "failed") caller?.onOutcome(outcome); if (followers)`),
  lie("refusing everything", "recovery", "core/limits.ts", "export const MAX_WAITING = 16;", "export const MAX_WAITING = 0;"),
  lie("a stop was refused", "stop", "core/actions.ts", "urgent || (isStop && !this.#shuttingDown);", "urgent;"),
  lie("a stop waits its turn", "stop", "core/limits.ts", "STOP_PATIENCE_MS = 500;", "STOP_PATIENCE_MS = 5000;"),
];
