import { lie } from "../../torture/lie.js";

const CORE = "audio/native/audio_core.c";

// prettier-ignore
export const lies = [
  lie("no readback", "evidence", "io/registers.ts", "const mismatch = this.mismatch(settings);", "const mismatch = undefined;"),
  lie("no drain", "drain", "audio/output.ts", `"the DMA ring to drain", () => this.drained`, `"the DMA ring to drain", () => true`),
  lie("one buffer too few", "drain", CORE, "take_fence(audio, written);", "take_fence(audio, written - frames);"),
  lie("no FIFO", "drain", CORE, "(RB_FIFO_FRAMES + RB_DAC_DELAY_FRAMES)", "RB_DAC_DELAY_FRAMES"),
  lie("no ramp", "level", "audio/codecs/es8388.ts", "rampFramesPerStep = 4", "rampFramesPerStep = 0"),
  lie("half the ramp", "level", "audio/codecs/es8311.ts", "rampFramesPerStep = 8", "rampFramesPerStep = 4"),
  lie("no check for a brown-out", "level", "audio/signal-path.ts", "if (fault) throw", "if (false) throw"),
  lie("software gain not awaited", "level", "audio/native/audio_gain.c", "settled && rb_reached(left, gain->change_end)", "settled && rb_reached(left, gain->change_begin)"),
  lie("stale evidence", "drain", CORE, "audio->fence_passed == audio->fence.serial", "audio->fence_passed == audio->fence_served"),
  lie("finished when written", "drain", "audio/native/audio_source.c", "is_rendered && all_left && settled", "is_rendered"),
  lie("a deaf self test", "evidence", "audio/self-test.ts", "if (heard instanceof Error) throw heard;", `heard = "heard";`),
  lie("a tone an octave low", "sound", "audio/tone.ts", "core.playTone(this.#frequencyHz,", "core.playTone(this.#frequencyHz / 2,"),
  lie("underruns always 0", "sound", "audio/clip.ts", "this.underruns += underruns - this.#segmentUnderruns;", ""),
  lie("a FLAC frame is not checked", "drain", "audio/stream/native/flac_frame.c", "frame->crc == 0 ?", "true ?"),
  lie("confirmed by the clip before", "drain", "audio/native/audio_source.c", "if (segment->frames == 0) segment->begin = position;", "if (segment->frames == 0) segment->begin = audio->left - 1;"),
  lie("a gap between clips", "sound", "audio/line-up.ts", "const clip = this.clips.find(isUnwritten);", "const clip = this.clips.slice(0, 1).find(isUnwritten);"),
  lie("a dead microphone is recorded", "evidence", "audio/native/audio_recorder.c", "recording->fault = RB_FLAT;", "recording->fault = RB_NO_FAULT;"),
  lie("no recovery", "recovery", "audio/signal-path.ts", "if (this.fault(thorough)) await this.start(action, thenMs);", ""),
];
