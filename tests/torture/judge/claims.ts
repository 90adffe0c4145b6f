/** Turns requests and replies into what the device has claimed, and when. */

/** Replies give their times to a tenth of a millisecond. */
export const ROUNDING_MS = 0.051;
export const STOP_WAIT_MS = 500;
const QUERIES = ["get_action", "get_device_status", "get_history"];
/** What `get_action` says of itself, and not of the action. */
const QUERY_REFUSALS = [
  "expired",
  "unknown_action",
  "rate_limit",
  "too_many_calls",
  "too_many_waiting",
];

export const around = (ms) => [ms - ROUNDING_MS, ms + ROUNDING_MS];
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * The calls that act, in order of arrival. Each gains `resource`, `claims`, and `end`: the claim
 * that says how it ended, unless that was lost. A claim is an envelope with its `call`, and with
 * its times on the board's clock: `startMs`, the span `answered`, `evidence[].span`, and `retoldMs`
 * if it came through `get_action`.
 */
export function actionsOf({ requests, profile }) {
  const calls = requests.filter((request) => !QUERIES.includes(request.tool) && !isReplay(request));
  for (const call of calls) {
    call.resource = call.kind.resourceOf(call, profile);
    call.claims = call.replies.flatMap(({ atMs, body }) =>
      body ? [claimOf(call, body, [atMs, atMs])] : [],
    );
  }
  for (const { about: call, replies } of requests) {
    const body = call && replies[0]?.body;
    if (!body || QUERY_REFUSALS.includes(body.error?.code)) continue;
    // That is no claim on the hardware. The journal's rules judge it.
    if (body.status !== "accepted" && !["interrupted", "expired"].includes(body.error?.code)) {
      call.claims.push({
        ...claimOf(call, body, around(call.sentMs + body.elapsed_ms)),
        retoldMs: replies[0].atMs,
      });
    }
  }
  for (const call of calls) {
    call.claims = call.claims.filter(({ status }) => status !== "accepted");
    call.end = call.claims.find((claim) => !goesOn(claim));
  }
  return calls;
}

/**
 * Whether a stop was given the action of an earlier one, whose age or id then shows in the reply.
 */
export function sharesAction({ replies: [reply], sentMs, tool }, calls) {
  if (!reply?.body) return false;
  const isTwin = (other) =>
    other.sentMs < sentMs && other.tool === tool && other.id === reply.body.action_id;
  return reply.body.elapsed_ms > reply.atMs - sentMs + ROUNDING_MS || calls.some(isTwin);
}

/** A copy that waits is sent only for an action that is known to be under way. */
function isReplay({ copyOf, args, replies: [reply] }) {
  return Boolean(copyOf) && (reply ? reply.body?.replayed === true : args.wait !== false);
}

export function isStop({ kind, tool, args }) {
  return kind.tools[tool].isStop?.(args) ?? false;
}

/** The early answer of a playback. */
export function goesOn({ status, actual }) {
  return status === "confirmed" && actual === "started";
}

export function mayHaveActed(call) {
  return !call.bad && call.end?.status !== "rejected";
}

function claimOf(call, body, answered) {
  const startMs = body.queued_ms === undefined ? undefined : call.sentMs + body.queued_ms;
  const evidence = body.evidence.map(({ kind, at_ms }) => ({
    kind,
    span: around(call.sentMs + at_ms),
  }));
  return { ...body, body, call, startMs, answered, evidence };
}
