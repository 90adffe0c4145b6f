/* What the files of the core share. */
#ifndef RB_AUDIO_INTERNAL_H
#define RB_AUDIO_INTERNAL_H

#include <string.h>

#include "audio_core.h"

/* A helper that was not inlined would be left in flash, where the interrupt cannot go. */
#define RB_INLINE static inline __attribute__((always_inline))
#define RB_FRAME_BYTES 4u
/* The taps of a recording's filter add up to one unit. */
#define RB_TAP_BITS 14
#define RB_UNIT_TAP (1 << RB_TAP_BITS)

/* A segment's `ending`. One that was never used counts as dropped. */
enum { RB_DROPPED, RB_OPEN, RB_COMPLETE, RB_PAUSED };

/* Right across wrap-around, for positions less than 2^31 frames apart. */
RB_INLINE bool rb_reached(uint32_t position, uint32_t mark) { return (int32_t)(position - mark) >= 0; }

RB_INLINE uint32_t rb_min(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* For a word that only the caller writes, so no atomic addition is needed. */
RB_INLINE void rb_count(rb_shared *word) { *word = *word + 1; }

RB_INLINE void rb_post(rb_request *request, uint32_t first, uint32_t second) {
  rb_count(&request->serial);
  request->first = first;
  request->second = second;
  rb_count(&request->serial);
}

typedef struct {
  uint32_t serial, first, second;
} rb_taken;

/* False if there is nothing new, or if the task is just writing it: the next interrupt takes it then. */
RB_INLINE bool rb_take(const rb_request *request, uint32_t served, rb_taken *taken) {
  taken->serial = request->serial;
  taken->first = request->first;
  taken->second = request->second;
  return taken->serial != served && taken->serial % 2 == 0 && taken->serial == request->serial;
}

/* A whole turn is 2^32. For the task side only: the division is a library call on the chip. */
RB_INLINE uint32_t rb_phase_step(const rb_audio *audio, uint32_t frequency_hz) {
  return (uint32_t)(((uint64_t)frequency_hz << 32) / audio->rate_hz);
}

RB_INLINE void rb_source_underrun(rb_source *source) {
  rb_count(&source->underruns);
  rb_count(&source->segments[source->current % RB_SEGMENTS].underruns);
}

/* Each interrupt takes the task's requests, renders its buffers, and then reports what has left. */
void rb_source_take(rb_audio *audio);
void rb_source_render(rb_audio *audio, int16_t *samples, uint32_t position);
void rb_source_report(rb_audio *audio, uint32_t left, bool settled);

void rb_gain_apply(rb_gain *gain, int16_t *samples, uint32_t frames, uint32_t position);
void rb_gain_report(rb_gain *gain, uint32_t left, uint32_t in_flight_until, bool settled);

void rb_recording_hear(rb_recording *recording, const int16_t *samples, uint32_t frames);

/* At half of full scale. For the task side only. */
int16_t rb_half_sine(uint32_t phase);

#endif
