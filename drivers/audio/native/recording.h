/*
 * A recording from the microphone, as a mono WAV file in base64. The interrupt filters it into a ring. The task empties
 * that into a store, if there is memory for the whole, or else must take it as fast as it comes. A core has one at most.
 */
#ifndef RB_RECORDING_H
#define RB_RECORDING_H

#include "audio_core.h"

/* A power of two. Repeated in core.ts. */
#define RB_RECORDING_RING_SAMPLES 8192u
#define RB_MAX_DECIMATION 3u
#define RB_TAPS_PER_DECIMATION 16u
#define RB_MAX_TAPS (RB_MAX_DECIMATION * RB_TAPS_PER_DECIMATION)

/* Repeated as `RecordingFault` in core.ts. Nothing is recorded after one. */
typedef enum { RB_NO_FAULT, RB_FLAT, RB_OVERRUN } rb_recording_fault;

struct rb_recording {
  uint32_t wanted, decimation, tap_count, flat_limit;
  /* The interrupt's. These count samples. */
  rb_shared head, peak, fault;
  uint32_t skipped, flat_frames, newest;
  int32_t last;
  bool has_begun;
  /* The history is there twice, so that the filter need not wrap around. */
  int16_t taps[RB_MAX_TAPS], history[2 * RB_MAX_TAPS];
  /* The task's. */
  rb_shared tail;
  uint32_t taken_bytes;
  int16_t *store;
  int16_t ring[RB_RECORDING_RING_SAMPLES];
};

/*
 * Starts on `samples` at the core's rate over `decimation`, in place of any earlier recording. A signal that stands
 * still for `flat_frames` is RB_FLAT. False if there is no memory.
 */
bool rb_recording_begin(rb_audio *audio, uint32_t samples, uint32_t decimation, uint32_t flat_frames, bool stores);
/* Empties the ring into the store, if there is one. `stops` ends the listening first. */
void rb_recording_collect(rb_audio *audio, bool stops);
/* The next characters of the file, as many as there are. Returns their count. */
uint32_t rb_recording_take(rb_audio *audio, uint8_t *text, uint32_t room);
/* Frees it, if there is one. */
void rb_recording_end(rb_audio *audio);

#endif
