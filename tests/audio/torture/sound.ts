/**
 * Whether what left the pin is what was asked for. Software gain and a DMA fault both change it, so
 * both excuse.
 */
import { ROUNDING_MS } from "../../torture/judge/claims.js";
import { companyOf, mayHaveBeenPaused, requireNoGap } from "./company.js";

export const DMA_FAULTS = ["dma_stall", "dma_late_interrupt"];
/** The ends of a tone, or of a resampled clip, may round to silence. */
export const FAINT_FRAMES = 16;

export function judgeSound(judge, claim) {
  const { profile, record } = judge;
  const { call, startMs, answered } = claim;
  const span = [startMs - ROUNDING_MS, answered[1]];
  if (
    startMs === undefined ||
    profile.audio.codec === "none" ||
    record.faultDuring(DMA_FAULTS, span)
  )
    return;
  const frames = record.pin.frames.subarray(
    record.pin.queuedUntil.at(span[0]),
    record.pin.leftBy(answered[0]),
  );
  const isAlone = companyOf(judge, call).length === 0;
  if (call.tool === "play_tone" && claim.actual === "finished" && isAlone)
    requirePitch(judge, claim, frames);
  if (call.sound.frame === undefined) return;
  if (!mayHaveBeenPaused(judge, call)) requireUnderruns(judge, claim, frames);
  requireNoGap(judge, claim);
}

function requirePitch(judge, claim, frames) {
  const { args, sound } = claim.call;
  const end = frames.findLastIndex(Boolean) + 1;
  const tone = frames.subarray(Math.max(0, end - sound.frames + FAINT_FRAMES), end);
  const signs = tone.filter(Boolean).map(Math.sign);
  const crossings = signs.filter((sign, index) => index > 0 && sign !== signs[index - 1]).length;
  const perFrame = (2 * args.frequency_hz) / judge.profile.audio.sample_rate_hz;
  const wanted = Math.round(perFrame * Math.max(0, sound.frames - FAINT_FRAMES));
  const near = Math.abs(crossings - wanted) <= 2 + perFrame * FAINT_FRAMES;
  judge.require(
    near,
    "sound",
    claim,
    `the tone crossed zero ${crossings} times, and not about ${wanted}`,
  );
}

/** A gap that is still in the ring, or that nothing follows, is counted and does not show. */
function requireUnderruns(judge, claim, frames) {
  const { frame } = claim.call.sound;
  // A tone or a fade may pass through the clip's value, but does not stay there.
  const begins = (value, index) =>
    value === frame && frames[index + 1] === frame && frames[index - 1] !== frame;
  const starts = frames.filter(begins).length;
  const gaps = Math.max(0, starts - 1);
  const { underruns, actual } = claim;
  const counted = underruns >= gaps && (actual !== "finished" || underruns <= gaps + 1);
  judge.require(counted, "sound", claim, `it had ${gaps} gaps, and said ${underruns} underruns`);
}
