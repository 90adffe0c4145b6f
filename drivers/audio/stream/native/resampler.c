#include "../../../for_speed.h"

#include "resampler.h"

#include <math.h>

#include "format.h"

/* By Kaiser's formulas, 48 taps at this beta stop 72 dB within a transition of 0.093 of the rate. */
#define KAISER_BETA 7.0f
#define TRANSITION 0.093f
#define PI 3.14159265f

/* The length of a row is a multiple of this. */
#define GROUP_TAPS 8

/* `lanes` is one register. Where there are no vector registers, as on the chip, a vector would live on the stack. */
#if defined(__SSE__) || defined(__ARM_NEON)
#define LANES 4
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));
RB_SPECIALISED lanes reversed(lanes each) { return (lanes){each[3], each[2], each[1], each[0]}; }
RB_SPECIALISED float total(lanes each) { return (each + reversed(each))[0] + (each + reversed(each))[1]; }
#else
#define LANES 1
typedef float lanes;
RB_SPECIALISED lanes reversed(lanes one) { return one; }
RB_SPECIALISED float total(lanes one) { return one; }
#endif

/* The modified Bessel function I0, of the root of `square`. Unrolled, it divides only while compiling. */
static float bessel_i0(float square) {
  float sum = 1, term = 1;
#pragma GCC unroll 16
  for (int k = 1; k < 16; k++) sum += term *= square * (1.0f / (4 * k * k));
  return sum;
}

/* `cutoff` is in cycles a frame, and `offset` in frames. */
static void fill_row(float *row, size_t taps, float cutoff, float offset) {
  float half = taps / 2, per_frame = 1 / half, sum = 0;
  for (size_t tap = 0; tap < taps; tap++) {
    float distance = tap - (half - 1) - offset, angle = 2 * PI * cutoff * distance, outward = distance * per_frame;
    float window = bessel_i0(KAISER_BETA * KAISER_BETA * (1 - outward * outward));
    sum += row[tap] = window * (angle == 0 ? 1 : sinf(angle) / angle);
  }
  float scale = 1 / sum;
  for (size_t tap = 0; tap < taps; tap++) row[tap] *= scale;
}

/* An output that falls on a row needs no interpolation. So take a row for every step, or else for every nth. */
static size_t choose_phases(uint32_t steps, size_t most) {
  uint32_t steps_a_phase = (steps + most - 1) / most;
  return steps % steps_a_phase == 0 ? steps / steps_a_phase : most;
}

static uint32_t common_divisor(uint32_t a, uint32_t b) { return b ? common_divisor(b, a % b) : a; }

void rb_resampler_start(rb_resampler *resampler, uint32_t from_hz, uint32_t to_hz, bool is_short) {
  memset(resampler, 0, sizeof *resampler);
  resampler->from_hz = from_hz;
  if (from_hz == to_hz) return;
  resampler->steps = to_hz / common_divisor(from_hz, to_hz);
  resampler->stride = from_hz / common_divisor(from_hz, to_hz);

  /* Going down needs more taps, but a filter that much smoother needs as many times fewer phases. */
  uint32_t higher_hz = from_hz > to_hz ? from_hz : to_hz;
  uint32_t frames = is_short ? RB_FILTER_FRAMES / 2 : RB_FILTER_FRAMES;
  float cutoff = 0.5f - TRANSITION / 2 * (RB_FILTER_FRAMES / frames);
  size_t taps = resampler->taps = (frames / GROUP_TAPS * higher_hz + to_hz - 1) / to_hz * GROUP_TAPS;
  size_t phases = resampler->phases = choose_phases(resampler->steps, 2 * (RB_COEFFICIENTS / taps) - 3);
  for (size_t phase = 0; phase <= phases / 2 + 1; phase++) {
    fill_row(resampler->coefficients + phase * taps, taps, cutoff * to_hz / higher_hz, (float)phase / phases);
  }
  /* Silence before the first frame puts it under the middle tap: the output is not delayed. */
  resampler->end = taps / 2 - 1;
  resampler->tail_frames = taps / 2;
}

void rb_resampler_forget(rb_resampler *resampler) {
  resampler->from_hz = 0;
  resampler->taps = resampler->tail_frames = 0;
}

static bool is_starved(const rb_resampler *resampler) { return resampler->start + resampler->taps > resampler->end; }

/* Returns how many frames it took: none until they are needed, since it moves the history. NULL stands for silence. */
static size_t append(rb_resampler *resampler, const int16_t *in, size_t frames) {
  if (frames == 0 || !is_starved(resampler)) return 0;
  size_t start = resampler->start, kept = resampler->end - start;
  if (frames > RB_HISTORY_FRAMES - kept) frames = RB_HISTORY_FRAMES - kept;
  float *left = resampler->history[0], *right = resampler->history[1];
  for (size_t i = 0; i < kept; i++) left[i] = left[start + i], right[i] = right[start + i];
  int differences = 0;
  for (size_t i = 0; in && i < frames; i++) {
    left[kept + i] = in[2 * i];
    right[kept + i] = in[2 * i + 1];
    differences |= in[2 * i] ^ in[2 * i + 1];
  }
  for (size_t i = 0; !in && i < frames; i++) left[kept + i] = right[kept + i] = 0;
  resampler->start = 0;
  resampler->end = kept + frames;
  if (differences) resampler->mono_from = resampler->end;
  else resampler->mono_from = resampler->mono_from > start ? resampler->mono_from - start : 0;
  return frames;
}

