/** Audio's keys and calls, and the files that an episode's server holds. */
import { wav } from "../../stream/files.js";
import { withMetadata } from "../../stream/station.js";
import { adpcm, flac, opus, OPUS_PACKET_FRAMES } from "./formats.js";
import { mp3, MP3_RATES_HZ, PACKET_FRAMES } from "./mp3.js";

/** Tones and clips alike peak at half of full scale. */
export const PEAK = 16384;

const EXPANDER_PIN = { pin: 2, active_low: true, expander: { chip: "xl9555" } };

export function drawBoard(dice, board) {
  const { audio, i2c } = board;
  audio.sample_rate_hz = dice.pick(48000, 48000, 48000, 44100, 32000, 24000, 22050, 16000, 8000);
  audio.default_volume = dice.below(101);
  if (dice.chance(0.8)) {
    audio.dma_frames = dice.chance(0.2)
      ? dice.pick(32, 63, 64, 65, 96, 128, 1023)
      : Math.round(dice.scale(32, 1023));
    audio.dma_buffers = Math.min(
      Math.round(dice.scale(2, dice.chance(0.1) ? 32 : 6)),
      (16384 / audio.dma_frames) | 0,
    );
  }
  if (dice.chance(0.1)) delete audio.amplifier;
  else if (i2c && dice.chance(0.2)) audio.amplifier = EXPANDER_PIN;
  if (dice.chance(0.3)) audio.microphone = false;
  if (audio.microphone && dice.chance(0.5)) audio.recording = true;
  if (!i2c || audio.codec === "none") return;
  if (audio.microphone && audio.pins.mclk !== undefined && dice.chance(0.2))
    audio.adc = { chip: "es7210", address: 0x43 };
}

export const tools = {
  set_volume: {
    weight: () => 30,
    draw: (dice) => ({
      args: { volume: dice.chance(0.2) ? dice.pick(0, 1, 50, 100) : dice.below(101) },
    }),
  },
  set_mute: {
    weight: () => 10,
    draw: (dice) => ({ args: { muted: dice.chance(0.35) } }),
    isStop: ({ muted }) => muted === true,
  },
  play_tone: { weight: () => 8, draw: drawTone },
  play_audio: { weight: () => 8, draw: drawDownload },
  record_audio: {
    weight: (_, { audio }) => (audio.recording ? 4 : 0),
    draw: (dice) => ({ args: { duration_ms: Math.round(dice.scale(1, 700)) } }),
  },
  stop_audio: { weight: () => 6, draw: () => ({ args: {} }), isStop: () => true },
  self_test: { weight: (dice) => (dice.chance(0.1) ? 12 : 0.3), draw: () => ({ args: {} }) },
};

function drawOptions(dice) {
  const mode = dice.weighted({ replace: 5, queue: 3, announce: 2 });
  return { until: dice.pick("started", "finished"), ...(mode !== "replace" && { mode }) };
}

function drawTone(dice, { audio }) {
  const frequency_hz = Math.round(dice.scale(20, 0.4 * audio.sample_rate_hz));
  const duration_ms = Math.round(dice.chance(0.08) ? dice.scale(50, 700) : dice.scale(1, 50));
  const sound = { frames: Math.round((duration_ms * audio.sample_rate_hz) / 1000), servedMs: 0 };
  return { args: { frequency_hz, duration_ms, ...drawOptions(dice) }, sound };
}

function drawDownload(dice, { audio }, clips) {
  const url = `http://clips.invalid/${clips.size}`;
  const { served, rest, ...sound } = drawClip(dice, audio, clips.size);
  if (rest) served.onRead = () => clips.set(url, rest);
  if (!rest && dice.chance(0.08)) {
    clips.set(url, { body: Buffer.from(`#EXTM3U\r\n${url}/entry\r\n`) });
    clips.set(`${url}/entry`, served);
    sound.servedMs += 2;
  } else clips.set(url, served);
  return { args: { url, ...drawOptions(dice) }, sound };
}

/**
 * All the frames of such a clip are one value that no other clip has, so the pin shows whose they
 * are.
 */
