import type { Settings } from "../config/settings.js";
import type { Kind } from "../core/kind.js";
import { PowerChip } from "../power/power-chip.js";
import { Audio } from "./audio.js";
import type { I2SClass } from "./core.js";
import { check, chips, fillIn, keys, pins, type AudioValues } from "./profile.js";
import type { StreamHost } from "./stream/host.js";
import { callChecks } from "./tools/call-checks.js";
import { playAudio } from "./tools/play-audio.js";
import { playTone } from "./tools/play-tone.js";
import { recordAudio } from "./tools/record-audio.js";
import { selfTest } from "./tools/self-test.js";
import { setMute } from "./tools/set-mute.js";
import { setVolume } from "./tools/set-volume.js";
import { stopAudio } from "./tools/stop-audio.js";

export interface AudioNeeds extends StreamHost {
  readonly I2S: I2SClass;
  readonly settings: Settings;
}

export const audioKind: Kind<AudioValues, AudioNeeds> = {
  title: "Audio",
  part: "audio",
  keys,
  check,
  fillIn,
  pins,
  chips,
  callChecks,
  start(context, host, earlier) {
    const { profile, tools, outputs } = context;
    if (!profile.audio) return undefined;
    const supply = earlier.find((driver) => driver instanceof PowerChip);
    const audio = new Audio(context, profile.audio, host.I2S, host.settings, supply);
    tools.add(setVolume(audio));
    tools.add(setMute(audio));
    tools.add(playTone(audio));
    tools.add(playAudio(audio, host));
    tools.add(stopAudio(audio));
    tools.add(selfTest(audio));
    if (profile.audio.recording) tools.add(recordAudio(audio, host));
    outputs.add(() => [audio.stop()]);
    return audio;
  },
};
