import type { DriverContext } from "./context.js";
import { messageOf } from "./errors.js";

/** Logs a problem that lasts until the next start, and keeps it among the status's warnings. */
export function warnForGood({ status, log }: DriverContext, what: string, cause: unknown): void {
  const warning = `${what}: ${messageOf(cause)}`;
  status.warn(() => warning);
  status.failures = [...status.failures, warning];
  log(warning);
}
