/* The task's side of a recording. Unlike the core, it allocates. */
#include "recording.h"

#include <stdlib.h>

#include "audio_internal.h"

#define HEADER_BYTES 44u
/* Of a whole turn, for each sample that is kept: the filter is half down at 0.42 of the recording's rate. */
#define CUTOFF_STEP 0x6b851eb8u

/* A sinc under a Hann window. Times are in half frames from the middle. */
static void design_filter(rb_recording *recording) {
  int32_t count = (int32_t)recording->tap_count, shape[RB_MAX_TAPS], sum = 0;
  for (int32_t i = 0; i < count; i++) {
    uint32_t time = (uint32_t)abs(2 * i + 1 - count);
    int32_t sine = rb_half_sine(CUTOFF_STEP / (2 * recording->decimation) * time);
    int32_t window = 16384 + rb_half_sine(0x40000000u + 0x80000000u / (uint32_t)(count + 1) * time);
    sum += shape[i] = count == 1 ? 1 : sine * window / (int32_t)time / 8192;
  }
  for (int32_t i = 0; i < count; i++) recording->taps[i] = (int16_t)(shape[i] * RB_UNIT_TAP / sum);
}

bool rb_recording_begin(rb_audio *audio, uint32_t samples, uint32_t decimation, uint32_t flat_frames, bool stores) {
  rb_recording_end(audio);
  if (decimation == 0 || decimation > RB_MAX_DECIMATION) return false;
  rb_recording *recording = RB_ALLOCATE(sizeof *recording);
  if (!recording) return false;
  memset(recording, 0, sizeof *recording);
  if (stores && !(recording->store = calloc(samples, sizeof *recording->store))) return free(recording), false;
  recording->wanted = samples;
  recording->decimation = decimation;
  recording->tap_count = decimation == 1 ? 1 : decimation * RB_TAPS_PER_DECIMATION;
  recording->flat_limit = flat_frames;
  design_filter(recording);
  audio->recording = recording;
  audio->is_recording = 1;
  return true;
}

/* The interrupt may be running on the other processor, for a bounded time. */
static void stop_listening(rb_audio *audio) {
  audio->is_recording = 0;
  while (audio->is_hearing) continue;
}

void rb_recording_collect(rb_audio *audio, bool stops) {
  rb_recording *recording = audio->recording;
  if (stops) stop_listening(audio);
  if (!recording || !recording->store) return;
  uint32_t at = recording->tail;
  for (uint32_t head = recording->head; at < head; at++) recording->store[at] = recording->ring[at % RB_RECORDING_RING_SAMPLES];
  recording->tail = at;
}

static uint32_t byte_at(const rb_recording *recording, const uint32_t *header, uint32_t at) {
  if (at < HEADER_BYTES) return header[at / 4] >> 8 * (at % 4) & 0xff;
  uint32_t index = (at - HEADER_BYTES) / 2;
  int16_t sample = recording->store ? recording->store[index] : recording->ring[index % RB_RECORDING_RING_SAMPLES];
  return (uint32_t)(uint16_t)sample >> 8 * (at % 2) & 0xff;
}

#define TAG(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

uint32_t rb_recording_take(rb_audio *audio, uint8_t *text, uint32_t room) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  rb_recording *recording = audio->recording;
  if (!recording) return 0;
  uint32_t rate_hz = audio->rate_hz / recording->decimation, data_bytes = 2 * recording->wanted;
  const uint32_t header[] = {
      TAG('R', 'I', 'F', 'F'), HEADER_BYTES - 8 + data_bytes, TAG('W', 'A', 'V', 'E'),
      /* PCM of one channel, in frames of two bytes and 16 bits. */
      TAG('f', 'm', 't', ' '), 16, TAG(1, 0, 1, 0), rate_hz, 2 * rate_hz, TAG(2, 0, 16, 0),
      TAG('d', 'a', 't', 'a'), data_bytes,
  };
  uint32_t at = recording->taken_bytes, count = 0;
  uint32_t end = HEADER_BYTES + 2 * (recording->store ? recording->tail : recording->head);
  /* Only the last group may be short. */
  if (audio->is_recording) end -= end % 3;
  for (; at < end && count + 4 <= room; count += 4) {
    uint32_t some = rb_min(3, end - at), group = 0;
    for (uint32_t i = 0; i < some; i++) group |= byte_at(recording, header, at++) << (16 - 8 * i);
    for (uint32_t i = 0; i < 4; i++) text[count + i] = (uint8_t)(i <= some ? digits[group >> (18 - 6 * i) & 63] : '=');
  }
  recording->taken_bytes = at;
  if (!recording->store && at > HEADER_BYTES) recording->tail = (at - HEADER_BYTES) / 2;
  return count;
}

void rb_recording_end(rb_audio *audio) {
  stop_listening(audio);
  if (audio->recording) free(audio->recording->store);
  free(audio->recording);
  audio->recording = NULL;
}
