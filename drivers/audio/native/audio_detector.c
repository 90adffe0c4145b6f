/* Finds a tone in the microphone's signal: a block has it if that one frequency holds an eighth of its power. */
#include "audio_internal.h"

#define POWER_SHARE 8
/* Below this amplitude a block is rounding and dither, whatever its spectrum. */
#define MIN_AMPLITUDE 4

void rb_audio_listen(rb_audio *audio, uint32_t frequency_hz) {
  uint32_t block_frames = frequency_hz ? RB_BLOCK_CYCLES * audio->rate_hz / frequency_hz : 0;
  rb_post(&audio->detector.request, rb_phase_step(audio, frequency_hz), block_frames);
}

RB_INLINE void begin_block(rb_detector *detector) {
  detector->frames = 0;
  detector->sine_sum = detector->cosine_sum = detector->energy = 0;
}

static RB_IRAM void correlate(rb_detector *detector, const int16_t *sine, const int16_t *samples, uint32_t frames) {
  uint32_t phase = detector->phase, step = detector->step;
  int32_t offset = detector->offset;
  for (const int16_t *end = samples + 2 * frames; samples < end; samples += 2) {
    /* The microphone may be on either channel, and may carry an offset. */
    int32_t sample = ((samples[0] + samples[1]) >> 1) - (offset >> 8);
    uint32_t point = (phase += step) >> 24;
    offset += sample;
    detector->sine_sum += sample * sine[point];
    detector->cosine_sum += sample * sine[(point + 64) % 256];
    detector->energy += (int64_t)sample * sample;
  }
  detector->phase = phase;
  detector->offset = offset;
  detector->frames += frames;
}

static RB_IRAM void end_block(rb_detector *detector) {
  /* A tone of amplitude A makes the sums a vector of length A * frames / 2, and the energy A^2 * frames / 2. */
  int64_t sine = detector->sine_sum >> 14, cosine = detector->cosine_sum >> 14, frames = detector->frames;
  int64_t power = sine * sine + cosine * cosine, least = MIN_AMPLITUDE * frames >> 1;
  bool has_tone = power >= least * least && 2 * POWER_SHARE * power >= detector->energy * frames;
  rb_count(&detector->heard_blocks);
  detector->run = has_tone ? detector->run + 1 : 0;
  if (detector->run > detector->tone_blocks) {
    detector->onset = detector->heard_blocks - detector->run;
    detector->tone_blocks = detector->run;
  }
  begin_block(detector);
}

RB_IRAM void rb_audio_received(rb_audio *audio, const int16_t *samples, uint32_t frames) {
  rb_detector *detector = &audio->detector;
  rb_taken request;
  audio->is_hearing = 1;
  if (audio->is_recording) rb_recording_hear(audio->recording, samples, frames);
  audio->is_hearing = 0;
  if (rb_take(&detector->request, detector->served, &request)) {
    detector->step = request.first;
    detector->block_frames = request.second;
    detector->run = 0;
    detector->heard_blocks = 0;
    detector->onset = 0;
    detector->tone_blocks = 0;
    begin_block(detector);
    detector->served = request.serial;
  }
  while (frames > 0 && detector->block_frames > 0) {
    uint32_t some = rb_min(frames, detector->block_frames - detector->frames);
    correlate(detector, audio->sine, samples, some);
    if (detector->frames == detector->block_frames) end_block(detector);
    samples += 2 * some;
    frames -= some;
  }
}
