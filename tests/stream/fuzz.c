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
  char link[sizeof((rb_playlist *)0)->link];
} played;

static void play(const uint8_t *bytes, size_t count, const rb_stream_options *options, size_t piece, played *result) {
  rb_stream *stream = malloc(sizeof *stream);
  static rb_resampler resampler;
  rb_resampler_forget(&resampler);
  rb_stream_start(stream, options);
  result->frames = 0;
  while (!stream->ended && result->frames < MAX_FRAMES) {
    size_t wanted = piece < MAX_FRAMES - result->frames ? piece : MAX_FRAMES - result->frames;
    size_t frames = rb_stream_read(stream, &resampler, result->samples + 2 * result->frames, wanted);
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
  strcpy(result->link, rb_stream_link(stream) ? rb_stream_link(stream) : "");
  rb_stream_close(stream);
  free(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
  static played whole, split;
  if (count == 0) return 0;
  /* The last byte chooses how the file is labelled. */
  uint8_t choice = bytes[--count];
  rb_stream_options options = {.output_hz = choice & 1 ? 16000 : 48000, .spare_bytes = 70000, .rate_hz = 48000};
  options.label = choice / 2 % 8 <= RB_LABEL_L16_LE ? choice / 2 % 8 : RB_UNLABELLED;
  options.channels = options.entry = choice / 16 % 4;
  play(bytes, count, &options, RB_WRITE_BYTES, &whole);
  play(bytes, count, &options, 1 + count % 61, &split);
  assert(strcmp(whole.link, split.link) == 0);
  assert(whole.frames == split.frames && whole.problem == split.problem);
  assert(memcmp(whole.samples, split.samples, whole.frames * 4) == 0);
  return 0;
}
