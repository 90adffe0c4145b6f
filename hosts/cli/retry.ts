/** How this project's own clients repeat a call. The workbench page uses it too. */

/** A call is repeated for this long after its answer was lost. */
export const RETRY_FOR_MS = 5000;
export const RETRY_EVERY_MS = 250;

type Args = Record<string, unknown>;

/** As the firmware lists it. A maker's own parameter of that name gives no such promise. */
export function takesRequestId(inputSchema: { properties?: object } | undefined): boolean {
  const { request_id } = (inputSchema?.properties ?? {}) as {
    request_id?: { description?: string };
  };
  return request_id?.description?.includes("act only once") === true;
}

/** The caller's own id stands. */
export function withRequestId(args: Args): Args {
  const isAbsent = [undefined, null, "", "null"].includes(args.request_id as string);
  return isAbsent ? { ...args, request_id: crypto.randomUUID() } : args;
}

/** The `_meta` of a repeat. With it, a device that has restarted meanwhile does not act anew. */
export function retryMeta(firstSentAtMs: number): Args {
  return { "readback/sentMsAgo": Math.ceil(performance.now() - firstSentAtMs) };
}