/* What one output frame is made of. */
typedef struct {
  const lanes *row, *left, *right;
  size_t taps;
  /* How far it lies towards the next row. */
  float weight;
} operands;

/* A filtered sample is within a few times full scale, so it fits the integer before it is clamped. */
RB_SPECIALISED int16_t to_sample(const lanes sums[2], bool is_between_rows, float weight) {
  float value = total(is_between_rows ? sums[0] + weight * (sums[1] - sums[0]) : sums[0] + sums[1]);
  int32_t sample = (int32_t)(value + 32768.5f) - 32768;
  sample = sample < INT16_MIN ? INT16_MIN : sample;
  return sample > INT16_MAX ? INT16_MAX : sample;
}

/* A side has two sums, one for each row. On a single row they take turns, so that no addition waits for the last. */
RB_SPECIALISED void convolve(operands of, bool is_mono, bool is_mirrored, bool is_between_rows, int16_t *out) {
  enum { GROUP = GROUP_TAPS / LANES };
  const int direction = is_mirrored ? -1 : 1;
  const lanes *row = is_mirrored ? of.row + of.taps / LANES - 1 : of.row, *next_row = row + of.taps / LANES;
  lanes left[2] = {0}, right[2] = {0};
  size_t groups = of.taps / GROUP_TAPS;
  do {
#pragma GCC unroll 8
    for (int i = 0; i < GROUP; i++) {
      lanes here = is_mirrored ? reversed(row[-i]) : row[i];
      left[is_between_rows ? 0 : i % 2] += here * of.left[i];
      if (!is_mono) right[is_between_rows ? 0 : i % 2] += here * of.right[i];
      if (!is_between_rows) continue;
      lanes next = is_mirrored ? reversed(next_row[-i]) : next_row[i];
      left[1] += next * of.left[i];
      if (!is_mono) right[1] += next * of.right[i];
    }
    row += direction * GROUP, next_row += direction * GROUP, of.left += GROUP, of.right += GROUP;
  } while (--groups > 0);
  out[0] = to_sample(left, is_between_rows, of.weight);
  out[1] = is_mono ? out[0] : to_sample(right, is_between_rows, of.weight);
}

/* `position` is in rows. */
RB_SPECIALISED void filter_frame(const rb_resampler *resampler, size_t start, float position, bool is_mono,
                                 bool is_mirrored, int16_t *out) {
  int phase = (int)position;
  operands of = {.row = (const lanes *)(resampler->coefficients + phase * resampler->taps),
                 .left = (const lanes *)(resampler->history[0] + start),
                 .right = (const lanes *)(resampler->history[1] + start),
                 .taps = resampler->taps,
                 .weight = position - phase};
  if (of.weight == 0) convolve(of, is_mono, is_mirrored, false, out);
  else convolve(of, is_mono, is_mirrored, true, out);
}

RB_SPECIALISED size_t filter_frames(rb_resampler *restrict resampler, bool is_mono, int16_t *out, size_t out_frames) {
  const int32_t steps = resampler->steps;
  const float phases_per_step = (float)resampler->phases / steps;
  const size_t last_start = resampler->end - resampler->taps;
  int32_t step = resampler->step;
  size_t start = resampler->start;
  int16_t *at = out;
  for (const int16_t *end = out + 2 * out_frames; at < end && start <= last_start; at += 2) {
    if (step > steps - step) filter_frame(resampler, start, (steps - step) * phases_per_step, is_mono, true, at);
    else filter_frame(resampler, start, step * phases_per_step, is_mono, false, at);
    for (step += resampler->stride; step >= steps; step -= steps) start++;
  }
  resampler->start = start;
  resampler->step = step;
  return (at - out) / 2;
}

static size_t filter(rb_resampler *resampler, int16_t *out, size_t out_frames) {
  if (is_starved(resampler)) return 0;
  if (resampler->start >= resampler->mono_from) return filter_frames(resampler, true, out, out_frames);
  return filter_frames(resampler, false, out, out_frames);
}

size_t rb_resample(rb_resampler *resampler, const int16_t *in, size_t *in_frames, int16_t *out, size_t out_frames) {
  if (resampler->taps == 0) {
    if (*in_frames > out_frames) *in_frames = out_frames;
    if (*in_frames > 0) memcpy(out, in, *in_frames * 2 * sizeof *in);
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
