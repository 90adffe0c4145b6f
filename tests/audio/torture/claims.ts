import { PEAK } from "./draw.js";
import { mayHaveActed, ROUNDING_MS, sum } from "../../torture/judge/claims.js";
import { companyOf } from "./company.js";
import { judgeRecording } from "./recordings.js";
import { FAINT_FRAMES, judgeSound } from "./sound.js";

export const SOUNDING = ["play_tone", "play_audio", "self_test"];
const LEVELLING = ["set_volume", "set_mute"];
/** A fade never repeats a frame this often. */
const STEADY_FRAMES = 8;
const HEARD_MS = 95;
/** The faults under which a layer of the self test cannot work. */
const LAYER_FAULTS = {
  bus: ["i2c_nack", "i2c_stuck_bus", "i2c_lost_write"],
  clocks: ["dma_stall"],
  amplifier: ["amplifier_stuck_off"],
  microphone: ["speaker_open", "microphone_dead", "amplifier_stuck_off"],
};

export function judgeClaim(judge, claim) {
  const { tool, args, sound } = claim.call;
  if (sound) judgePlayback(judge, claim, sound);
  else if (tool === "set_volume") judgeLevel(judge, claim, "volume", args.volume);
  else if (tool === "set_mute") judgeLevel(judge, claim, "muted", args.muted);
  else if (tool === "self_test") judgeSelfTest(judge, claim);
  else if (tool === "record_audio") judgeRecording(judge, claim);
  else if (claim.actual === "stopped") requireSilence(judge, claim);
}

export function judgeStatus(judge, claim, status) {
  for (const key of ["volume", "muted"]) {
    const { actual, settled } = status[key];
    if (actual !== null) requireLevel(judge, claim, "actual", { [key]: actual }, settled);
  }
}

function judgeLevel(judge, claim, key, wanted) {
  const { codec, pin } = judge.record;
  const { status, actual } = claim;
  const level = { [key]: wanted };
  const readBack = judge.evidenceSpan(claim, "register_readback");
  const drained = judge.evidenceSpan(claim, "dma_drain");
  if (readBack) {
    const held = codec.during(readBack).some((state) => holds(state, level));
    judge.require(held, "evidence", claim, "the registers did not hold what was read back");
  }
  if (status !== "confirmed")
    return actual === null || requireLevel(judge, claim, "actual", { [key]: actual }, false);

  judge.require(actual === wanted, "actual", claim, `confirmed at ${actual}`);
  const queued =
    pin.queuedUntil.at(readBack?.[0] ?? claim.startMs - ROUNDING_MS) - pin.leftBy(drained[1]);
  judge.require(
    queued <= 0,
    "drain",
    claim,
    `${queued} frames from before the change had not left the pin`,
  );
  if (!readBack)
    return requireGain(
      judge,
      claim,
      "level",
      level,
      pin.leftBy(drained[1]),
      untilNextLevel(judge, claim),
    );
  const reached = codec.during(drained).some((state) => isAt(state, level, true));
  judge.require(
    reached,
    "level",
    claim,
    `at the drain the codec had ${JSON.stringify(codec.at(drained[1]))}`,
  );
  if (!reached) return;
  requireLevel(judge, claim, "level", level, true);
  // `judgeRejections` makes sure that such a write belongs to a later call or a button.
  const undone = codec
    .changes([drained[1], claim.retoldMs ?? drained[1]])
    .find(({ value }) => !isAt(value, level));
  if (undone) judge.overtaken[undone.value.wasReset ? "fault" : "action"].add(claim.call);
}

function requireLevel(judge, claim, rule, level, settled) {
  const { pin } = judge.record;
  if (judge.profile.audio.codec !== "none") {
    return requireCodec(
      judge,
      claim,
      rule,
      (state) => isAt(state, level, settled),
      JSON.stringify(level),
    );
  }
  const next = pin.leftBy(claim.answered[0]);
  requireGain(
    judge,
    claim,
    rule,
    level,
    next,
    Math.min(next + 1, pin.leftBy(judge.restartAfter(claim.answered[0]))),
  );
}

