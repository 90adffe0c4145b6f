/* The interrupt's side of what plays: it renders each segment in turn, and counts its frames out of the pin. */
#include "audio_internal.h"

RB_INLINE rb_segment *segment_at(rb_source *source, uint32_t number) { return &source->segments[number % RB_SEGMENTS]; }

/* A line from the last frame leaves no step, and needs nothing more of the segment that has ended. */
static RB_IRAM void begin_line(rb_source *source, int32_t to_left, int32_t to_right) {
  source->line_from[0] = source->last[0];
  source->line_from[1] = source->last[1];
  source->line_to[0] = to_left;
  source->line_to[1] = to_right;
  source->line_frames = RB_EDGE_FRAMES;
}

RB_INLINE void go_to_next(rb_source *source) {
  source->flowing = false;
  source->current++;
}

/* False unless the segment is to end here and now. */
static RB_IRAM bool cut(rb_audio *audio, const rb_segment *segment, uint32_t ending) {
  rb_source *source = &audio->source;
  if (ending != RB_DROPPED && !(ending == RB_PAUSED && segment->tone_step)) return false;
  if (source->flowing) begin_line(source, 0, 0);
  if (!segment->tone_step) {
    source->tail = segment->pcm_end;
    rb_count(&audio->events);
  }
  go_to_next(source);
  return true;
}

RB_IRAM void rb_source_take(rb_audio *audio) {
  rb_source *source = &audio->source;
  source->seen_added = source->added;
  while (source->current != source->seen_added) {
    const rb_segment *segment = segment_at(source, source->current);
    if (!cut(audio, segment, segment->ending)) return;
  }
}

static RB_IRAM uint32_t render_line(rb_audio *audio, int16_t *samples, uint32_t room, uint32_t position) {
  rb_source *source = &audio->source;
  uint32_t frames = rb_min(room, (uint32_t)source->line_frames);
  for (uint32_t i = 0; i < 2 * frames; i++) {
    int32_t from = source->line_from[i % 2], to = source->line_to[i % 2];
    samples[i] = (int16_t)(to + (from - to) * (source->line_frames - 1 - (int32_t)(i / 2)) / RB_EDGE_FRAMES);
  }
  source->line_frames -= (int32_t)frames;
  position += frames;
  if (audio->fence_awaits_fade && rb_reached(position, audio->fence_position)) audio->fence_position = position;
  if (source->line_frames == 0) audio->fence_awaits_fade = false;
  return frames;
}

static RB_IRAM uint32_t render_tone(rb_audio *audio, const rb_segment *tone, int16_t *samples, uint32_t room) {
  rb_source *source = &audio->source;
  uint32_t first = tone->frames, total = tone->tone_frames, step = tone->tone_step;
  uint32_t frames = rb_min(room, total - first), phase = first * step;
  for (uint32_t frame = first; frame < first + frames; frame++, samples += 2) {
    phase += step;
    const int16_t *point = audio->sine + (phase >> 24);
    int32_t sample = point[0] + (((point[1] - point[0]) * (uint16_t)(phase >> 8) + 0x8000) >> 16);
    uint32_t edge = rb_min(frame + 1, total - frame);
    samples[0] = samples[1] = (int16_t)(sample * (int32_t)rb_min(edge, RB_EDGE_FRAMES) / RB_EDGE_FRAMES);
  }
  if (total - first > RB_PCM_FRAMES && total - first - frames <= RB_PCM_FRAMES) rb_count(&audio->events);
  source->flowing = true;
  if (first + frames == total) go_to_next(source);
  return frames;
}

