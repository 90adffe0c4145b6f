import { startVirtualDevice } from "../../hosts/node/testing.js";
import { VirtualClock } from "../../hosts/node/virtual-clock.js";
import { wav } from "./files.js";
import { memoryHttp } from "./memory-http.js";

/** A device at full volume, whose every request gets `reply`, or `reply(url)`. */
export async function deviceServed(reply, options) {
  const clock = new VirtualClock();
  const http = memoryHttp(clock, (url) => (typeof reply === "function" ? reply(url) : reply));
  const log = [];
  const device = await startVirtualDevice({
    clock,
    http,
    log: (line) => log.push(line),
    ...options,
  });
  await device.call("set_volume", { volume: 100 });
  device.board.speaker.clear();
  /** The recording, from its first sound to its last. */
  const heard = () => {
    const samples = device.board.speaker.recording();
    return samples.slice(
      Math.max(0, samples.findIndex(Boolean)) & ~1,
      (samples.findLastIndex(Boolean) | 1) + 1,
    );
  };
  return Object.assign(device, { http, log, heard });
}

/** A WAV file whose every sample is `level`, so that the recording shows whose frames are whose. */
export const steady = (level, durationMs, rateHz = 48000) =>
  wav(new Int16Array((2 * rateHz * durationMs) / 1000).fill(level), { rateHz });

/** `[level, ms]` for each stretch of the left channel that stays at one level for 4 ms or more. */
export function stretchesOf(samples) {
  const stretches = [];
  for (let from = 0, at = 2; at <= samples.length; at += 2) {
    if (samples[at] === samples[from]) continue;
    if (at - from >= 96 * 4) stretches.push([samples[from], (at - from) / 96]);
    from = at;
  }
  return stretches;
}