/**
 * The one excuse is a brown-out within the very instant of the answer, between the last reading and
 * the reply.
 */
function requireCodec(judge, claim, rule, isTrue, what) {
  const { codec } = judge.record;
  const [fromMs, toMs] = claim.answered;
  if (codec.during(claim.answered).some(isTrue)) return;
  const states = codec.during([fromMs - 1e-4, toMs]);
  const last = states.findLastIndex(isTrue);
  if (last >= 0 && states[last + 1].wasReset) judge.overtaken.fault.add(claim.call);
  else
    judge.require(
      false,
      rule,
      claim,
      `it said ${what}, and the codec had ${JSON.stringify(codec.at(toMs))}`,
    );
}

function holds({ volumeDb, mute }, { volume, muted }) {
  if (volume === undefined) return mute === muted;
  return volumeDb.every((db) => (volume === 0 ? db <= -95.5 : db === (volume - 100) / 2));
}

function isAt(state, level, settled) {
  return state.setUp && holds(state, level) && !(settled && state.ramping);
}

/**
 * Software gain shows only in sound: nothing may be louder than the level, and a clip must be
 * exactly at it.
 */
function requireGain(judge, claim, rule, { volume, muted }, from, to) {
  if (muted === false) return;
  const { pin } = judge.record;
  const { frames } = pin;
  const peak = muted || volume === 0 ? 0 : PEAK * 10 ** ((volume - 100) / 40);
  const wrong = pin.countWhere(from, to, (number) => {
    const frame = frames[number];
    const left = (frame << 16) >> 16;
    const isClip =
      left !== frame >> 16 &&
      frames[number - STEADY_FRAMES] === frame &&
      frames[number - 1] === frame;
    return Math.abs(left) > (peak && 1.001 * peak + 2) || (isClip && left < peak - 2);
  });
  judge.require(
    wrong === 0,
    rule,
    claim,
    `${wrong} frames left at another gain than ${muted ? "mute" : volume}`,
  );
}

/** The first frame that a later call or a button may have given another gain. */
function untilNextLevel(judge, claim) {
  const pressed = judge.record.buttons.changes([
    claim.call.sentMs - longestDebounceMs(judge.profile),
    Infinity,
  ])[0];
  return firstFrameOfOthers(judge, claim, LEVELLING, pressed?.atMs);
}

export function longestDebounceMs({ buttons }) {
  return Math.max(...Object.values(buttons).map((button) => button.debounce_ms)) + 1;
}

function firstFrameOfOthers(judge, { call, answered }, tools, otherMs = Infinity) {
  const { pin } = judge.record;
  const next = judge.callAfter(call, (other) => tools.includes(other.tool) && mayHaveActed(other));
  const fromMs = Math.max(answered[0], Math.min(next?.sentMs ?? Infinity, otherMs));
  return Math.min(pin.queuedUntil.at(fromMs), pin.leftBy(judge.restartAfter(answered[0])));
}

/** From the evidence until a later playback can have reached the pin. */
function requireSilence(judge, claim) {
  const { pin } = judge.record;
  const from = pin.leftBy((judge.evidenceSpan(claim, "dma_drain", -1) ?? claim.answered)[1]);
  const to = firstFrameOfOthers(judge, claim, SOUNDING);
  const late = pin.countWhere(from, to, (number) => pin.frames[number] !== 0);
  judge.require(
    late === 0,
    "drain",
    claim,
    `${late} frames of sound left the pin after "${claim.actual}"`,
  );
}

