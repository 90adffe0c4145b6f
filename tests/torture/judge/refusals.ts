/**
 * Every answer but `confirmed` and `unverified` needs a cause that was really there, so refusing
 * cannot pass.
 */
import { isStop, ROUNDING_MS, STOP_WAIT_MS } from "./claims.js";
import { endMsOf, workSpan } from "./spans.js";

/** The documented limits. */
const FULL_QUEUE = 16;
const CALLS_IN_FLIGHT = 24;
const BURST_CALLS = 200;
const MS_PER_CALL = 10;

export function judgeRefusal(judge, claim) {
  const { status, error } = claim;
  if (!error) return;
  const { causes, hadFault } = claim.call.kind;
  const findCause = causes?.[error.code] ?? CAUSES[error.code];
  const cause = findCause
    ? findCause(judge, claim)
    : claim.startMs !== undefined && hadFault(judge, claim);
  judge.require(
    cause,
    "recovery",
    claim,
    `${status} (${error.code}) with nothing to cause it: ${error.message}`,
  );
}

const CAUSES = {
  storage_error: ({ record }, claim) => record.faultDuring(["storage_fail"], workSpan(claim)),

  client_cancelled: (_, { call, answered }) => call.cancelledMs <= answered[1],

  overtaken(judge, { call, answered }) {
    const queue = [...judge.calls, ...judge.sharers].filter(
      ({ resource, bad }) => resource === call.resource && !bad,
    );
    return queue.some((stop) => {
      if (!isStop(stop) || stop.sentMs < call.sentMs || stop.sentMs > answered[1]) return false;
      return (
        answered[1] - stop.sentMs >= STOP_WAIT_MS - ROUNDING_MS ||
        CAUSES.queue_full(judge, { call: stop })
      );
    });
  },

  queue_full(judge, { call: { kind, resource, sentMs } }) {
    const ahead = judge.calls.filter(
      (other) => other.resource === resource && other.sentMs < sentMs,
    );
    const unseen = kind.unseenPlaces?.(judge, sentMs) ?? 0;
    return ahead.filter((other) => endMsOf(judge, other) >= sentMs).length + unseen > FULL_QUEUE;
  },

  too_many_calls({ requests }, { call: { sentMs } }) {
    const endOf = ({ replies, cancelledMs }) => replies[0]?.atMs ?? cancelledMs ?? Infinity;
    return (
      requests.filter((other) => other.sentMs < sentMs && endOf(other) > sentMs).length >=
      CALLS_IN_FLIGHT
    );
  },

  rate_limit({ requests }, { call }) {
    const own = requests.filter(
      (other) => other.connection === call.connection && other.sentMs <= call.sentMs,
    );
    return own.some(
      ({ sentMs }, index) =>
        own.length - index >= BURST_CALLS + (call.sentMs - sentMs) / MS_PER_CALL,
    );
  },
};
