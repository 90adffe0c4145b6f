/** The rules for playbacks that are queued or announced, and for those that they meet. */
import { mayHaveActed, ROUNDING_MS } from "../../torture/judge/claims.js";

/** From its call to its end. One whose end was lost may have played until the next restart. */
function spanOf(judge, { sentMs, end }) {
  return [sentMs, end?.answered[1] ?? judge.restartAfter(sentMs)];
}

/** The other playbacks that were alive beside this one, and that neither replaced. */
export function companyOf(judge, call) {
  const [fromMs, toMs] = spanOf(judge, call);
  return (call.company ??= judge.calls.filter((other) => {
    if (other === call || !other.sound || !mayHaveActed(other)) return false;
    const [otherFromMs, otherToMs] = spanOf(judge, other);
    const later = otherFromMs > fromMs ? other : call;
    return later.args.mode !== undefined && otherFromMs <= toMs && otherToMs >= fromMs;
  }));
}

/** How much of a claim's time may have gone in waiting for its company. */
export function waitedMs(judge, { call, startMs, answered }) {
  const endsMs = companyOf(judge, call).map((other) => spanOf(judge, other)[1]);
  return Math.min(answered[1], Math.max(startMs, ...endsMs)) - startMs;
}

/** An announcement that failed before it had sound is no reason for a pause. */
export function mayHaveBeenPaused(judge, call) {
  const company = companyOf(judge, call);
  const hadSound = ({ end }) =>
    !(end?.status === "failed" && end.played_ms === 0 && end.error.code !== "codec_not_configured");
  return (
    company.some(({ args }) => args.mode === "announce") &&
    company.some((other) => other.args.mode !== undefined && hadSound(other))
  );
}

/** The numbers of a clip's first and last frames. A tone or a fade does not stay at its value. */
function placeOf({ pin }, { call: { sound }, startMs, answered }) {
  const from = pin.queuedUntil.at(startMs - ROUNDING_MS);
  const frames = pin.frames.subarray(from, pin.leftBy(answered[1]));
  const isOwn = (value, index) =>
    value === sound.frame && (frames[index - 1] === value || frames[index + 1] === value);
  const first = frames.findIndex(isOwn);
  return first < 0 ? undefined : [from + first, from + frames.findLastIndex(isOwn)];
}

/** A clip that was queued in good time, from a prompt server, follows the one before at once. */
export function requireNoGap(judge, claim) {
  const { call, startMs } = claim;
  const { record, profile } = judge;
  const company = companyOf(judge, call).filter(
    ({ sentMs, args }) => sentMs < call.sentMs || args.mode === "announce",
  );
  const [before] = company;
  if (call.args.mode !== "queue" || call.sound.servedMs > 0 || claim.actual !== "finished") return;
  if (company.length !== 1 || before.args.mode === "announce" || before.end?.actual !== "finished")
    return;
  const [place, placeBefore] = [claim, before.end].map((each) => placeOf(record, each));
  const { dma_frames, dma_buffers, sample_rate_hz } = profile.audio;
  const settledMs = 200 + (3000 * dma_frames * dma_buffers) / sample_rate_hz;
  const readyMs =
    startMs + (record.writes.changes([startMs - 1, startMs + 1]).length > 0 ? settledMs : 15);
  if (!place || !placeBefore || placeBefore[1] < record.pin.queuedUntil.at(readyMs)) return;
  const gap = place[0] - placeBefore[1] - 1;
  judge.require(gap === 0, "sound", claim, `it began ${gap} frames after the clip before it`);
}