function judgePlayback(judge, claim, sound) {
  const { status, actual, played_ms, call } = claim;
  const { sample_rate_hz, codec } = judge.profile.audio;
  if (status === "confirmed") {
    judge.require(
      [call.args.until, "finished"].includes(actual),
      "actual",
      claim,
      `confirmed as ${actual}`,
    );
    if (codec !== "none")
      requireCodec(judge, claim, "level", (state) => state.setUp, "that it played");
  }
  judgeSound(judge, claim);
  const requireLeft = (frames, [, byMs], rule) => {
    const left = framesLeftOf(judge, claim, sound, byMs);
    judge.require(
      left >= frames,
      rule,
      claim,
      `${left} of its frames had left the pin, and not ${frames}`,
    );
  };
  if (played_ms > 0)
    requireLeft(Math.floor((played_ms * sample_rate_hz) / 1000), claim.answered, "actual");
  if (actual === "not_started" || actual === null) return;
  requireLeft(1, judge.evidenceSpan(claim, "dma_drain") ?? claim.answered, "drain");
  if (actual !== "finished") return;
  // A station has gone on since a retry's first copy asked for it.
  const frames = call.copyOf && sound.isStation ? (sound.frames >> 1) - 1 : sound.frames;
  requireLeft(frames, judge.evidenceSpan(claim, "dma_drain", -1) ?? claim.answered, "drain");
  if (companyOf(judge, call).length === 0) requireSilence(judge, claim);
}

/**
 * At most this many. A clip's frames are known by their value, and a tone's by not being silent.
 */
function framesLeftOf(judge, { startMs }, { frame, isMp3, isSilent }, byMs) {
  const { pin } = judge.record;
  const { frames } = pin;
  const [from, to] = [pin.queuedUntil.at(startMs - ROUNDING_MS), pin.leftBy(byMs)];
  // Software gain may have silenced them, and an MP3 begins with silence.
  if (judge.profile.audio.codec === "none" || isMp3 || isSilent) return to - from;
  if (frame !== undefined) return pin.countWhere(from, to, (number) => frames[number] === frame);
  const sounding = pin.countWhere(
    from,
    to,
    (number) => (frames[number] | frames[number - 1]) !== 0,
  );
  return sounding && Math.min(to - from, sounding + FAINT_FRAMES);
}

function judgeSelfTest(judge, claim) {
  const { faults, codec, pin } = judge.record;
  const { status, actual, checks, startMs, answered } = claim;
  const span = [startMs - ROUNDING_MS, answered[1]];
  const passed = checks.filter(({ ok }) => ok).map(({ layer }) => layer);
  if (status === "confirmed")
    judge.require(actual === "passed", "actual", claim, `confirmed as ${actual}`);
  for (const layer of passed) {
    const neededMs = layer === "microphone" ? HEARD_MS : 0;
    for (const name of LAYER_FAULTS[layer] ?? []) {
      const spoiledMs = sum(faults[name]?.stretchesMs(span) ?? []);
      judge.require(
        span[1] - span[0] - spoiledMs > neededMs,
        "evidence",
        claim,
        `${layer} passed under ${name}`,
      );
    }
  }
  const readBack = judge.evidenceSpan(claim, "register_readback");
  const wasSetUp = !readBack || codec.during(readBack).some((state) => state.setUp);
  judge.require(wasSetUp, "evidence", claim, "the codec passed and was not set up");
  if (!passed.includes("microphone")) return;
  const heardMs = sum(
    pin.sounding.stretchesMs([judge.evidenceSpan(claim, "dma_drain")[0], span[1]]),
  );
  judge.require(
    heardMs >= HEARD_MS,
    "evidence",
    claim,
    `the speaker sounded for only ${heardMs} ms of the test`,
  );
}

/**
 * Whether the output has been off, or starting, since the last call that was seen to find it set
 * up.
 */
export function mayNeedSetUp({ calls, record, profile }, { call, answered }) {
  const foundSetUp = ({ resource, tool, end, sentMs }) =>
    resource === "audio" &&
    tool !== "stop_audio" &&
    end?.status === "confirmed" &&
    sentMs < call.sentMs;
  const span = [calls.findLast(foundSetUp)?.end.answered[0] ?? 0, answered[1]];
  const wasOff =
    record.booting.during(span).includes(true) || record.amplifierOn.during(span).includes(false);
  return (
    wasOff ||
    (profile.audio.codec !== "none" && record.codec.during(span).some(({ setUp }) => !setUp))
  );
}
