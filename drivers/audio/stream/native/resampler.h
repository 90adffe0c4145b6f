/*
 * Changes the rate of 16-bit stereo with a Kaiser-windowed sinc whose stop band begins at the lower rate's Nyquist
 * frequency. Single-precision float: it runs in the task, never in an interrupt.
 */
#ifndef RB_RESAMPLER_H
#define RB_RESAMPLER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The filter's length, in frames of the lower rate. */
#define RB_FILTER_FRAMES 48
/* 192 kHz to 16 kHz. */
#define RB_MAX_DOWNSAMPLING 12
#define RB_MAX_TAPS (RB_FILTER_FRAMES * RB_MAX_DOWNSAMPLING)
#define RB_COEFFICIENTS (4 * RB_MAX_TAPS)
#define RB_HISTORY_FRAMES (RB_MAX_TAPS + 32)

typedef struct {
  uint32_t from_hz;
  /* An input frame lasts `steps` and an output frame `stride`: whole numbers, so that the pitch never drifts. */
  uint32_t steps, stride;
  size_t taps, phases;
  /*
   * Rows of `taps`: the filter at `phases` even steps from one input frame to the next. Only those up to the middle,
   * and one more, are stored. The rest are their mirror images.
   */
  float coefficients[RB_COEFFICIENTS];
  float history[2][RB_HISTORY_FRAMES];
  /* The next output's taps begin at `start`, and it lies `step` steps after their middle. */
  size_t start, end;
  uint32_t step;
  /* From here on the history's two sides are equal, so one is filtered for both. */
  size_t mono_from;
  /* The silence still to be added after the last frame. */
  size_t tail_frames;
} rb_resampler;

/* Makes it empty and of no rate, whatever its memory held. */
void rb_resampler_forget(rb_resampler *resampler);

/*
 * `from_hz` is at most RB_MAX_DOWNSAMPLING times `to_hz`. Equal rates pass samples through unchanged. A short filter
 * takes half the time, and begins to fall twice as far below its stop band.
 */
void rb_resampler_start(rb_resampler *resampler, uint32_t from_hz, uint32_t to_hz, bool is_short);

/* Returns the frames written, and leaves in `*in_frames` how many were taken. Call again until both are 0. */
size_t rb_resample(rb_resampler *resampler, const int16_t *in, size_t *in_frames, int16_t *out, size_t out_frames);

/* Writes what the filter still holds, so that the output lasts as long as the input. Call again until it returns 0. */
size_t rb_resampler_drain(rb_resampler *resampler, int16_t *out, size_t out_frames);

#endif
