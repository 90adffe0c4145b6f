const MAX_CAUSES = 4;
const MAX_MESSAGE_CHARS = 400;

/** One bounded line for anything thrown, with its chain of causes. */
export function messageOf(thrown: unknown): string {
  // A slice takes XS long, even one that cuts nothing.
  if (typeof thrown === "string" && thrown)
    return thrown.length > MAX_MESSAGE_CHARS ? thrown.slice(0, MAX_MESSAGE_CHARS) : thrown;
  const parts: string[] = [];
  let link = thrown;
  while (
    typeof link === "object" &&
    link !== null &&
    "message" in link &&
    parts.length < MAX_CAUSES
  ) {
    parts.push(String(link.message));
    link = "cause" in link ? link.cause : undefined;
  }
  if (typeof link === "string" || typeof link === "number") parts.push(String(link));
  return parts.join(": ").slice(0, MAX_MESSAGE_CHARS) || "an exception with no message";
}

/** Takes one line. Never a token, a password or a URL's query. */
export type Log = (line: string) => void;

/**
 * The last line of defence where the engine calls in: an exception that reached it would restart
 * the chip.
 */
export function guarded(log: Log, callback: () => unknown): void {
  try {
    const result = callback();
    if (result instanceof Promise) result.catch((thrown: unknown) => logEscape(log, thrown));
  } catch (thrown) {
    logEscape(log, thrown);
  }
}

function logEscape(log: Log, thrown: unknown): void {
  log(`internal error: ${messageOf(thrown)}`);
}

/**
 * For a reading that may fail where nobody waits for the cause. The status reports it as a warning.
 */
export function orNull<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}
