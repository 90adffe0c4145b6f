#include "../../../for_speed.h"

#include "adpcm.h"

#define LAST_STEP 88

/* The format's quantiser steps, each about a tenth above the one before. */
static const int16_t STEPS[LAST_STEP + 1] = {
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107,
    118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963,
    1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894,
    6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794,
    32767,
};

static inline int32_t clamped(int32_t value, int32_t least, int32_t most) {
  return value < least ? least : value > most ? most : value;
}

static void decode_group(rb_adpcm *adpcm, size_t channel, const uint8_t *bytes, int16_t *out) {
  int32_t sample = adpcm->sample[channel], index = adpcm->step_index[channel];
  for (size_t i = 0; i < RB_ADPCM_GROUP_FRAMES; i++) {
    int32_t code = bytes[i / 2] >> 4 * (i % 2), size = code & 7, step = STEPS[index];
    /* Each term is rounded down by itself, as the format defines it. */
    int32_t change = (step >> 3) + (size & 1 ? step >> 2 : 0) + (size & 2 ? step >> 1 : 0) + (size & 4 ? step : 0);
    sample = clamped(code & 8 ? sample - change : sample + change, INT16_MIN, INT16_MAX);
    index = clamped(index + (size < 4 ? -1 : 2 * (size - 3)), 0, LAST_STEP);
    out[i * adpcm->channels] = (int16_t)sample;
  }
  adpcm->sample[channel] = sample;
  adpcm->step_index[channel] = index;
}

size_t rb_adpcm_decode(rb_adpcm *adpcm, const uint8_t *bytes, int16_t *out) {
  size_t frames = adpcm->done_bytes == 0 ? 1 : RB_ADPCM_GROUP_FRAMES;
  for (size_t channel = 0; channel < adpcm->channels; channel++, bytes += RB_ADPCM_UNIT_BYTES) {
    if (adpcm->done_bytes > 0) {
      decode_group(adpcm, channel, bytes, out + channel);
      continue;
    }
    adpcm->sample[channel] = out[channel] = (int16_t)(bytes[0] | bytes[1] << 8);
    adpcm->step_index[channel] = clamped(bytes[2], 0, LAST_STEP);
  }
  adpcm->done_bytes += RB_ADPCM_UNIT_BYTES * adpcm->channels;
  if (adpcm->done_bytes == adpcm->block_bytes) adpcm->done_bytes = 0;
  return frames;
}

static uint32_t frames_in_block(const rb_adpcm *adpcm, size_t bytes) {
  size_t units = bytes / (RB_ADPCM_UNIT_BYTES * adpcm->channels);
  return units ? 1 + (units - 1) * RB_ADPCM_GROUP_FRAMES : 0;
}

uint64_t rb_adpcm_frames(const rb_adpcm *adpcm, uint64_t bytes) {
  size_t size = adpcm->block_bytes;
  return bytes / size * frames_in_block(adpcm, size) + frames_in_block(adpcm, bytes % size);
}
