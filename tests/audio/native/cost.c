/* `cost gain` prints ns a frame of the gain and of memcpy. Another argument names the work of `measured`. */
#include <time.h>

#include "audio_internal.h"
#include "harness.h"

#define FRAMES 120
#define COUNT 4
#define RUNS 201
#define BUFFERS_A_RUN 2000

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

static void time_gain(void) {
  void *(*volatile copy)(void *, const void *, size_t) = memcpy;
  volatile size_t bytes = 4 * FRAMES;
  rb_audio_set_gain(&audio, 12345);
  for (int run = 0; run < RUNS; run++) {
    double began = now_ns();
    for (int i = 0; i < BUFFERS_A_RUN; i++) rb_gain_apply(&audio.gain, buffers[i % COUNT], FRAMES, 0);
    double between = now_ns();
    for (int i = 0; i < BUFFERS_A_RUN; i++) copy(buffers[i % COUNT], audio.source.ring, bytes);
    printf("%f %f\n", (between - began) / BUFFERS_A_RUN / FRAMES, (now_ns() - between) / BUFFERS_A_RUN / FRAMES);
  }
}

__attribute__((noinline)) void measured(uint32_t index) {
  rb_audio_sent(&audio, index, buffers);
  for (int i = 0; i < (index == 0 ? COUNT : 1); i++) rb_audio_received(&audio, buffers[0], FRAMES);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  const char *work = argv[1];
  start(FRAMES, COUNT);
  if (strcmp(work, "gain") == 0) return time_gain(), 0;
  rb_audio_sent(&audio, 0, buffers);
  /* The first buffer of a tone is the dearest, because of its edge. */
  if (strstr(work, "tone")) rb_audio_play_tone(&audio, 1000, 48000);
  if (strstr(work, "stream")) rb_pcm_begin(&audio, false), write_numbered(0, RB_PCM_FRAMES, RB_PCM_FRAMES);
  if (strstr(work, "microphone")) rb_audio_listen(&audio, 1000);
  if (strstr(work, "ramp")) rb_audio_set_gain(&audio, 12345), rb_audio_fence(&audio, 0);
  measured(strstr(work, "lap") ? 0 : 1);
}
