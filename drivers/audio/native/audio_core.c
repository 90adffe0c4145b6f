/* The DMA ring, the count of frames that have left, and the fence. */
#include "audio_internal.h"
#include "recording.h"

/* Positions wrap around within two seconds of every start, so that a mistake there cannot hide for a day. */
#define FIRST_POSITION (0u - 65536u)
#define DELAY_FRAMES (RB_FIFO_FRAMES + RB_DAC_DELAY_FRAMES)

/* A polynomial of the fifth order over half a turn, good to about a count. It spares the core a maths library. */
int16_t rb_half_sine(uint32_t phase) {
  if ((phase + 0x40000000u) & 0x80000000u) phase = 0x80000000u - phase;
  int32_t x = (int32_t)phase >> 15, square = (x * x) >> 15;
  return (int16_t)((x * (51466 - ((square * (21077 - ((square * 2383) >> 15))) >> 15)) + 0x8000) >> 16);
}

bool rb_audio_init(rb_audio *audio, uint32_t rate_hz, uint32_t buffer_frames, uint32_t buffer_count) {
  if (rate_hz == 0 || buffer_frames == 0 || buffer_count < 2) return false;
  memset(audio, 0, sizeof *audio);
  audio->rate_hz = rate_hz;
  audio->buffer_frames = buffer_frames;
  audio->buffer_count = buffer_count;
  audio->last_index = buffer_count - 1;
  audio->sent = FIRST_POSITION;
  audio->left = audio->unsettled_until = FIRST_POSITION - DELAY_FRAMES;
  audio->gain.wanted = audio->gain.leaving = audio->gain.applied = RB_UNITY_GAIN;
  audio->gain.to = RB_UNITY_GAIN;
  audio->source.stopped = true;
  for (uint32_t i = 0; i <= 256; i++) audio->sine[i] = rb_half_sine(i << 24);
  return true;
}

/*
 * The fence was set at some time before this interrupt, which may be late by any amount. All that is known is that the
 * DMA has not yet finished the buffer after `sent`, so the clocked frames count from that buffer's end.
 */
static RB_IRAM bool take_fence(rb_audio *audio, uint32_t written) {
  rb_taken fence;
  if (!rb_take(&audio->fence, audio->fence_served, &fence)) return false;
  uint32_t clocked = audio->sent + audio->buffer_frames - RB_FIFO_FRAMES + fence.first;
  audio->fence_served = fence.serial;
  audio->fence_position = rb_reached(clocked, written) ? clocked : written;
  return true;
}

/* After a whole lap the next buffer is already in flight again, with old sound in it. New sound would be cut. */
static RB_IRAM void silence_replay(rb_audio *audio, int16_t *samples) {
  int32_t sound = 0;
  for (uint32_t i = 0; i < 2 * audio->buffer_frames; i++) sound |= samples[i];
  memset(samples, 0, audio->buffer_frames * RB_FRAME_BYTES);
  if (sound) audio->unsettled_until = audio->sent + audio->buffer_frames;
  if (audio->source.flowing) rb_source_underrun(&audio->source);
}

static RB_IRAM void report(rb_audio *audio) {
  uint32_t left = audio->sent - DELAY_FRAMES;
  bool settled = rb_reached(left, audio->unsettled_until);
  if (settled) audio->unsettled_until = left;
  audio->left = left;
  rb_source_report(audio, left, settled);
  rb_gain_report(&audio->gain, left, audio->sent + audio->buffer_frames, settled);
  if (audio->fence_passed == audio->fence_served || !settled || audio->gain.changing) return;
  if (!rb_reached(left, audio->fence_position)) return;
  audio->fence_passed = audio->fence_served;
  rb_count(&audio->events);
}

RB_IRAM bool rb_audio_sent(rb_audio *audio, uint32_t index, int16_t *const *buffers) {
  uint32_t count = audio->buffer_count, frames = audio->buffer_frames;
  /* The fewest buffers that explain this index. Laps that went unseen are not counted. */
  uint32_t advance = (index + count - audio->last_index - 1) % count + 1;
  uint32_t written = audio->sent + count * frames;
  audio->sent += advance * frames;
  audio->late_buffers = audio->late_buffers + advance - 1;
  /* The fence first: whatever the task asked for before it is then taken by this interrupt too. */
  bool fenced = take_fence(audio, written);
  rb_source_take(audio);
  /* The fade of a playback that ends later is no concern of this fence, and would hold it up by a ring. */
  if (fenced) audio->fence_awaits_fade = audio->source.line_frames > 0;
  for (uint32_t i = 0; i < advance; i++, written += frames) {
    audio->last_index = (audio->last_index + 1) % count;
    int16_t *samples = buffers[audio->last_index];
    if (written == audio->sent) {
      silence_replay(audio, samples);
    } else {
      rb_source_render(audio, samples, written);
      rb_gain_apply(&audio->gain, samples, frames, written);
    }
  }
  report(audio);
  return audio->events != audio->acknowledged;
}

void rb_audio_acknowledge(rb_audio *audio) { audio->acknowledged = audio->events; }

void rb_audio_fence(rb_audio *audio, uint32_t clocked_frames) { rb_post(&audio->fence, clocked_frames, 0); }

uint32_t rb_audio_read(const rb_audio *audio, rb_reading reading) {
  const rb_source *source = &audio->source;
  const rb_segment *newest = &source->segments[(source->added - 1) % RB_SEGMENTS];
  const rb_detector *detector = &audio->detector;
  /* Until the interrupt has taken a request, what it reports is about the one before. */
  bool listening = detector->served == detector->request.serial;
  switch (reading) {
    case RB_READ_FRAMES_LEFT: return audio->left;
    case RB_READ_FENCE_PASSED: return audio->fence_passed == audio->fence.serial;
    case RB_READ_PHASE: return source->stopped ? RB_STOPPED : newest->phase;
    case RB_READ_PLAYED_FRAMES: return source->stopped ? 0 : newest->played;
    case RB_READ_UNDERRUNS: return source->underruns;
    case RB_READ_GAIN: return audio->gain.leaving;
    case RB_READ_HEARD_BLOCKS: return listening ? detector->heard_blocks : 0;
    case RB_READ_TONE_ONSET: return listening ? detector->onset : 0;
    case RB_READ_TONE_BLOCKS: return listening ? detector->tone_blocks : 0;
    case RB_READ_LATE_BUFFERS: return audio->late_buffers;
    case RB_READ_RECORDED_SAMPLES: return audio->recording ? audio->recording->head : 0;
    case RB_READ_RECORDING_PEAK: return audio->recording ? audio->recording->peak : 0;
    case RB_READ_RECORDING_FAULT: return audio->recording ? audio->recording->fault : 0;
  }
  return 0;
}
