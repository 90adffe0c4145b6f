/* Beyond what the sanitizers see: a file gives the same frames and the same ending however its bytes are split. */
#include <assert.h>
#include <stdlib.h>

#include "stream.h"

/* A small file at a low rate can last for minutes. */
#define MAX_FRAMES 12000

typedef struct {
  int16_t samples[2 * MAX_FRAMES];
  size_t frames;
  const char *problem;
} played;

static void play(const uint8_t *bytes, size_t count, uint32_t output_hz, size_t piece, played *result) {
  rb_stream *stream = malloc(sizeof *stream);
  rb_stream_start(stream, output_hz);
  result->frames = 0;
  while (!stream->ended && result->frames < MAX_FRAMES) {
    size_t wanted = piece < MAX_FRAMES - result->frames ? piece : MAX_FRAMES - result->frames;
    size_t frames = rb_stream_read(stream, result->samples + 2 * result->frames, wanted);
    result->frames += frames;
    if (frames == wanted || stream->ended) continue;
    assert(!stream->file.input.ended);
    size_t next = piece < count ? piece : count;
    if (next == 0) rb_stream_end_input(stream);
    else if (!rb_stream_write(stream, bytes, next)) abort();
    bytes += next;
    count -= next;
  }
  result->problem = result->frames < MAX_FRAMES ? stream->file.problem.message : NULL;
  free(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
  static played whole, split;
  uint32_t output_hz = count % 2 ? 16000 : 48000;
  play(bytes, count, output_hz, RB_WRITE_BYTES, &whole);
  play(bytes, count, output_hz, 1 + count % 61, &split);
  assert(whole.frames == split.frames && whole.problem == split.problem);
  assert(memcmp(whole.samples, split.samples, whole.frames * 4) == 0);
  return 0;
}
