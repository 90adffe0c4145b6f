/** The rules that are the same for every tool. */
import { isDeepStrictEqual } from "node:util";
import { isWaiting } from "../clients.js";
import { goesOn, ROUNDING_MS } from "./claims.js";
import { endMsOf } from "./spans.js";

export function judgeEndings(judge) {
  for (const call of judge.requests) {
    const { replies, sentMs } = call;
    const subject = { call, answered: [sentMs, replies.at(-1)?.atMs ?? sentMs] };
    judge.require(!isWaiting(call), "once", subject, "it was never answered");
    judge.require(replies.length <= 1, "once", subject, `it was answered ${replies.length} times`);
    judge.require(
      !replies[0]?.error,
      "once",
      subject,
      `it ended in a protocol error: ${replies[0]?.error?.message}`,
    );
    const atOnce = call.tool === "get_device_status" || call.args.wait === false;
    if (atOnce)
      judge.require(
        subject.answered[1] - sentMs < ROUNDING_MS,
        "deadline",
        subject,
        "it was kept waiting",
      );
  }
  const ids = new Set();
  for (const { end, claims } of judge.calls.filter((call) => call.end)) {
    judge.require(!ids.has(end.action_id), "once", end, "another action had its id");
    ids.add(end.action_id);
    for (const claim of claims.filter((other) => other !== end && !goesOn(other))) {
      judge.require(isDeepStrictEqual(claim.body, end.body), "once", claim, "it ended in two ways");
    }
  }
}

export function judgeOrder(judge) {
  const freeAtMs = {};
  for (const { resource, claims, sound, tool, args } of judge.calls) {
    const claim = claims.at(-1);
    if (claim?.startMs === undefined) continue;
    const early = (freeAtMs[resource] ?? 0) - claim.startMs;
    judge.require(
      early <= ROUNDING_MS,
      "order",
      claim,
      `it started ${early} ms before an earlier call had let go`,
    );
    // A playback lets go at its first frame, and a download sooner if its server is slow. One that
    // is queued or announced lets go at once, as a recording does.
    const letGo = sound && judge.evidenceSpan(claim, "dma_drain");
    freeAtMs[resource] =
      tool === "play_audio" || tool === "record_audio" || args.mode
        ? claim.startMs - ROUNDING_MS
        : (letGo ?? claim.answered)[0];
  }
}

/** A deadline runs from the start, so an action must start as soon as its resource is free. */
export function judgeWaiting(judge) {
  const queues = {};
  for (const call of judge.calls.filter(({ bad }) => !bad)) {
    const { resource, sentMs, claims } = call;
    const queue = (queues[resource] ??= { busyUntilMs: 0, lastSentMs: 0 });
    const claim = claims.at(-1);
    if (claim?.startMs !== undefined) {
      const idleMs = claim.startMs - Math.max(sentMs, queue.busyUntilMs);
      const excused =
        idleMs <= 2 * ROUNDING_MS ||
        call.kind.mayFollowUnseen?.(judge, call, [queue.lastSentMs, claim.startMs]);
      judge.require(
        excused,
        "deadline",
        claim,
        `it waited ${idleMs} ms for a resource that was free`,
      );
      queue.lastSentMs = sentMs;
    }
    queue.busyUntilMs = Math.max(queue.busyUntilMs, endMsOf(judge, call));
  }
}

/** An action may take the profile's `deadline_ms` beyond the most that its physics can need. */
export function judgeDeadline(judge, claim) {
  const { startMs, answered, call } = claim;
  if (startMs === undefined) return;
  const allowedMs = judge.profile.deadline_ms + call.kind.physicalMs(judge, claim);
  const overMs = answered[0] - startMs - allowedMs;
  judge.require(
    overMs <= ROUNDING_MS,
    "deadline",
    claim,
    `it ended ${overMs} ms after its deadline`,
  );
}
