/** The rules for `record_audio`. */
import { mayHaveActed, ROUNDING_MS } from "../../torture/judge/claims.js";

const FLAT_MS = 100;
/** An answer that nobody reads keeps the microphone for this long. */
const UNREAD_MS = 2000;

export const recordingCauses = {
  no_recipient: (_, { call, answered }) =>
    call.args.wait === false ||
    Math.min(call.droppedMs ?? Infinity, call.cancelledMs ?? Infinity) <= answered[1],
  busy: (judge, { call }) =>
    judge.calls.some((other) => {
      if (other.tool !== call.tool || other.sentMs >= call.sentMs || !mayHaveActed(other))
        return false;
      const unreadMs = other.replies.length === 0 ? UNREAD_MS : 1;
      return (other.end?.answered[1] ?? Infinity) + unreadMs >= call.sentMs;
    }),
};

export function judgeRecording(judge, claim) {
  const { status, actual, recorded_ms, gaps, startMs, answered, call } = claim;
  const { record, profile } = judge;
  if (startMs === undefined || recorded_ms === undefined) return;
  const tookMs = answered[1] - startMs + ROUNDING_MS;
  judge.require(recorded_ms <= tookMs, "actual", claim, `${recorded_ms} ms came in ${tookMs} ms`);
  if (status !== "confirmed") return;
  const isWhole = actual === "recorded" && recorded_ms >= call.args.duration_ms;
  judge.require(isWhole, "actual", claim, `confirmed with ${recorded_ms} ms`);
  const span = [startMs - ROUNDING_MS, answered[1]];
  if (gaps > 0 || record.faultDuring(["dma_stall", "dma_late_interrupt"], span)) return;
  // It began somewhere in the time that it had to spare, and the model deadens whole buffers.
  const bufferMs = (1000 * profile.audio.dma_frames) / profile.audio.sample_rate_hz;
  const allowedMs = Math.min(FLAT_MS, recorded_ms) + tookMs - recorded_ms + 2 * bufferMs;
  const deadMs = Math.max(0, ...(record.faults.microphone_dead?.stretchesMs(span) ?? []));
  const isAlive = deadMs < Math.min(allowedMs, span[1] - span[0] - 1e-6);
  judge.require(isAlive, "evidence", claim, `the microphone was dead for ${deadMs} ms of it`);
}
