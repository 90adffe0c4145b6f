/*
 * Decodes one FLAC frame (RFC 9639) as its bytes arrive, into runs of one channel's samples at full precision. It keeps
 * none of the frame, so its memory does not depend on the block size.
 */
#ifndef RB_FLAC_FRAME_H
#define RB_FLAC_FRAME_H

#include "format.h"

#define RB_FLAC_HEADER_BYTES 16
#define RB_FLAC_MAX_BITS 24
#define RB_FLAC_MAX_ORDER 32
#define RB_FLAC_RUN_SAMPLES 224

typedef enum { RB_INDEPENDENT, RB_LEFT_SIDE, RB_SIDE_RIGHT, RB_MID_SIDE } rb_flac_stereo;

typedef struct {
  /* The rate and the bits are 0 where the header leaves them to the stream's metadata. */
  uint32_t block_frames, rate_hz, channels, bits;
  rb_flac_stereo stereo;
  size_t bytes;
} rb_flac_header;

typedef struct {
  rb_flac_header header;
  /* The caller sets a bit for each channel whose runs it ignores, which spares their prediction. */
  uint32_t unwanted_channels;
  /* The newest run: `count` samples of `channel` from `first`. Shift each left by `wasted_bits`. */
  uint32_t channel, first, count, wasted_bits;
  /* The rest is private. */
  enum { RB_AT_SUBFRAME, RB_IN_CONSTANT, RB_IN_RESIDUAL } place;
  uint32_t used_bits, crc;
  uint32_t sample_bits, order, shift;
  uint32_t parameter_bits, partition_samples, partition_left, parameter, zeros;
  bool is_escaped;
  int32_t constant, coefficients[RB_FLAC_MAX_ORDER];
  /* The run, after the samples that its predictor looks back on. */
  int32_t window[RB_FLAC_MAX_ORDER + RB_FLAC_RUN_SAMPLES];
} rb_flac_frame;

typedef enum { RB_FLAC_RUN, RB_FLAC_NEEDS_BYTES, RB_FLAC_WHOLE, RB_FLAC_DAMAGED, RB_FLAC_WRONG_CRC } rb_flac_progress;

/* False unless a header with a right CRC comes next. It looks at up to RB_FLAC_HEADER_BYTES. */
bool rb_flac_read_header(const rb_input *input, rb_flac_header *header);

/* Takes the header from the input. Its bits must be known, and at most RB_FLAC_MAX_BITS. */
void rb_flac_frame_start(rb_flac_frame *frame, const rb_flac_header *header, rb_input *input);

/* The runs are not to be trusted until it has said RB_FLAC_WHOLE. */
rb_flac_progress rb_flac_frame_step(rb_flac_frame *frame, rb_input *input);

static inline const int32_t *rb_flac_run(const rb_flac_frame *frame) { return frame->window + RB_FLAC_MAX_ORDER; }

/* Turns the two channels as they are coded into left and right. */
RB_SPECIALISED void rb_flac_unmix(rb_flac_stereo stereo, int32_t *first, int32_t *second) {
  if (stereo == RB_LEFT_SIDE) *second = *first - *second;
  if (stereo == RB_SIDE_RIGHT) *first += *second;
  if (stereo != RB_MID_SIDE) return;
  int32_t side = *second;
  *second = *first - (side >> 1);
  *first = *second + side;
}

#endif
