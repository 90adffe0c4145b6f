/* The task's side of what plays: it lines up tones and streams, and fills the PCM ring. */
#include "audio_internal.h"

static uint32_t add(rb_source *source, uint32_t tone_step, uint32_t tone_frames, bool eases_in) {
  uint32_t index = source->added % RB_SEGMENTS;
  rb_segment *segment = &source->segments[index];
  if (source->added - source->retired == RB_SEGMENTS || segment->ending != RB_DROPPED) return RB_NO_SEGMENT;
  segment->tone_step = tone_step;
  segment->tone_frames = tone_frames;
  segment->eases_in = eases_in;
  segment->ending = RB_OPEN;
  segment->phase = RB_WAITING;
  segment->played = segment->frames = segment->underruns = 0;
  source->stopped = false;
  rb_count(&source->added);
  return index;
}

static void end(rb_source *source, uint32_t index, uint32_t ending) {
  rb_segment *segment = &source->segments[index % RB_SEGMENTS];
  if (segment->ending == RB_OPEN) segment->pcm_end = source->head;
  if (segment->ending == RB_OPEN || ending == RB_DROPPED) segment->ending = ending;
}

uint32_t rb_audio_play_tone(rb_audio *audio, uint32_t frequency_hz, uint32_t frames) {
  return add(&audio->source, rb_phase_step(audio, frequency_hz ? frequency_hz : 1), frames, false);
}

uint32_t rb_pcm_begin(rb_audio *audio, bool eases_in) { return add(&audio->source, 0, 0, eases_in); }

void rb_pcm_end(rb_audio *audio, uint32_t segment) { end(&audio->source, segment, RB_COMPLETE); }

void rb_audio_pause(rb_audio *audio, uint32_t segment) { end(&audio->source, segment, RB_PAUSED); }

void rb_audio_drop(rb_audio *audio, uint32_t segment) { end(&audio->source, segment, RB_DROPPED); }

/* The newest first, so that an interrupt in between does not go on to the next one. */
void rb_audio_stop(rb_audio *audio) {
  for (uint32_t age = 1; age <= RB_SEGMENTS; age++) rb_audio_drop(audio, audio->source.added - age);
  audio->source.stopped = true;
}

uint32_t rb_segment_read(const rb_audio *audio, uint32_t index, rb_segment_reading reading) {
  const rb_segment *segment = &audio->source.segments[index % RB_SEGMENTS];
  switch (reading) {
    case RB_SEGMENT_PHASE: return segment->phase;
    case RB_SEGMENT_PLAYED_FRAMES: return segment->played;
    case RB_SEGMENT_RENDERED_FRAMES: return segment->frames;
    case RB_SEGMENT_UNDERRUNS: return segment->underruns;
  }
  return 0;
}

uint32_t rb_pcm_room(const rb_audio *audio) { return RB_PCM_FRAMES - (audio->source.head - audio->source.tail); }

uint32_t rb_pcm_write(rb_audio *audio, const int16_t *samples, uint32_t frames) {
  rb_source *source = &audio->source;
  frames = rb_min(frames, rb_pcm_room(audio));
  uint32_t at = source->head % RB_PCM_FRAMES, straight = rb_min(frames, RB_PCM_FRAMES - at);
  memcpy(source->ring + 2 * at, samples, straight * RB_FRAME_BYTES);
  memcpy(source->ring, samples + 2 * straight, (frames - straight) * RB_FRAME_BYTES);
  source->head = source->head + frames;
  return frames;
}
