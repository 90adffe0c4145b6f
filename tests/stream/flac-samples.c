/* `flac-samples < FILE`: writes every channel at full precision, in the form that STREAMINFO's MD5 is taken of. */
#include <stdio.h>

#include "flac_frame.h"

/* A small piece, so that most things are split between two. */
#define PIECE_BYTES 509

static rb_input input;
static rb_flac_frame frame;
static int32_t samples[8][65536];

static bool refill(void) {
  size_t kept = rb_available(&input);
  memmove(input.bytes, rb_peek(&input), kept);
  input.start = 0;
  input.end = kept + fread(input.bytes + kept, 1, PIECE_BYTES, stdin);
  return input.end > kept;
}

/* Returns the bits of a sample. */
static uint32_t skip_metadata(void) {
  uint32_t bits = 0;
  uint8_t bytes[4];
  if (fread(bytes, 1, 4, stdin) != 4) return 0;
  for (bool is_last = false; !is_last && fread(bytes, 1, 4, stdin) == 4; is_last = bytes[0] & 128) {
    for (uint32_t at = 0, size = rb_unsigned(bytes + 1, 3, true), recent = 0; at < size; at++) {
      recent = recent << 8 | getchar();
      if ((bytes[0] & 127) == 0 && at == 13) bits = (recent >> 4 & 31) + 1;
    }
  }
  return bits;
}

static void write_frame(const rb_flac_header *header) {
  for (uint32_t i = 0; i < header->block_frames; i++) {
    rb_flac_unmix(header->stereo, &samples[0][i], &samples[1][i]);
    for (uint32_t channel = 0; channel < header->channels; channel++) {
      for (uint32_t bit = 0; bit < header->bits; bit += 8) putchar_unlocked(samples[channel][i] >> bit);
    }
  }
}

int main(void) {
  uint32_t bits = skip_metadata();
  while (rb_available(&input) >= RB_FLAC_HEADER_BYTES || refill() || rb_available(&input) > 0) {
    rb_flac_header header;
    if (!rb_flac_read_header(&input, &header)) return 1;
    if (header.bits == 0) header.bits = bits;
    rb_flac_frame_start(&frame, &header, &input);
    for (rb_flac_progress progress; (progress = rb_flac_frame_step(&frame, &input)) != RB_FLAC_WHOLE;) {
      if (progress != RB_FLAC_RUN && (progress != RB_FLAC_NEEDS_BYTES || !refill())) return 2;
      for (uint32_t i = 0; i < frame.count; i++) {
        samples[frame.channel][frame.first + i] = (int32_t)((uint32_t)rb_flac_run(&frame)[i] << frame.wasted_bits);
      }
    }
    write_frame(&header);
  }
}
