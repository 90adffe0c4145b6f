/* Bare 16-bit samples, as the media type audio/L16 labels them. */
#ifndef RB_L16_H
#define RB_L16_H

#include "format.h"
#include "samples.h"

typedef struct {
  rb_layout layout;
  bool is_order_known;
  int16_t samples[2 * RB_BLOCK_FRAMES];
} rb_l16;

/* With `is_order_known` false, `big_endian` holds until the samples show otherwise. */
rb_step rb_l16_start(rb_l16 *l16, rb_file *file, uint32_t rate_hz, size_t channels, bool big_endian, bool is_order_known);
rb_step rb_l16_step(rb_l16 *l16, rb_file *file);

#endif
