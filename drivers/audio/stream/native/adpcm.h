/* IMA ADPCM as WAV files hold it: blocks with a header for each channel, then groups of eight 4-bit codes in turn. */
#ifndef RB_ADPCM_H
#define RB_ADPCM_H

#include <stddef.h>
#include <stdint.h>

/* For each channel, of a header and of a group alike. */
#define RB_ADPCM_UNIT_BYTES 4
#define RB_ADPCM_GROUP_FRAMES 8

typedef struct {
  size_t channels, block_bytes;
  /* How much of the block has been decoded. */
  size_t done_bytes;
  int32_t sample[2], step_index[2];
} rb_adpcm;

/* The frames that the first `bytes` of the data hold. */
uint64_t rb_adpcm_frames(const rb_adpcm *adpcm, uint64_t bytes);

/* Decodes one unit for each channel. Returns the frames written, whose samples are interleaved. */
size_t rb_adpcm_decode(rb_adpcm *adpcm, const uint8_t *bytes, int16_t *out);

#endif
