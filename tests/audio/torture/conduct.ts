/** Audio's part in the rules on stops, errors and rejections. */
import { mayHaveActed, ROUNDING_MS } from "../../torture/judge/claims.js";
import { nextStartMs, requireOwners, spansOf, workSpan } from "../../torture/judge/spans.js";
import { longestDebounceMs, mayNeedSetUp, SOUNDING } from "./claims.js";
import { recordingCauses } from "./recordings.js";
import { DMA_FAULTS } from "./sound.js";

const SET_UP_FAULTS = ["i2c_nack", "i2c_lost_write", "i2c_stuck_bus", "codec_reset", "rails_off"];
const SOUND_FAULTS = ["speaker_open", "microphone_dead", "amplifier_stuck_off", "pad_stuck"];
const FADE_FRAMES = 128;
const EDGES_PER_PRESS = 6;

const wasOusted = (tools) => (judge, claim) =>
  judge.callAfter(
    claim.call,
    (other) => tools.includes(other.tool) && !other.args.mode && mayHaveActed(other),
  )?.sentMs <= claim.answered[1];

export const causes = {
  replaced: wasOusted(SOUNDING),
  stopped: wasOusted(["stop_audio"]),
  ...recordingCauses,
};

export function hadFault(judge, claim) {
  const { record } = judge;
  const { call, status, error } = claim;
  const span = workSpan(claim);
  if (status === "timeout") return record.faultDuring(DMA_FAULTS, span);
  if (status !== "failed" || call.tool === "stop_audio") return false;
  if (error.code === "microphone_dead")
    return record.faultDuring(["microphone_dead", ...SET_UP_FAULTS], span);
  if (call.tool !== "self_test")
    return call.sound?.broken || record.faultDuring(SET_UP_FAULTS, span);
  // The self test reports a set-up that an earlier fault has left undone, as it repairs it.
  return (
    record.faultDuring([...SET_UP_FAULTS, ...DMA_FAULTS, ...SOUND_FAULTS], span) ||
    (error.code === "codec_check_failed" && mayNeedSetUp(judge, claim))
  );
}

/** A button's press takes a place in the queue. */
export function unseenPlaces({ record }, sentMs) {
  return Math.ceil(record.buttons.changes([-Infinity, sentMs]).length / EDGES_PER_PRESS);
}

export function mayFollowUnseen({ record, profile }, _call, [fromMs, toMs]) {
  return record.buttons.changes([fromMs - longestDebounceMs(profile), toMs]).length > 0;
}

export function judgeWrites(judge) {
  const { writes, buttons } = judge.record;
  const presses = buttons
    .changes([0, Infinity])
    .map(({ atMs }) => [
      atMs,
      nextStartMs(judge, "audio", atMs + longestDebounceMs(judge.profile)),
    ]);
  const firstWrites = writes
    .changes([0, Infinity])
    .filter(({ atMs }, i, all) => !(atMs - all[i - 1]?.atMs < 1e-4));
  const calls = spansOf(judge, ({ resource }) => resource === "audio");
  requireOwners(judge, firstWrites, [...calls, ...presses], "I2C was written");
}

/** What is in the ring by then still leaves, and a fade after it. */
export function judgeStop(judge, subject, dueMs) {
  const { pin } = judge.record;
  const { call } = subject;
  // A late interrupt plays the ring again, until the stop has seen it drained.
  const draining = [call.sentMs, Math.max(dueMs, subject.answered[1])];
  if (call.tool !== "stop_audio" || judge.record.faultDuring(DMA_FAULTS, draining)) return;
  const next = judge.callAfter(
    call,
    (other) => SOUNDING.includes(other.tool) && mayHaveActed(other),
  );
  const nextMs = Math.min(
    (next?.end?.startMs ?? next?.sentMs ?? Infinity) - ROUNDING_MS,
    judge.restartAfter(dueMs),
  );
  const from = pin.queuedUntil.at(dueMs) + FADE_FRAMES;
  const late = pin.countWhere(from, pin.leftBy(nextMs), (number) => pin.frames[number] !== 0);
  judge.require(late === 0, "stop", subject, `${late} frames of sound left the pin after its time`);
}
