import { ROUNDING_MS, sum } from "../../torture/judge/claims.js";
import { mayNeedSetUp } from "./claims.js";
import { companyOf, waitedMs } from "./company.js";

/** The FIFO, a fade and the DAC's filter. */
const TAIL_FRAMES = 256;
/** From 0 dB to silence. */
const RAMP_FRAMES = { es8388: 768, es8311: 1536, none: 0 };
/** Charging a codec's reference, and waking an amplifier. */
const SET_UP_MS = 130;
const SELF_TEST_MS = 420;
const RAILS_MS = 20;
const ADC_MS = 100;
/** A recording is looked at this often. */
const POLL_MS = 25;
/** A download's progress is looked at this often. */
const WATCH_MS = 250;

export function physicalMs(judge, claim) {
  const { profile, record } = judge;
  const { audio, deadline_ms } = profile;
  const { call, startMs, answered } = claim;
  const { tool, sound } = call;
  const msOf = (frames) => (frames * 1000) / audio.sample_rate_hz;
  const ringFrames = audio.dma_frames * (audio.dma_buffers + 1);
  const settleMs = msOf(
    Math.max(ringFrames, 3 * audio.dma_frames + RAMP_FRAMES[audio.codec]) + TAIL_FRAMES,
  );
  if (tool === "stop_audio") return settleMs;
  const span = [startMs - ROUNDING_MS, answered[1]];
  const baseMs =
    settleMs +
    (mayNeedSetUp(judge, claim)
      ? SET_UP_MS + (profile.power_chip ? RAILS_MS : 0) + 2 * settleMs
      : 0);
  if (tool === "self_test")
    return (
      baseMs + SELF_TEST_MS + (audio.adc ? ADC_MS : 0) + 5 * settleMs + msOf(20 * audio.dma_frames)
    );
  if (tool === "record_audio")
    return (
      baseMs +
      call.args.duration_ms +
      (audio.adc ? ADC_MS : 0) +
      msOf(3 * audio.dma_frames) +
      POLL_MS
    );
  if (!sound) return baseMs;
  const playMs = baseMs + settleMs + msOf(sound.frames);
  if (tool === "play_tone" && !call.args.mode && companyOf(judge, call).length === 0) return playMs;
  // Any other deadline starts afresh for as long as frames leave, so each short stall adds its
  // length.
  const stalls = ["dma_stall", "dma_late_interrupt"].map(
    (name) => record.faults[name]?.stretchesMs(span) ?? [],
  );
  const longestMs = deadline_ms + settleMs + 2 * WATCH_MS;
  return (
    playMs +
    waitedMs(judge, claim) +
    sound.servedMs +
    2 * WATCH_MS +
    sum(stalls[0].map((ms) => Math.min(ms, longestMs))) +
    sum(stalls[1])
  );
}
