/* The chip's I2S port and the real audio core, on the model of the driver. Runs the scenario that argv[1] names. */
#include <string.h>

#include "i2s_port.h"

#define FRAMES 48
#define CLIP_FRAMES 1000
#define DIN 10

static rb_i2s port;
static rb_audio *audio;
static int queued_notices;
static uint32_t count_at_start;

static rb_result open_port(uint32_t frames, uint32_t buffers, int din) {
  model.sent_frames = queued_notices = 0;
  rb_audio_init(audio, 48000, frames, buffers);
  count_at_start = rb_audio_read(audio, RB_READ_FRAMES_LEFT);
  return rb_i2s_open(&port, &(rb_i2s_config){48000, frames, buffers, {14, 13, 11, 12, din}, audio, &queued_notices});
}

static void close_port(void) { CHECK(rb_i2s_close(&port).code == ESP_OK && !model.tx && !model.rx); }

static void take_notice(void) {
  CHECK(queued_notices == 1);
  queued_notices = 0;
  rb_i2s_notice_taken(&port);
  rb_audio_acknowledge(audio);
}

static void send(int buffers, bool interrupt) {
  while (buffers-- > 0) {
    model_send_buffer(interrupt);
    CHECK(rb_audio_read(audio, RB_READ_FRAMES_LEFT) - count_at_start <= model.sent_frames);
  }
}

/* Every frame differs from the others, and from the labels of the buffers. */
static void queue_clip(void) {
  uint32_t segment = rb_pcm_begin(audio, false);
  for (int16_t value = 100; value < 100 + CLIP_FRAMES; value++)
    CHECK(rb_pcm_write(audio, (int16_t[]){value, value}, 1) == 1);
  rb_pcm_end(audio, segment);
}

static bool finished(void) { return rb_audio_read(audio, RB_READ_PHASE) == RB_FINISHED; }

static void check_clip_left_whole_and_once(void) {
  uint32_t at = 0;
  while (at < model.sent_frames && model.sent[at] < RB_MAX_DMA_BUFFERS) at++;
  CHECK(at + CLIP_FRAMES <= model_frames_left());
  for (int frame = 0; frame < CLIP_FRAMES; frame++) CHECK(model.sent[at++] == 100 + frame);
  while (at < model.sent_frames) CHECK(model.sent[at++] == 0);
}

static void play_to_the_end(void) {
  while (!finished()) send(1, true);
  check_clip_left_whole_and_once();
}

static void first_interrupts_merged(void) {
  for (uint32_t buffers = 2; buffers <= 8; buffers++) {
    /* Each bit holds back one of the first interrupts, but never for a whole lap once the clip may have begun. */
    for (uint32_t held = 0; held < 1u << buffers; held++) {
      CHECK(open_port(FRAMES, buffers, I2S_GPIO_UNUSED).code == ESP_OK);
      queue_clip();
      for (uint32_t bit = 0; bit < buffers; bit++) send(1, !(held >> bit & 1));
      play_to_the_end();
      close_port();
    }
  }
}

static void later_interrupts_merged(void) {
  for (int merged = 1; merged <= 4; merged++) {
    CHECK(open_port(FRAMES, 6, I2S_GPIO_UNUSED).code == ESP_OK);
    send(6, true);
    queue_clip();
    while (!finished()) send(merged, false), send(1, true);
    check_clip_left_whole_and_once();
    close_port();
  }
}

static void whole_laps_missed(void) {
  for (int missed = 3; missed <= 13; missed++) {
    CHECK(open_port(FRAMES, 4, I2S_GPIO_UNUSED).code == ESP_OK);
    queue_clip();
    send(10, true), send(missed, false);
    while (!finished()) send(1, true);
    uint32_t last = model.sent_frames - 1;
    while (last > 0 && model.sent[last] != 99 + CLIP_FRAMES) last--;
    CHECK(last > 0 && last < model_frames_left());
    close_port();
  }
}

static void notices_coalesce(void) {
  CHECK(open_port(FRAMES, 4, I2S_GPIO_UNUSED).code == ESP_OK);
  queue_clip();
  play_to_the_end();
  take_notice();
  send(20, true);
  CHECK(queued_notices == 0);
  rb_audio_fence(audio, 0);
  send(20, true);
  take_notice();
  close_port();
}

static void microphone(void) {
  for (int loopback = 0; loopback <= 1; loopback++) {
    model.loopback = loopback;
    CHECK(open_port(FRAMES, 4, DIN).code == ESP_OK);
    rb_audio_listen(audio, 1000);
    rb_audio_play_tone(audio, 1000, 4800);
    while (!finished()) send(1, true);
    CHECK(rb_audio_read(audio, RB_READ_HEARD_BLOCKS) >= 20);
    CHECK((rb_audio_read(audio, RB_READ_TONE_BLOCKS) >= 15) == loopback);
    close_port();
  }
}

/* Prints each call that failed. The sanitizer finds what a failure leaked. */
static void set_up_fails(void) {
  for (int step = 1;; step++) {
    model.calls_until_failure = step;
    rb_result result = open_port(FRAMES, 2, DIN);
    if (result.code == ESP_OK) break;
    CHECK(result.code == ESP_ERR_NO_MEM && strcmp(result.call, model.failed_call) == 0 && !model.tx && !model.rx);
    puts(result.call);
  }
  CHECK(model.calls_until_failure > 0);
  model.calls_until_failure = 0;
  close_port();
}

static void close_fails(void) {
  for (int step = 1; step <= 4; step++) {
    CHECK(open_port(FRAMES, 2, DIN).code == ESP_OK);
    model.calls_until_failure = step;
    rb_result result = rb_i2s_close(&port);
    CHECK(result.code == ESP_ERR_NO_MEM && strcmp(result.call, model.failed_call) == 0);
    CHECK(!model.tx != !model.rx);
    close_port();
  }
}

static void ring_limits(void) {
  CHECK(open_port(1024, 4, I2S_GPIO_UNUSED).code == ESP_ERR_INVALID_SIZE && !model.tx);
  CHECK(open_port(FRAMES, RB_MAX_DMA_BUFFERS + 1, I2S_GPIO_UNUSED).code == ESP_ERR_INVALID_SIZE && !model.tx);
  const uint32_t largest[][2] = {{1023, 16}, {32, RB_MAX_DMA_BUFFERS}};
  for (int ring = 0; ring < 2; ring++) {
    CHECK(open_port(largest[ring][0], largest[ring][1], DIN).code == ESP_OK);
    queue_clip();
    play_to_the_end();
    close_port();
  }
}

#define SCENARIO(name) {#name, name}

int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*run)(void);
  } scenarios[] = {
      SCENARIO(first_interrupts_merged), SCENARIO(later_interrupts_merged), SCENARIO(whole_laps_missed),
      SCENARIO(notices_coalesce),        SCENARIO(microphone),              SCENARIO(set_up_fails),
      SCENARIO(close_fails),             SCENARIO(ring_limits),
  };
  size_t index = 0;
  while (argc == 2 && strcmp(argv[1], scenarios[index].name) != 0) CHECK(++index < sizeof scenarios / sizeof *scenarios);
  audio = RB_ALLOCATE(sizeof *audio);
  scenarios[index].run();
  free(audio);
  return 0;
}
