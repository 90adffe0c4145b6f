/* The interrupt side and the task side on two threads, for the thread sanitizer. Each frame must come once. */
#include <pthread.h>
#include <sched.h>

#include "harness.h"

#define FRAMES 120
#define COUNT 4
#define ROUNDS 40

static atomic_bool done;
static uint32_t arrived;

static void *interrupts(void *unused) {
  for (uint32_t index = 0; !atomic_load_explicit(&done, memory_order_relaxed); index = (index + 1) % COUNT) {
    for (const int16_t *frame = buffers[index]; frame < buffers[index] + 2 * FRAMES; frame += 2) {
      if (frame[0] == frame[1]) continue;
      int16_t expected[2];
      numbered(arrived++, expected);
      CHECK(memcmp(frame, expected, 4) == 0);
    }
    rb_audio_received(&audio, buffers[index], FRAMES);
    rb_audio_sent(&audio, index, buffers);
    sched_yield();
  }
  return unused;
}

static void pause_task(void) {
  rb_audio_acknowledge(&audio);
  for (int reading = 0; reading <= RB_READ_LATE_BUFFERS; reading++) rb_audio_read(&audio, reading);
  sched_yield();
}

static void change_gain(uint32_t gain) {
  rb_audio_set_gain(&audio, gain);
  rb_audio_fence(&audio, 100);
  while (!READ(FENCE_PASSED)) pause_task();
  CHECK(READ(GAIN) == gain);
}

int main(void) {
  static int16_t filler[2 * RB_PCM_FRAMES];
  memset(filler, 0x11, sizeof filler);
  start(FRAMES, COUNT);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, interrupts, NULL) == 0);
  uint32_t written = 0;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    rb_audio_listen(&audio, 1000);
    rb_audio_play_tone(&audio, 1000, 48000);
    change_gain(100 * round);
    change_gain(RB_UNITY_GAIN);
    /* A stream that is replaced while it plays, whose room the next one takes over. */
    rb_audio_stop(&audio);
    uint32_t segment = rb_pcm_begin(&audio, false);
    while (READ(PHASE) != RB_STARTED) rb_pcm_write(&audio, filler, RB_PCM_FRAMES), pause_task();
    if (round % 2) rb_audio_stop(&audio);
    else rb_audio_drop(&audio, segment);
    segment = rb_pcm_begin(&audio, false);
    uint32_t frames = 1 + 499 * round, total = written + frames;
    while ((written = write_numbered(written, total, 700)) < total) pause_task();
    rb_pcm_end(&audio, segment);
    while (READ(PHASE) != RB_FINISHED) pause_task();
    CHECK(READ(PLAYED_FRAMES) == frames);
  }
  done = true;
  pthread_join(thread, NULL);
  CHECK(arrived == written);
  puts("ok");
}
