/* Software gain, for an amplifier that has no volume register. */
#include "audio_internal.h"

void rb_audio_set_gain(rb_audio *audio, uint32_t gain) {
  audio->gain.wanted = (gain & RB_MUTED) | rb_min(gain & ~RB_MUTED, RB_UNITY_GAIN);
}

static RB_IRAM void begin_ramp(rb_gain *gain, uint32_t wanted, uint32_t position) {
  gain->from = gain->to + (gain->from - gain->to) * gain->ramp_frames / RB_EDGE_FRAMES;
  gain->to = wanted & RB_MUTED ? 0 : (int32_t)wanted;
  gain->ramp_frames = RB_EDGE_FRAMES;
  gain->applied = wanted;
  if (!gain->changing) gain->change_begin = position;
  gain->changing = true;
}

static RB_IRAM uint32_t ramp(rb_gain *gain, int16_t *samples, uint32_t room) {
  uint32_t frames = rb_min(room, (uint32_t)gain->ramp_frames);
  int32_t step = gain->to - gain->from, scaled = gain->to * RB_EDGE_FRAMES - step * gain->ramp_frames;
  for (int16_t *end = samples + 2 * frames; samples < end; samples += 2) {
    scaled += step;
    int32_t factor = (int32_t)((uint32_t)scaled / RB_EDGE_FRAMES);
    samples[0] = (int16_t)((samples[0] * factor) >> 15);
    samples[1] = (int16_t)((samples[1] * factor) >> 15);
  }
  gain->ramp_frames -= (int32_t)frames;
  return frames;
}

/*
 * (sample * factor) >> 15 for a factor below unity, written as the upper half of a 16-bit product, which a vector unit
 * has as one instruction. From one half up, the doubled factor wraps to 65536 less; adding the sample makes that up.
 */
static RB_IRAM void scale(int16_t *samples, uint32_t count, int32_t factor) {
  int16_t doubled = (int16_t)(2 * factor), wrapped = doubled < 0 ? -1 : 0;
#pragma GCC unroll 4
  for (int16_t *end = samples + count; samples < end; samples++) {
    *samples = (int16_t)((int16_t)((*samples * doubled) >> 16) + (*samples & wrapped));
  }
}

RB_IRAM void rb_gain_apply(rb_gain *gain, int16_t *samples, uint32_t frames, uint32_t position) {
  uint32_t wanted = gain->wanted;
  if (wanted != gain->applied) begin_ramp(gain, wanted, position);
  uint32_t ramped = gain->ramp_frames > 0 ? ramp(gain, samples, frames) : 0;
  if (ramped > 0) gain->change_end = position + ramped;
  if (gain->to != RB_UNITY_GAIN) scale(samples + 2 * ramped, 2 * (frames - ramped), gain->to);
}

RB_IRAM void rb_gain_report(rb_gain *gain, uint32_t left, uint32_t in_flight_until, bool settled) {
  if (!gain->changing) return;
  if (settled && rb_reached(left, gain->change_end)) {
    gain->changing = false;
    gain->leaving = gain->applied;
  } else {
    bool queued = rb_reached(gain->change_begin, in_flight_until);
    gain->leaving = queued ? gain->leaving | RB_GAIN_QUEUED : RB_GAIN_CHANGING;
  }
}
