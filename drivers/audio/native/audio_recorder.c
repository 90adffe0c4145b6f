/* The interrupt's side of a recording. */
#include "audio_internal.h"
#include "recording.h"

RB_INLINE void keep(rb_recording *recording, int32_t sample) {
  uint32_t head = recording->head, size = (uint32_t)(sample < 0 ? -sample : sample);
  if (head - recording->tail == RB_RECORDING_RING_SAMPLES) {
    recording->fault = RB_OVERRUN;
    return;
  }
  recording->ring[head % RB_RECORDING_RING_SAMPLES] = (int16_t)(sample > 32767 ? 32767 : sample < -32768 ? -32768 : sample);
  if (size > recording->peak) recording->peak = size;
  recording->head = head + 1;
}

RB_IRAM void rb_recording_hear(rb_recording *recording, const int16_t *samples, uint32_t frames) {
  uint32_t count = recording->tap_count;
  /* The first buffer began to fill before anybody had asked for a recording. */
  if (!recording->has_begun) frames = 0;
  recording->has_begun = true;
  for (; frames > 0 && recording->head < recording->wanted && !recording->fault; frames--, samples += 2) {
    /* The microphone may be on either channel. */
    int32_t sample = (samples[0] + samples[1]) >> 1, sum = 0;
    recording->flat_frames = sample == recording->last ? recording->flat_frames + 1 : 1;
    recording->last = sample;
    if (recording->flat_frames >= recording->flat_limit) recording->fault = RB_FLAT;
    if (++recording->newest == count) recording->newest = 0;
    int16_t *history = recording->history + recording->newest;
    history[0] = history[count] = (int16_t)sample;
    if (++recording->skipped < recording->decimation) continue;
    recording->skipped = 0;
    for (uint32_t i = 0; i < count; i++) sum += history[i + 1] * recording->taps[i];
    keep(recording, (sum + RB_UNIT_TAP / 2) >> RB_TAP_BITS);
  }
}
