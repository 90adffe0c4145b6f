/* Plays a file into memory, in pieces of the sizes that the firmware uses. */
#include "../../drivers/audio/stream/native/stream.h"

#define CALL_FRAMES 256

/* With `l16_hz`, the file is labelled as L16 in stereo. Returns the frames written. */
static size_t read_whole(const uint8_t *file, size_t bytes, uint32_t output_hz, uint32_t l16_hz, int16_t *out) {
  static rb_stream stream;
  static rb_resampler resampler;
  rb_stream_options options = {.output_hz = output_hz, .spare_bytes = SIZE_MAX, .rate_hz = l16_hz, .channels = 2};
  options.label = l16_hz ? RB_LABEL_L16 : RB_UNLABELLED;
  rb_stream_start(&stream, &options);
  size_t at = 0, frames = 0;
  while (!stream.ended) {
    size_t made = rb_stream_read(&stream, &resampler, out + 2 * frames, CALL_FRAMES);
    size_t piece = bytes - at < RB_WRITE_BYTES ? bytes - at : RB_WRITE_BYTES;
    frames += made;
    if (made == CALL_FRAMES) continue;
    if (piece == 0) rb_stream_end_input(&stream);
    else if (rb_stream_write(&stream, file + at, piece)) at += piece;
  }
  rb_stream_close(&stream);
  return frames;
}
