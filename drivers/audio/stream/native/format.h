/* What the readers of the file formats share: bytes in, blocks of 16-bit stereo out. */
#ifndef RB_FORMAT_H
#define RB_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Room for the largest MP3 frame (1,441 bytes), the header after it, and a network packet or two. */
#define RB_INPUT_BYTES 4096
#define RB_BLOCK_FRAMES 1152
/* For a function whose callers pass constants: each gets a copy, with the tests of them left out. */
#define RB_SPECIALISED static inline __attribute__((always_inline))

/* The part of the file that has arrived and has not been used. */
typedef struct {
  /* A reader of bits looks at up to four bytes more than it uses. */
  uint8_t bytes[RB_INPUT_BYTES + 4];
  size_t start, end;
  /* Still to be dropped as it arrives. */
  uint64_t skip_bytes;
  bool ended;
} rb_input;

typedef struct {
  /* In the reader's own memory. */
  int16_t *samples;
  size_t start, end; /* in frames */
  uint32_t rate_hz;
  /* Decoding it leaves the resampler half of its usual time. */
  bool is_costly;
} rb_block;

/* Why a file stops early. Both are constants: nothing of a file's content gets into a message. */
typedef struct {
  const char *code;
  const char *message;
} rb_problem;

/* One step of a reader takes a header, a chunk or a block's worth of audio. */
typedef enum { RB_ADVANCED, RB_NEEDS_BYTES, RB_FILE_ENDS } rb_step;

/* All that a reader works on. */
typedef struct {
  rb_input input;
  rb_block block;
  /* As the file's header gives it; 0 if it does not. */
  float duration_ms;
  rb_problem problem;
  uint32_t output_hz;
  /* What a reader has borrowed, and the most that it may. */
  void *borrowed;
  size_t borrowed_bytes, spare_bytes;
} rb_file;

/* Memory until the file's end, in place of any borrowed before. NULL if there is too little. */
void *rb_borrow(rb_file *file, size_t bytes);

static inline rb_step rb_fail(rb_file *file, const char *code, const char *message) {
  file->problem = (rb_problem){code, message};
  return RB_FILE_ENDS;
}

static inline void rb_offer(rb_file *file, int16_t *samples, size_t frames) {
  file->block.samples = samples;
  file->block.start = 0;
  file->block.end = frames;
}

static inline size_t rb_available(const rb_input *input) { return input->end - input->start; }

static inline const uint8_t *rb_peek(const rb_input *input) { return input->bytes + input->start; }

static inline bool rb_has_text(const rb_input *input, size_t offset, const char *text) {
  return rb_available(input) >= offset + strlen(text) && memcmp(rb_peek(input) + offset, text, strlen(text)) == 0;
}

/* Moves on, possibly past bytes that have not arrived yet. */
static inline rb_step rb_skip(rb_input *input, uint64_t bytes) {
  size_t here = bytes < rb_available(input) ? (size_t)bytes : rb_available(input);
  input->start += here;
  input->skip_bytes += bytes - here;
  return RB_ADVANCED;
}

static inline uint64_t rb_unsigned(const uint8_t *at, size_t bytes, bool big_endian) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes; i++) value = value << 8 | at[big_endian ? i : bytes - 1 - i];
  return value;
}

#endif
