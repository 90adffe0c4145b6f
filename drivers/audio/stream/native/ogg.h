/* Takes an Ogg stream (RFC 3533) apart into pages, and those into the pieces of their packets. */
#ifndef RB_OGG_H
#define RB_OGG_H

#include "format.h"

/* Starts as all zeros. */
typedef struct {
  /* Of the page that is being read. */
  bool is_first, is_last;
  uint32_t serial;
  int64_t granule;
  /* The newest piece, which lasts until the input is next written to. */
  const uint8_t *piece;
  size_t piece_bytes;
  bool ends_packet;
  /* The rest is private. */
  bool is_in_page;
  uint32_t crc, stated_crc;
  uint8_t piece_count, next_piece, piece_sizes[255];
} rb_ogg;

typedef enum { RB_OGG_PAGE, RB_OGG_PIECE, RB_OGG_PAGE_ENDS, RB_OGG_NEEDS_BYTES, RB_OGG_ENDS } rb_ogg_event;

/* A page may be 64 KiB long, so its CRC is checked after its pieces. With RB_OGG_ENDS the file may have a problem. */
rb_ogg_event rb_ogg_step(rb_ogg *ogg, rb_file *file);

#endif