function drawSteady(dice, { codec, sample_rate_hz }, number, lengthMs) {
  const resampled = codec !== "none" && dice.chance(0.1);
  const rateHz = resampled ? 11025 : sample_rate_hz;
  const count = Math.ceil((lengthMs * rateHz) / 1000);
  // A resampled clip ripples at its ends, and would dwell on the values of its neighbours.
  const right = PEAK / (resampled ? 2 : 4) + number;
  const frame = (right << 16) | (codec === "es8311" ? right : PEAK);
  const samples = new Int32Array(count).fill(frame);
  const clip = { count, rateHz, frame: resampled ? undefined : frame };
  const format = dice.weighted({ wav: 10, flac: 4, adpcm: 2, l16: 2, station: count > 1 ? 2 : 0 });
  if (format === "wav") return { ...clip, body: wav(samples, { rateHz }) };
  if (format === "adpcm") return { ...clip, body: adpcm(frame, count, rateHz) };
  if (format === "station") return { ...clip, ...droppingStation(samples, rateHz) };
  if (format === "flac") {
    const broken = dice.chance(0.1);
    return { ...clip, broken, body: flac(frame, count, rateHz, broken) };
  }
  const contentType = `audio/L16;rate=${rateHz};channels=2`;
  return { ...clip, body: Buffer.from(samples.buffer).swap16(), head: { contentType } };
}

/** It drops half-way, and has the `rest` for whoever asks again. */
function droppingStation(samples, rateHz) {
  const head = { station: { metadataEveryBytes: 777 }, hasLength: true };
  const half = samples.length >> 1;
  const files = [
    wav(samples, { rateHz }).subarray(0, 44 + 4 * half),
    wav(samples.slice(half), { rateHz }),
  ];
  const [body, rest] = files.map((file) => withMetadata(file, 777, ["StreamTitle='A';"]));
  return { body, head, end: new Error("the connection was reset"), rest: { body: rest, head } };
}

function drawMp3(dice, _audio, _number, lengthMs) {
  const rateHz = dice.pick(...MP3_RATES_HZ);
  const packets = Math.ceil((lengthMs * rateHz) / 1000 / PACKET_FRAMES);
  return { body: mp3(packets, rateHz), count: packets * PACKET_FRAMES, rateHz, isMp3: true };
}

function drawOpus(_dice, _audio, _number, lengthMs) {
  const packets = Math.ceil((lengthMs * 48) / OPUS_PACKET_FRAMES);
  return {
    body: opus(packets),
    count: packets * OPUS_PACKET_FRAMES,
    rateHz: 48000,
    isSilent: true,
  };
}

function drawClip(dice, audio, number) {
  const draw = { drawSteady, drawMp3, drawOpus }[
    dice.weighted({ drawSteady: 15, drawMp3: 4, drawOpus: 1 })
  ];
  const isLong = dice.chance(0.2);
  const lengthMs = isLong ? dice.scale(60, 600) : dice.scale(0.02, 60);
  const { body, head, end, count, rateHz, ...clip } = draw(dice, audio, number, lengthMs);
  const frames = Math.floor((count * audio.sample_rate_hz) / rateHz);
  if (clip.rest)
    return { ...clip, served: { body, head, end }, frames, servedMs: 2, isStation: true };
  // Only a long clip outlasts what the device buffers, and so can run dry.
  const servedMs =
    isLong && dice.chance(0.3)
      ? lengthMs * dice.between(1, 2)
      : dice.chance(0.1)
        ? dice.scale(5, 400)
        : 0;
  const served = {
    body,
    head,
    arrived: (ms) => (ms >= servedMs ? Infinity : Math.floor((body.length * ms) / servedMs)),
  };
  const isBroken = dice.chance(0.06);
  const cutOff = {
    body: body.subarray(0, dice.below(body.length - 4)),
    end: new Error("the connection was reset"),
  };
  if (isBroken)
    Object.assign(
      served,
      dice.pick({ status: 404 }, { body: Buffer.from("<html>no</html>"), head: {} }, cutOff),
    );
  return { ...clip, served, frames, servedMs, broken: isBroken || clip.broken };
}
