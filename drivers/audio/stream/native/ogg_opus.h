/* Reads Opus in Ogg (RFC 7845), chained streams too, and has libopus decode it. It borrows about 50 KiB. */
#ifndef RB_OGG_OPUS_H
#define RB_OGG_OPUS_H

#include "ogg.h"

/* 120 ms at Opus's highest bit rate. */
#define RB_OPUS_PACKET_BYTES 7680

/* Starts as all zeros. Positions count frames at 48 kHz, whatever the rate that is decoded. */
typedef struct {
  rb_ogg ogg;
  enum { RB_OPUS_AT_HEAD, RB_OPUS_IN_TAGS, RB_OPUS_IN_AUDIO } place;
  uint32_t serial, channels, skipped_left;
  int64_t position;
  size_t packet_bytes;
  uint8_t packet[RB_OPUS_PACKET_BYTES];
} rb_opus;

rb_step rb_opus_step(rb_opus *opus, rb_file *file);

#endif
