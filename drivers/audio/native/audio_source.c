/* What plays: a tone, or a stream from the PCM ring. */
#include "audio_internal.h"

void rb_audio_stop(rb_audio *audio) { rb_post(&audio->source.request, RB_ASK_STOP, 0); }

void rb_audio_play_tone(rb_audio *audio, uint32_t frequency_hz, uint32_t frames) {
  rb_post(&audio->source.request, rb_phase_step(audio, frequency_hz), frames);
}

void rb_pcm_begin(rb_audio *audio) { rb_post(&audio->source.request, RB_ASK_STREAM, audio->source.head); }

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

void rb_pcm_end(rb_audio *audio) { audio->source.ended_serial = audio->source.request.serial; }

RB_IRAM void rb_source_take(rb_audio *audio) {
  rb_source *source = &audio->source;
  /* In this order, an ended stream is seen whole, and frames of the next stream never count towards this one. */
  uint32_t ended_serial = source->ended_serial;
  source->seen_head = source->head;
  rb_taken request;
  if (rb_take(&source->request, source->served, &request)) {
    if (source->flowing) source->fade_frames = RB_EDGE_FRAMES;
    source->flowing = false;
    source->state = request.first == RB_ASK_STOP ? RB_IDLE : request.first == RB_ASK_STREAM ? RB_STREAM : RB_TONE;
    source->tone_step = request.first;
    source->tone_frames = request.second;
    source->frames = 0;
    source->end = audio->left;
    source->tail = source->state == RB_STREAM ? request.second : source->seen_head;
    source->phase = RB_WAITING;
    source->played = 0;
    source->served = request.serial;
    if (source->state == RB_STREAM) rb_count(&audio->events);
  }
  source->complete = ended_serial == source->served;
}

/* A line from the last frame down to zero leaves no step, and needs nothing more of the source that was stopped. */
static RB_IRAM uint32_t render_fade(rb_source *source, int16_t *samples, uint32_t room) {
  uint32_t frames = rb_min(room, (uint32_t)source->fade_frames);
  for (uint32_t i = 0; i < frames; i++) {
    source->fade_frames--;
    samples[2 * i] = (int16_t)(source->last[0] * source->fade_frames / RB_EDGE_FRAMES);
    samples[2 * i + 1] = (int16_t)(source->last[1] * source->fade_frames / RB_EDGE_FRAMES);
  }
  return frames;
}

static RB_IRAM uint32_t render_tone(rb_audio *audio, int16_t *samples, uint32_t room) {
  rb_source *source = &audio->source;
  uint32_t first = source->frames, total = source->tone_frames, step = source->tone_step;
  uint32_t frames = rb_min(room, total - first), phase = first * step;
  for (uint32_t frame = first; frame < first + frames; frame++, samples += 2) {
    phase += step;
    const int16_t *point = audio->sine + (phase >> 24);
    int32_t sample = point[0] + (((point[1] - point[0]) * (uint16_t)(phase >> 8) + 0x8000) >> 16);
    uint32_t edge = rb_min(frame + 1, total - frame);
    samples[0] = samples[1] = (int16_t)(sample * (int32_t)rb_min(edge, RB_EDGE_FRAMES) / RB_EDGE_FRAMES);
  }
  source->flowing = first + frames < total;
  if (!source->flowing) source->state = RB_LEAVING;
  return frames;
}

static RB_IRAM uint32_t render_stream(rb_audio *audio, int16_t *samples, uint32_t room) {
  rb_source *source = &audio->source;
  uint32_t tail = source->tail;
  uint32_t stored = rb_reached(source->seen_head, tail) ? source->seen_head - tail : 0;
  if (!source->flowing && !source->complete && stored < RB_PCM_FRAMES / 2) return 0;
  uint32_t frames = rb_min(room, stored);
  uint32_t at = tail % RB_PCM_FRAMES, straight = rb_min(frames, RB_PCM_FRAMES - at);
  memcpy(samples, source->ring + 2 * at, straight * RB_FRAME_BYTES);
  memcpy(samples + 2 * straight, source->ring, (frames - straight) * RB_FRAME_BYTES);
  source->tail = tail + frames;
  if (source->complete) {
    source->flowing = frames < stored;
    if (!source->flowing) source->state = RB_LEAVING;
    return frames;
  }
  source->flowing = frames == room;
  if (!source->flowing) rb_count(&source->underruns);
  if (stored - frames <= RB_PCM_FRAMES * 3 / 4) rb_count(&audio->events);
  return frames;
}

RB_IRAM void rb_source_render(rb_audio *audio, int16_t *samples, uint32_t position) {
  rb_source *source = &audio->source;
  uint32_t faded = render_fade(source, samples, audio->buffer_frames);
  uint32_t room = audio->buffer_frames - faded, frames = 0;
  samples += 2 * faded;
  position += faded;
  if (faded > 0 && audio->fence_awaits_fade && rb_reached(position, audio->fence_position)) {
    audio->fence_position = position;
  }
  if (room > 0 && source->state == RB_TONE) frames = render_tone(audio, samples, room);
  if (room > 0 && source->state == RB_STREAM) frames = render_stream(audio, samples, room);
  memset(samples + 2 * frames, 0, (room - frames) * RB_FRAME_BYTES);
  if (frames == 0) return;
  if (source->frames == 0) source->begin = position;
  source->frames += frames;
  source->end = position + frames;
  source->last[0] = samples[2 * frames - 2];
  source->last[1] = samples[2 * frames - 1];
}

RB_IRAM void rb_source_report(rb_audio *audio, uint32_t left, bool settled) {
  rb_source *source = &audio->source;
  if (source->state == RB_IDLE) return;
  uint32_t phase = source->phase;
  bool all_left = rb_reached(left, source->end);
  if (phase == RB_WAITING && source->frames > 0 && rb_reached(left, source->begin + 1)) {
    phase = RB_STARTED;
    source->played = 1;
  }
  if (phase == RB_STARTED) {
    /* A gap that is still in the DMA ring makes this too low, never too high. */
    uint32_t played = source->frames - (all_left ? 0 : source->end - left);
    if (rb_reached(played, source->played)) source->played = played;
  }
  if (source->state == RB_LEAVING && all_left && settled) {
    source->state = RB_IDLE;
    phase = RB_FINISHED;
  }
  if (phase == source->phase) return;
  source->phase = phase;
  rb_count(&audio->events);
}
