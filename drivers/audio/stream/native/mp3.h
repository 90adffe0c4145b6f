/* Finds an MP3 file's audio among its tags, has minimp3 decode it, and trims the encoder's delay and padding. */
#ifndef RB_MP3_H
#define RB_MP3_H

#include "../../../../dist/minimp3/minimp3.h"
#include "format.h"

/* Starts as all zeros. To avoid confusion, a "packet" is an MP3 frame and a "frame" is one sample of each channel. */
typedef struct {
  mp3dec_t decoder;
  int16_t samples[2 * RB_BLOCK_FRAMES];
  /* The last packet's header, if the next packet is due at once. */
  uint8_t header[4];
  bool has_played;
  /* By its first bytes. It only explains why nothing played. */
  const char *other_format;
  uint32_t junk_bytes;
  /* What a Xing header has announced and is still to come. */
  uint32_t packets_left, delay_frames;
  uint32_t padding_frames;
} rb_mp3;

/* The size of the ID3 or APE tag that comes next, or 0. It looks at up to RB_TAG_HEADER_BYTES. */
#define RB_TAG_HEADER_BYTES 32
uint64_t rb_tag_bytes(const rb_input *input);

/* Whether the header of a packet comes next. */
bool rb_is_mp3(const rb_input *input);

/* Takes about 17 KiB of stack. */
rb_step rb_mp3_step(rb_mp3 *mp3, rb_file *file);

#endif
