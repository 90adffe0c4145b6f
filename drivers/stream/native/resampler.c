#include "resampler.h"

#include <math.h>
#include <string.h>

#include "samples.h"

/* By Kaiser's formulas, 48 taps at this beta stop 72 dB within a transition of 0.093 of the rate. */
#define KAISER_BETA 7.0f
#define CUTOFF (0.5f - 0.093f / 2)
#define PI 3.14159265f

/* One vector register where there are such; on the ESP32-S3, four sums that keep its scalar pipeline full. */
#define LANES 4
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

static float bessel_i0(float x) {
  float sum = 1, term = 1;
  for (int k = 1; k < 16; k++) sum += term *= x * x / (4 * k * k);
  return sum;
}

/* `cutoff` is in cycles a frame, and `offset` in frames. */
static void fill_row(float *row, size_t taps, float cutoff, float offset) {
  float half = taps / 2, sum = 0;
  for (size_t tap = 0; tap < taps; tap++) {
    float distance = tap - (half - 1) - offset, angle = 2 * PI * cutoff * distance;
    float window = bessel_i0(KAISER_BETA * sqrtf(fmaxf(0, 1 - distance * distance / (half * half))));
    sum += row[tap] = window * (angle == 0 ? 1 : sinf(angle) / angle);
  }
  for (size_t tap = 0; tap < taps; tap++) row[tap] /= sum;
}

static uint32_t common_divisor(uint32_t a, uint32_t b) { return b ? common_divisor(b, a % b) : a; }

void rb_resampler_start(rb_resampler *resampler, uint32_t from_hz, uint32_t to_hz) {
  memset(resampler, 0, sizeof *resampler);
  resampler->from_hz = from_hz;
  if (from_hz == to_hz) return;
  resampler->steps = to_hz / common_divisor(from_hz, to_hz);
  resampler->stride = from_hz / common_divisor(from_hz, to_hz);

  /* Going down needs more taps, but a filter that much smoother needs as many times fewer phases. */
  uint32_t higher_hz = from_hz > to_hz ? from_hz : to_hz;
  size_t taps = resampler->taps = (RB_FILTER_FRAMES / LANES * higher_hz + to_hz - 1) / to_hz * LANES;
  size_t phases = RB_COEFFICIENTS / taps - 1;
  /* A simple ratio has a row for every step, and needs no interpolation. */
  if (resampler->steps < phases) phases = resampler->steps;
  resampler->phases = phases;
  for (size_t phase = 0; phase <= phases; phase++) {
    fill_row(resampler->coefficients + phase * taps, taps, CUTOFF * to_hz / higher_hz, (float)phase / phases);
  }
  /* Silence before the first frame puts it under the middle tap: the output is not delayed. */
  resampler->end = taps / 2 - 1;
  resampler->tail_frames = taps / 2;
}

/* Returns how many frames fitted. NULL stands for silence. */
static size_t append(rb_resampler *resampler, const int16_t *in, size_t frames) {
  size_t kept = resampler->end - resampler->start;
  if (frames > RB_HISTORY_FRAMES - kept) frames = RB_HISTORY_FRAMES - kept;
  for (int side = 0; side < 2; side++) {
    float *history = resampler->history[side];
    memmove(history, history + resampler->start, kept * sizeof *history);
    for (size_t i = 0; i < frames; i++) history[kept + i] = in ? in[2 * i + side] : 0;
  }
  resampler->start = 0;
  resampler->end = kept + frames;
  return frames;
}

/* Between two rows the filter is interpolated, once for both channels. */
static void filter_frame(const rb_resampler *resampler, size_t phase, float weight, int16_t *out) {
  size_t count = resampler->taps / LANES;
  const lanes *row = (const lanes *)resampler->coefficients + phase * count, *next_row = row + count;
  const lanes *left_in = (const lanes *)(resampler->history[0] + resampler->start);
  const lanes *right_in = (const lanes *)(resampler->history[1] + resampler->start);
  lanes left = {0}, right = {0};
  if (weight == 0) {
    for (size_t i = 0; i < count; i++) {
      left += row[i] * left_in[i];
      right += row[i] * right_in[i];
    }
  } else {
    for (size_t i = 0; i < count; i++) {
      lanes coefficients = row[i] + weight * (next_row[i] - row[i]);
      left += coefficients * left_in[i];
      right += coefficients * right_in[i];
    }
  }
  out[0] = rb_round_sample((left[0] + left[2]) + (left[1] + left[3]));
  out[1] = rb_round_sample((right[0] + right[2]) + (right[1] + right[3]));
}

static size_t filter(rb_resampler *resampler, int16_t *out, size_t out_frames) {
  uint32_t steps = resampler->steps;
  float phases_per_step = (float)resampler->phases / steps;
  size_t done = 0;
  for (; done < out_frames && resampler->start + resampler->taps <= resampler->end; done++) {
    float position = resampler->step * phases_per_step;
    int phase = (int)position;
    filter_frame(resampler, phase, position - phase, out + 2 * done);
    for (resampler->step += resampler->stride; resampler->step >= steps; resampler->step -= steps) resampler->start++;
  }
  return done;
}

size_t rb_resample(rb_resampler *resampler, const int16_t *in, size_t *in_frames, int16_t *out, size_t out_frames) {
  if (resampler->taps == 0) {
    if (*in_frames > out_frames) *in_frames = out_frames;
    memcpy(out, in, *in_frames * 2 * sizeof *in);
    return *in_frames;
  }
  *in_frames = append(resampler, in, *in_frames);
  return filter(resampler, out, out_frames);
}

size_t rb_resampler_drain(rb_resampler *resampler, int16_t *out, size_t out_frames) {
  if (resampler->taps == 0) return 0;
  resampler->tail_frames -= append(resampler, NULL, resampler->tail_frames);
  return filter(resampler, out, out_frames);
}
