#include "l16.h"

#include <stdlib.h>

#define MAX_CHANNELS 8
/* The byte order is judged on this many frames at a time. */
#define JUDGED_FRAMES 64
/* Sound changes far less from sample to sample than it seems to with its bytes swapped. */
#define ROUGHNESS_RATIO 8

rb_step rb_l16_start(rb_l16 *l16, rb_file *file, uint32_t rate_hz, size_t channels, bool big_endian, bool is_order_known) {
  if (rate_hz == 0) return rb_fail(file, "unsupported_format", "the reply is audio/L16 with no rate in its Content-Type");
  if (channels < 1 || channels > MAX_CHANNELS) {
    return rb_fail(file, "unsupported_format", "the reply is audio/L16 with a channel count outside 1 to 8");
  }
  l16->layout = (rb_layout){.big_endian = big_endian, .stride_bytes = 2, .sample_bytes = 2, .channels = channels};
  if (channels > 2) rb_layout_place(&l16->layout, 0);
  l16->is_order_known = is_order_known;
  file->block.rate_hz = rate_hz;
  return RB_ADVANCED;
}

static uint32_t roughness(const uint8_t *bytes, size_t count, size_t frame_bytes, bool big_endian) {
  uint32_t sum = 0;
  for (size_t at = frame_bytes; at < count; at += 2) {
    sum += abs((int16_t)rb_unsigned(bytes + at, 2, big_endian) - (int16_t)rb_unsigned(bytes + at - frame_bytes, 2, big_endian));
  }
  return sum;
}

/* RFC 2586 says big-endian, but some speech services send little-endian under the same label. */
static void judge_order(rb_l16 *l16, const uint8_t *bytes, size_t count, size_t frame_bytes) {
  /* Big-endian sound that was made from 8 bits, or is a square wave, would pass for very quiet little-endian. */
  size_t second_bytes_changes = 0;
  for (size_t at = frame_bytes + 1; at < count; at += 2) second_bytes_changes += bytes[at] != bytes[at - frame_bytes];
  if (second_bytes_changes == 0) return;
  uint32_t big = roughness(bytes, count, frame_bytes, true), little = roughness(bytes, count, frame_bytes, false);
  l16->is_order_known = big > ROUGHNESS_RATIO * little || little > ROUGHNESS_RATIO * big;
  if (l16->is_order_known) l16->layout.big_endian = big < little;
}

rb_step rb_l16_step(rb_l16 *l16, rb_file *file) {
  rb_input *input = &file->input;
  size_t frame_bytes = 2 * l16->layout.channels, frames = rb_available(input) / frame_bytes;
  size_t most = l16->is_order_known ? RB_BLOCK_FRAMES : JUDGED_FRAMES;
  if (frames < (l16->is_order_known ? 1 : JUDGED_FRAMES) && !input->ended) return RB_NEEDS_BYTES;
  if (frames == 0) return RB_FILE_ENDS;
  if (frames > most) frames = most;
  if (!l16->is_order_known) judge_order(l16, rb_peek(input), frames * frame_bytes, frame_bytes);
  rb_samples_to_stereo(&l16->layout, rb_peek(input), frames, l16->samples);
  rb_offer(file, l16->samples, frames);
  return rb_skip(input, frames * frame_bytes);
}
