#include "../../../for_speed.h"

#include "samples.h"

#include <string.h>

#include "format.h"

/* WAV's speaker positions, as bits of its mask. The rest are in the middle. */
enum { FRONT_PAIR = 0x3, LOW_FREQUENCY = 0x8, BACK_CENTRE = 0x100, ON_THE_LEFT = 0x9251, ON_THE_RIGHT = 0x244A2 };

/* The customary down-mix: the front pair in full, most others 3 dB lower, and no subwoofer. */
static uint16_t weight_at(uint32_t position) {
  if (position & FRONT_PAIR) return 10000;
  if (position & BACK_CENTRE) return 5000;
  return position & LOW_FREQUENCY ? 0 : 7071;
}

void rb_layout_place(rb_layout *layout, uint32_t speaker_mask) {
  /* 2.1, 4.0, 5.0, 5.1, 6.1 and 7.1, as ffmpeg also assumes. */
  static const uint16_t usual_masks[] = {[3] = 0xB, 0x107, 0x37, 0x3F, 0x70F, 0x63F};
  if (speaker_mask == 0 && layout->channels <= 8) speaker_mask = usual_masks[layout->channels];

  uint32_t totals[2] = {0, 0};
  for (size_t channel = 0; channel < layout->channels; channel++) {
    uint32_t position = speaker_mask & -speaker_mask;
    speaker_mask ^= position;
    uint16_t weight = weight_at(position);
    totals[0] += layout->mix[channel][0] = position & ON_THE_RIGHT ? 0 : weight;
    totals[1] += layout->mix[channel][1] = position & ON_THE_LEFT ? 0 : weight;
  }
  /* Scaled so that full level on every channel does not clip. */
  uint32_t total = totals[0] > totals[1] ? totals[0] : totals[1];
  for (size_t channel = 0; channel < layout->channels; channel++) {
    for (int side = 0; side < 2; side++) layout->mix[channel][side] = layout->mix[channel][side] * 32768u / total;
  }
}

/* ITU-T G.711: a sign, a 3-bit exponent and a 4-bit mantissa, with some bits inverted for the line. */
static int16_t from_a_law(uint8_t code) {
  int exponent = (code ^ 0x55) >> 4 & 7, mantissa = (code ^ 0x55) & 15;
  int magnitude = exponent ? (2 * mantissa + 33) << (exponent + 2) : (2 * mantissa + 1) << 3;
  return code & 0x80 ? magnitude : -magnitude;
}

static int16_t from_mu_law(uint8_t code) {
  int exponent = ~code >> 4 & 7, mantissa = ~code & 15;
  int magnitude = (((2 * mantissa + 33) << exponent) - 33) * 4;
  return code & 0x80 ? magnitude : -magnitude;
}

RB_SPECIALISED uint32_t word_at(const uint8_t *at, bool big_endian) {
  if (big_endian) return (uint32_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3];
  return (uint32_t)at[3] << 24 | at[2] << 16 | at[1] << 8 | at[0];
}

RB_SPECIALISED float from_float(const uint8_t *at, bool big_endian) {
  union { uint32_t bits; float value; } sample = {word_at(at, big_endian)};
  return sample.value;
}

/* The chip has no hardware for doubles. Their upper word has 20 bits of the fraction, which is enough. */
RB_SPECIALISED float from_double(const uint8_t *at, bool big_endian) {
  enum { BIAS_DIFFERENCE = 1023 - 127, INFINITE = 0x7FF00000 };
  uint32_t upper = word_at(big_endian ? at : at + 4, big_endian), size = upper & INT32_MAX;
  if (size >> 20 <= BIAS_DIFFERENCE || size > INFINITE) return 0;
  if (size >> 20 > 1023) size = 1024u << 20;
  union { uint32_t bits; float value; } sample = {(upper & ~INT32_MAX) | (size - (BIAS_DIFFERENCE << 20)) << 3};
  return sample.value;
}

static bool host_is_big_endian(void) { return *(const uint8_t *)&(uint16_t){1} == 0; }

static void convert_integers(const rb_layout *layout, const uint8_t *at, size_t count, int16_t *out) {
  size_t stride = layout->stride_bytes;
  if (layout->sample_bytes == 1) {
    for (size_t i = 0; i < count; i++) out[i] = (at[i * stride] - 128) * 256;
  } else if (stride == 2 && layout->big_endian == host_is_big_endian()) {
    memcpy(out, at, count * 2);
  } else {
    /* Whatever the width, the top two bytes are the 16-bit sample. */
    const uint8_t *high = at + (layout->big_endian ? stride - layout->sample_bytes : layout->sample_bytes - 1);
    const uint8_t *low = layout->big_endian ? high + 1 : high - 1;
    for (size_t i = 0; i < count; i++) out[i] = (int16_t)(high[i * stride] << 8 | low[i * stride]);
  }
}

static void convert(const rb_layout *layout, const uint8_t *at, size_t count, int16_t *out) {
  if (layout->encoding == RB_INTEGER) {
    convert_integers(layout, at, count, out);
  } else if (layout->encoding == RB_A_LAW) {
    for (size_t i = 0; i < count; i++) out[i] = from_a_law(at[i]);
  } else if (layout->encoding == RB_MU_LAW) {
    for (size_t i = 0; i < count; i++) out[i] = from_mu_law(at[i]);
  } else if (layout->stride_bytes == 4) {
    for (size_t i = 0; i < count; i++) out[i] = rb_round_sample(from_float(at + 4 * i, layout->big_endian) * 32768);
  } else {
    for (size_t i = 0; i < count; i++) out[i] = rb_round_sample(from_double(at + 8 * i, layout->big_endian) * 32768);
  }
}

static void mix_frame(const rb_layout *layout, const uint8_t *at, int16_t *stereo) {
  int16_t samples[RB_MAX_CHANNELS];
  convert(layout, at, layout->channels, samples);
  for (int side = 0; side < 2; side++) {
    int32_t sum = 16384;
    for (size_t i = 0; i < layout->channels; i++) sum += samples[i] * layout->mix[i][side];
    stereo[side] = sum >> 15;
  }
}

void rb_samples_to_stereo(const rb_layout *layout, const uint8_t *bytes, size_t frames, int16_t *stereo) {
  if (layout->channels > 2) {
    size_t frame_bytes = layout->channels * layout->stride_bytes;
    for (size_t i = 0; i < frames; i++) mix_frame(layout, bytes + i * frame_bytes, stereo + 2 * i);
    return;
  }
  convert(layout, bytes, frames * layout->channels, stereo);
  if (layout->channels == 1) rb_mono_to_stereo(stereo, frames);
}

void rb_mono_to_stereo(int16_t *samples, size_t frames) {
  while (frames--) samples[2 * frames] = samples[2 * frames + 1] = samples[frames];
}
