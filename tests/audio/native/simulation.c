/*
 * The core against a DMA that moves frame by frame through a FIFO. Interrupts are on time, or late by up to three laps.
 * Usage: simulation SEED, or simulation day.
 */
#include "harness.h"

static uint32_t seed, size, count, latest_frames, first_left;
static uint32_t fetched, held_until, next_number, last_sound_at;
static int pending_index;
static int16_t fifo[RB_FIFO_FRAMES][2];
static int16_t pin[2];

static uint32_t below(uint32_t limit) {
  seed = seed * 1664525u + 1013904223u;
  return (seed >> 8) % limit;
}

static uint32_t left(void) { return fetched > RB_FIFO_FRAMES ? fetched - RB_FIFO_FRAMES : 0; }

/* One frame of time. True on a notice. */
static bool tick(void) {
  memcpy(pin, fifo[fetched % RB_FIFO_FRAMES], 4);
  memcpy(fifo[fetched % RB_FIFO_FRAMES], buffers[fetched / size % count] + 2 * (fetched % size), 4);
  fetched++;
  if (pin[0] || pin[1]) last_sound_at = left();
  int16_t expected[2];
  numbered(next_number, expected);
  if (memcmp(pin, expected, 4) == 0) next_number++;
  if (fetched % size == 0) {
    if (pending_index < 0) held_until = fetched + (below(3) ? 0 : below(latest_frames + 1));
    pending_index = (int)((fetched / size - 1) % count);
  }
  if (pending_index < 0 || fetched < held_until) return false;
  bool notice = rb_audio_sent(&audio, (uint32_t)pending_index, buffers);
  pending_index = -1;
  uint32_t counted = READ(FRAMES_LEFT) - first_left;
  CHECK(latest_frames == 0 ? counted == fetched : counted <= fetched);
  return notice;
}

static void await_notice(void) {
  for (uint32_t waited = 0; !tick(); waited++) CHECK(waited < 2000000);
  rb_audio_acknowledge(&audio);
}

static void pass_fence(void) {
  uint32_t clocked = below(2) ? 0 : below(2000), set_at = fetched;
  rb_audio_fence(&audio, clocked);
  while (!READ(FENCE_PASSED)) await_notice();
  CHECK(fetched - set_at >= clocked + RB_DAC_DELAY_FRAMES);
}

static void stays_silent(void) {
  uint32_t now = left();
  for (uint32_t i = 0; i < 2 * size * count + 200; i++) CHECK(!tick());
  CHECK(last_sound_at <= now);
}

static void stop_a_tone(void) {
  rb_audio_play_tone(&audio, 20 + below(20000), 1 + below(20000));
  for (uint32_t i = below(3 * size * count); i > 0; i--) tick();
  rb_audio_stop(&audio);
  pass_fence();
  stays_silent();
}

static void mute_a_tone(void) {
  rb_audio_play_tone(&audio, 440, 100000000);
  while (READ(PHASE) != RB_STARTED) await_notice();
  rb_audio_set_gain(&audio, RB_MUTED + 1000);
  pass_fence();
  CHECK(READ(GAIN) == RB_MUTED + 1000);
  stays_silent();
  rb_audio_stop(&audio);
  pass_fence();
  rb_audio_set_gain(&audio, RB_UNITY_GAIN);
  pass_fence();
}

/* The producer acts on notices alone, and may fall asleep once. */
static void play_a_stream(void) {
  uint32_t total = below(4) ? below(30000) : below(3), written = 0, underruns = READ(UNDERRUNS);
  bool starves = total > 2 * RB_PCM_FRAMES && below(2), starved = false;
  next_number = 0;
  uint32_t segment = rb_pcm_begin(&audio, false);
  while (READ(PHASE) != RB_FINISHED) {
    written = write_numbered(written, total, RB_PCM_FRAMES);
    if (written == total) rb_pcm_end(&audio, segment);
    if (starves && !starved && written < total && written >= RB_PCM_FRAMES / 2) {
      while (READ(PLAYED_FRAMES) < written) tick();
      rb_audio_acknowledge(&audio);
      starved = true;
      continue;
    }
    await_notice();
    if (latest_frames == 0) CHECK(READ(PLAYED_FRAMES) <= next_number);
  }
  CHECK(next_number == total && READ(PLAYED_FRAMES) == total);
  if (latest_frames == 0 && size * count >= 128) CHECK(READ(UNDERRUNS) - underruns == starved);
  stays_silent();
}

/* Marks from before half a turn of the counter must not look as if they lay ahead. */
static void idle_for_half_a_day(void) {
  for (uint32_t lap = 0; lap < 0x84000000u / (size * count); lap++) {
    for (uint32_t index = 0; index < count; index++) CHECK(!rb_audio_sent(&audio, index, buffers));
    first_left += size * count;
  }
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  bool day = strcmp(argv[1], "day") == 0;
  seed = (uint32_t)atoi(argv[1]);
  for (int shape = 0; shape < (day ? 1 : 24); shape++) {
    size = day ? 1023 : 32 + below(below(2) ? 100 : 992);
    count = 2 + below(7);
    latest_frames = shape % 2 ? below(3 * size * count) : 0;
    start(size, count);
    memset(fifo, 0, sizeof fifo);
    fetched = last_sound_at = 0;
    pending_index = -1;
    first_left = READ(FRAMES_LEFT);
    for (int round = 0; round < 4; round++) {
      stop_a_tone();
      play_a_stream();
      mute_a_tone();
      if (!day || round > 0) continue;
      while (fetched % (size * count) != 0) tick();
      idle_for_half_a_day();
    }
  }
  puts("ok");
}
