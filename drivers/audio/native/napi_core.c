/* The audio core as a Node-API class. Node-API calls that fail leave an exception pending, or an argument at zero. */
#include "napi_core.h"

#include <stdlib.h>

#include "recording.h"

#define MAX_BUFFERS 128

static const napi_type_tag CORE_TAG = {0x7265616462616b31, 0x617564696f636f72};

typedef struct {
  napi_value self, values[4];
  uint32_t numbers[4];
} call;

static call call_of(napi_env env, napi_callback_info info) {
  call made = {0};
  size_t count = 4;
  napi_get_cb_info(env, info, &count, made.values, &made.self, NULL);
  for (size_t i = 0; i < count && i < 4; i++) napi_get_value_uint32(env, made.values[i], &made.numbers[i]);
  return made;
}

rb_audio *rb_napi_core(napi_env env, napi_value object) {
  void *audio = NULL;
  bool is_core = false;
  napi_check_object_type_tag(env, object, &CORE_TAG, &is_core);
  if (!is_core || napi_unwrap(env, object, &audio) != napi_ok) refuse(env, "not an audio core");
  return audio;
}

/* The frames that a Uint8Array holds, or 0. */
static uint32_t frames_of(napi_env env, napi_value array, int16_t **samples) {
  size_t bytes = 0;
  napi_get_typedarray_info(env, array, NULL, &bytes, (void **)samples, NULL, NULL);
  return (uint32_t)(bytes / 4);
}

static void destroy(napi_env env, void *audio, void *hint) {
  (void)env, (void)hint;
  rb_recording_end(audio);
  free(audio);
}

static napi_value construct(napi_env env, napi_callback_info info) {
  call made = call_of(env, info);
  rb_audio *audio = RB_ALLOCATE(sizeof *audio);
  if (!audio) return refuse(env, "no memory for the audio core");
  if (made.numbers[2] > MAX_BUFFERS || !rb_audio_init(audio, made.numbers[0], made.numbers[1], made.numbers[2])) {
    free(audio);
    return refuse(env, "the audio core needs a rate and from 2 to 128 buffers");
  }
  napi_wrap(env, made.self, audio, destroy, NULL, NULL);
  napi_type_tag_object(env, made.self, &CORE_TAG);
  return made.self;
}

#define METHOD(name, statement)                                        \
  static napi_value js_##name(napi_env env, napi_callback_info info) { \
    call made = call_of(env, info);                                    \
    rb_audio *audio = rb_napi_core(env, made.self);                    \
    napi_value result = NULL;                                          \
    if (audio) statement;                                              \
    return result;                                                     \
  }

static napi_value sent(napi_env env, rb_audio *audio, uint32_t index, napi_value ring) {
  int16_t *samples, *buffers[MAX_BUFFERS];
  if (frames_of(env, ring, &samples) != audio->buffer_count * audio->buffer_frames)
    return refuse(env, "the ring is not of the core's size");
  for (uint32_t i = 0; i < audio->buffer_count; i++) buffers[i] = samples + 2 * i * audio->buffer_frames;
  napi_value value;
  napi_get_boolean(env, rb_audio_sent(audio, index, buffers), &value);
  return value;
}

static void received(napi_env env, rb_audio *audio, napi_value array) {
  int16_t *samples = NULL;
  uint32_t frames = frames_of(env, array, &samples);
  rb_audio_received(audio, samples, frames);
}

static bool is_true(napi_env env, napi_value value) {
  bool flag = false;
  napi_get_value_bool(env, value, &flag);
  return flag;
}

static bool begin_recording(napi_env env, rb_audio *audio, const call *made) {
  return rb_recording_begin(audio, made->numbers[0], made->numbers[1], made->numbers[2], is_true(env, made->values[3]));
}

static uint32_t take_recording(napi_env env, rb_audio *audio, napi_value array) {
  size_t room = 0;
  void *text = NULL;
  napi_get_typedarray_info(env, array, NULL, &room, &text, NULL, NULL);
  return rb_recording_take(audio, text, (uint32_t)room);
}

METHOD(acknowledge, rb_audio_acknowledge(audio))
METHOD(read, napi_create_uint32(env, rb_audio_read(audio, made.numbers[0]), &result))
METHOD(readSegment, napi_create_uint32(env, rb_segment_read(audio, made.numbers[0], made.numbers[1]), &result))
METHOD(playTone, napi_create_uint32(env, rb_audio_play_tone(audio, made.numbers[0], made.numbers[1]), &result))
METHOD(beginStream, napi_create_uint32(env, rb_pcm_begin(audio, is_true(env, made.values[0])), &result))
METHOD(endStream, rb_pcm_end(audio, made.numbers[0]))
METHOD(pause, rb_audio_pause(audio, made.numbers[0]))
METHOD(drop, rb_audio_drop(audio, made.numbers[0]))
METHOD(stop, rb_audio_stop(audio))
METHOD(setGain, rb_audio_set_gain(audio, made.numbers[0]))
METHOD(fence, rb_audio_fence(audio, made.numbers[0]))
METHOD(listen, rb_audio_listen(audio, made.numbers[0]))
METHOD(beginRecording, napi_get_boolean(env, begin_recording(env, audio, &made), &result))
METHOD(collectRecording, rb_recording_collect(audio, is_true(env, made.values[0])))
METHOD(takeRecording, napi_create_uint32(env, take_recording(env, audio, made.values[0]), &result))
METHOD(endRecording, rb_recording_end(audio))
METHOD(sent, result = sent(env, audio, made.numbers[0], made.values[1]))
METHOD(received, received(env, audio, made.values[0]))

#define NAMED(name) {.utf8name = #name, .method = js_##name, .attributes = napi_default_method}

NAPI_MODULE_INIT() {
  const napi_property_descriptor methods[] = {
      NAMED(acknowledge), NAMED(read),   NAMED(readSegment), NAMED(playTone), NAMED(beginStream),
      NAMED(endStream),   NAMED(pause),  NAMED(drop),        NAMED(stop),     NAMED(setGain),
      NAMED(fence),       NAMED(listen), NAMED(sent),        NAMED(received),
      NAMED(beginRecording), NAMED(collectRecording), NAMED(takeRecording), NAMED(endRecording),
  };
  napi_value core;
  size_t count = sizeof methods / sizeof *methods;
  napi_define_class(env, "AudioCore", NAPI_AUTO_LENGTH, construct, NULL, count, methods, &core);
  napi_set_named_property(env, exports, "AudioCore", core);
  rb_napi_export_stream(env, exports);
  rb_napi_export_limits(env, exports);
  rb_napi_export_scanner(env, exports);
  rb_napi_export_records(env, exports);
  return exports;
}
