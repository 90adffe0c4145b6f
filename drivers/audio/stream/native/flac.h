/* Reads a FLAC stream's metadata and frames. No sample of a frame is offered before its CRC has passed. */
#ifndef RB_FLAC_H
#define RB_FLAC_H

#include "flac_frame.h"
#include "samples.h"

/* The largest block of the streamable subset at up to 48 kHz. In mono it needs no borrowed memory. */
#define RB_FLAC_SUBSET_FRAMES 4608
#define RB_FLAC_MONO_PIECE_FRAMES 128

/* One frame of stereo: its first channel as it is coded, until the second has come. */
typedef union {
  int32_t coded;
  int16_t sides[2];
} rb_flac_pair;

/* Starts as all zeros. To avoid confusion, a "packet" is a FLAC frame and a "frame" is one sample of each channel. */
typedef struct {
  enum { RB_FLAC_BETWEEN_PACKETS, RB_FLAC_IN_METADATA, RB_FLAC_IN_PACKET, RB_FLAC_SPREADING_MONO } place;
  /* From STREAMINFO, or 0. */
  uint32_t rate_hz, bits;
  uint64_t left_frames;
  bool has_length;
  /* A marker or a whole packet has come. Until then, what does not decode is skipped. */
  bool is_in_step;
  uint32_t junk_bytes, spread_frames;
  rb_flac_frame packet;
  rb_layout layout;
  /* The packet's samples: in `own`, or borrowed. */
  union {
    int16_t *mono;
    rb_flac_pair *pairs;
  };
  rb_flac_pair own[RB_FLAC_SUBSET_FRAMES / 2];
  int16_t piece[2 * RB_FLAC_MONO_PIECE_FRAMES];
} rb_flac;

/* By its marker, or by the header of a packet. */
bool rb_is_flac(const rb_input *input);
rb_step rb_flac_step(rb_flac *flac, rb_file *file);

#endif
