/* `bench stream|l16|memcpy|speex|libflac < FILE`: writes the file at 48 kHz, and to stderr each run's CPU ns a frame. */
#include <FLAC/stream_decoder.h>
#include <speex/speex_resampler.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "read-whole.h"

/* Its filter is then as long as ours: 48 taps. */
#define SPEEX_QUALITY 3
#define OUTPUT_HZ 48000
#define RUNS 31
#define WAV_HEADER_BYTES 44

static uint8_t file[1 << 23];
static int16_t out[1 << 22];

/* These two take 16-bit stereo with a plain header. */
static size_t by_memcpy(size_t bytes) {
  static void *(*volatile copy)(void *, const void *, size_t) = memcpy;
  size_t frames = 0;
  for (; WAV_HEADER_BYTES + 4 * (frames + CALL_FRAMES) <= bytes; frames += CALL_FRAMES) {
    copy(out + 2 * frames, file + WAV_HEADER_BYTES + 4 * frames, 4 * CALL_FRAMES);
  }
  return frames;
}

static size_t by_speex(size_t bytes) {
  uint32_t rate_hz = rb_unsigned(file + 24, 4, false);
  SpeexResamplerState *speex = speex_resampler_init(2, rate_hz, OUTPUT_HZ, SPEEX_QUALITY, NULL);
  size_t frames = 0;
  for (size_t at = WAV_HEADER_BYTES; at + 4 <= bytes;) {
    spx_uint32_t taken = (bytes - at) / 4, made = CALL_FRAMES;
    speex_resampler_process_interleaved_int(speex, (const int16_t *)(file + at), &taken, out + 2 * frames, &made);
    at += 4 * taken;
    frames += made;
  }
  speex_resampler_destroy(speex);
  return frames;
}

typedef struct {
  size_t at, bytes, frames;
} progress;

static FLAC__StreamDecoderReadStatus give_bytes(const FLAC__StreamDecoder *decoder, FLAC__byte *bytes, size_t *count, void *context) {
  (void)decoder;
  progress *done = context;
  if (*count > done->bytes - done->at) *count = done->bytes - done->at;
  memcpy(bytes, file + done->at, *count);
  done->at += *count;
  return *count ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

static FLAC__StreamDecoderWriteStatus take_frame(const FLAC__StreamDecoder *decoder, const FLAC__Frame *frame,
                                                 const FLAC__int32 *const channels[], void *context) {
  (void)decoder;
  progress *done = context;
  const FLAC__int32 *left = channels[0], *right = channels[frame->header.channels - 1];
  int16_t *at = out + 2 * done->frames;
  uint32_t shift = frame->header.bits_per_sample - 16, count = frame->header.blocksize;
  for (size_t i = 0; i < count; i++) at[2 * i] = left[i] >> shift, at[2 * i + 1] = right[i] >> shift;
  done->frames += count;
  return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static void give_up(const FLAC__StreamDecoder *decoder, FLAC__StreamDecoderErrorStatus status, void *context) {
  (void)decoder, (void)context;
  exit(10 + status);
}

/* To the same 16-bit stereo, and like ours with the CRCs checked and not the MD5. */
static size_t by_libflac(size_t bytes) {
  progress done = {.bytes = bytes};
  FLAC__StreamDecoder *decoder = FLAC__stream_decoder_new();
  FLAC__stream_decoder_init_stream(decoder, give_bytes, NULL, NULL, NULL, NULL, take_frame, NULL, give_up, &done);
  FLAC__stream_decoder_process_until_end_of_stream(decoder);
  FLAC__stream_decoder_delete(decoder);
  return done.frames;
}

static double cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int count, char **arguments) {
  if (count < 2) return 2;
  const char *way = arguments[1];
  size_t bytes = fread(file, 1, sizeof file, stdin), frames = 0;
  for (int run = 0; run < RUNS; run++) {
    double start_ns = cpu_ns();
    if (strcmp(way, "stream") == 0) frames = read_whole(file, bytes, OUTPUT_HZ, 0, out);
    else if (strcmp(way, "l16") == 0) frames = read_whole(file, bytes, OUTPUT_HZ, OUTPUT_HZ, out);
    else if (strcmp(way, "libflac") == 0) frames = by_libflac(bytes);
    else frames = strcmp(way, "memcpy") == 0 ? by_memcpy(bytes) : by_speex(bytes);
    fprintf(stderr, "%f ", (cpu_ns() - start_ns) / frames);
  }
  return fwrite(out, 4, frames, stdout) != frames;
}
