/* A core with a DMA ring, and a way to fail. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "audio_core.h"

#define CHECK(fact) ((fact) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #fact), exit(1)))
#define READ(reading) rb_audio_read(&audio, RB_READ_##reading)

static rb_audio audio;
static int16_t *buffers[32];

/* Each buffer is an allocation of its own, so that the address sanitizer sees a frame too many. */
static void start(uint32_t frames, uint32_t count) {
  CHECK(rb_audio_init(&audio, 48000, frames, count));
  for (uint32_t i = 0; i < count; i++) {
    free(buffers[i]);
    buffers[i] = calloc(frames, 4);
  }
}

/* Frame n of a test stream, from 0. No tone and no fade of a tone looks like one. */
static inline void numbered(uint32_t n, int16_t *frame) {
  frame[0] = (int16_t)(n % 32767 + 1);
  frame[1] = (int16_t)-frame[0];
}

/* Writes as many of the frames from `written` up to `total` as fit, at most `most`. Returns the new count. */
static inline uint32_t write_numbered(uint32_t written, uint32_t total, uint32_t most) {
  int16_t frame[2];
  for (; written < total && most > 0; written++, most--) {
    numbered(written, frame);
    if (rb_pcm_write(&audio, frame, 1) == 0) break;
  }
  return written;
}