static RB_IRAM uint32_t render_stream(rb_audio *audio, rb_segment *stream, uint32_t head, uint32_t ending,
                                      int16_t *samples, uint32_t room) {
  rb_source *source = &audio->source;
  uint32_t tail = source->tail, at = tail % RB_PCM_FRAMES, stored = (ending == RB_OPEN ? head : stream->pcm_end) - tail;
  if (ending == RB_OPEN && !source->flowing && stored < RB_PCM_FRAMES / 2) return 0;
  if (ending != RB_OPEN && stored == 0) {
    if (ending == RB_PAUSED && source->flowing) begin_line(source, 0, 0);
    go_to_next(source);
    return 0;
  }
  source->flowing = true;
  if (stream->eases_in) {
    stream->eases_in = false;
    begin_line(source, source->ring[2 * at], source->ring[2 * at + 1]);
    return 0;
  }
  uint32_t frames = rb_min(room, stored), straight = rb_min(frames, RB_PCM_FRAMES - at);
  memcpy(samples, source->ring + 2 * at, straight * RB_FRAME_BYTES);
  memcpy(samples + 2 * straight, source->ring, (frames - straight) * RB_FRAME_BYTES);
  source->tail = tail + frames;
  if (ending == RB_OPEN && frames < room) {
    source->flowing = false;
    rb_source_underrun(source);
  }
  /* Whichever stream is open, this one or a later, may now write more. */
  const rb_segment *newest = segment_at(source, source->seen_added - 1);
  bool is_written_to = !newest->tone_step && newest->ending == RB_OPEN;
  if (is_written_to && head - tail - frames <= RB_PCM_FRAMES * 3 / 4) rb_count(&audio->events);
  if (ending == RB_COMPLETE && frames == stored) go_to_next(source);
  return frames;
}

static RB_IRAM uint32_t render_segment(rb_audio *audio, int16_t *samples, uint32_t room, uint32_t position) {
  rb_source *source = &audio->source;
  rb_segment *segment = segment_at(source, source->current);
  /* In this order, frames of the next stream never count towards this one. */
  uint32_t head = source->head, ending = segment->ending;
  if (cut(audio, segment, ending)) return 0;
  uint32_t frames = segment->tone_step ? render_tone(audio, segment, samples, room)
                                       : render_stream(audio, segment, head, ending, samples, room);
  if (frames == 0) return 0;
  if (segment->frames == 0) segment->begin = position;
  segment->frames = segment->frames + frames;
  segment->end = position + frames;
  return frames;
}

RB_IRAM void rb_source_render(rb_audio *audio, int16_t *samples, uint32_t position) {
  rb_source *source = &audio->source;
  uint32_t room = audio->buffer_frames;
  while (room > 0 && (source->line_frames > 0 || source->current != source->seen_added)) {
    uint32_t current = source->current;
    uint32_t frames = source->line_frames > 0 ? render_line(audio, samples, room, position)
                                              : render_segment(audio, samples, room, position);
    if (frames == 0 && source->current == current && source->line_frames == 0) break;
    if (frames == 0) continue;
    samples += 2 * frames, position += frames, room -= frames;
    source->last[0] = samples[-2];
    source->last[1] = samples[-1];
  }
  memset(samples, 0, room * RB_FRAME_BYTES);
  if (room > 0) source->last[0] = source->last[1] = 0;
}

/* True once it has finished. */
static RB_IRAM bool report(rb_audio *audio, rb_segment *segment, bool is_rendered, uint32_t left, bool settled) {
  uint32_t phase = segment->phase, frames = segment->frames;
  bool all_left = frames == 0 || rb_reached(left, segment->end);
  if (phase == RB_WAITING && frames > 0 && rb_reached(left, segment->begin + 1)) {
    phase = RB_STARTED;
    segment->played = 1;
  }
  if (phase == RB_STARTED) {
    /* A gap that is still in the DMA ring makes this too low, never too high. */
    uint32_t played = frames - (all_left ? 0 : segment->end - left);
    if (rb_reached(played, segment->played)) segment->played = played;
  }
  if (is_rendered && all_left && settled) phase = RB_FINISHED;
  if (phase != segment->phase) {
    segment->phase = phase;
    rb_count(&audio->events);
  }
  return phase == RB_FINISHED;
}

RB_IRAM void rb_source_report(rb_audio *audio, uint32_t left, bool settled) {
  rb_source *source = &audio->source;
  for (uint32_t number = source->retired; number != source->seen_added; number++) {
    rb_segment *segment = segment_at(source, number);
    bool is_rendered = number != source->current;
    bool is_over = segment->ending == RB_DROPPED || report(audio, segment, is_rendered, left, settled);
    if (!is_rendered) return;
    if (!is_over || number != source->retired) continue;
    source->retired = number + 1;
    /* The task may be waiting for its place. */
    if (source->added - number >= RB_SEGMENTS) rb_count(&audio->events);
  }
}
