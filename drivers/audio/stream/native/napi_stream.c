/* The stream decoder as a Node-API class. */
#include <stdlib.h>

#include "../../native/napi_core.h"
#include "pump.h"

#define MAX_ARGUMENTS 5

typedef struct {
  napi_value self, arguments[MAX_ARGUMENTS];
  uint32_t numbers[MAX_ARGUMENTS];
  /* NULL in the constructor and after `close`. */
  rb_decoder *decoder;
} call;

static call call_of(napi_env env, napi_callback_info info) {
  call made = {0};
  size_t count = MAX_ARGUMENTS;
  napi_get_cb_info(env, info, &count, made.arguments, &made.self, NULL);
  for (size_t i = 0; i < count && i < MAX_ARGUMENTS; i++) napi_get_value_uint32(env, made.arguments[i], &made.numbers[i]);
  napi_unwrap(env, made.self, (void **)&made.decoder);
  return made;
}

static void destroy(napi_env env, void *data, void *hint) {
  (void)env, (void)hint;
  rb_decoder *decoder = data;
  rb_stream_close(&decoder->stream);
  free(decoder->resampler);
  free(decoder);
}

static napi_value construct(napi_env env, napi_callback_info info) {
  call made = call_of(env, info);
  if (made.numbers[0] == 0) return refuse(env, "the decoder needs a rate");
  rb_decoder *decoder = calloc(1, sizeof *decoder);
  if (!decoder) return refuse(env, "no memory for the decoder");
  rb_stream_options options = {.output_hz = made.numbers[0]};
  napi_get_value_bool(env, made.arguments[1], &options.mono);
  rb_stream_start(&decoder->stream, &options);
  napi_wrap(env, made.self, decoder, destroy, NULL, NULL);
  return made.self;
}

static void write_bytes(napi_env env, call made) {
  void *bytes;
  size_t count;
  if (napi_get_buffer_info(env, made.arguments[0], &bytes, &count) != napi_ok) refuse(env, "not bytes");
  else if (count > 0 && !rb_stream_write(&made.decoder->stream, bytes, count)) refuse(env, "the decoder has no room");
}

static void pump(napi_env env, call made, napi_value *result) {
  rb_decoder *decoder = made.decoder;
  rb_audio *audio = rb_napi_core(env, made.arguments[0]);
  if (!audio) return;
  if (!decoder->resampler) decoder->resampler = calloc(1, sizeof *decoder->resampler);
  if (decoder->resampler) napi_create_uint32(env, rb_pump(decoder, audio), result);
  else refuse(env, "no memory for the resampler");
}

static void pause_stream(napi_env env, call made, napi_value *result) {
  rb_audio *audio = rb_napi_core(env, made.arguments[0]);
  if (audio) napi_create_uint32(env, rb_pause(made.decoder, audio), result);
}

static void text(napi_env env, const char *value, napi_value *result) {
  if (value) napi_create_string_utf8(env, value, NAPI_AUTO_LENGTH, result);
}

#define METHOD(name, statement)                                        \
  static napi_value js_##name(napi_env env, napi_callback_info info) { \
    call made = call_of(env, info);                                    \
    napi_value result = NULL;                                          \
    if (!made.decoder) return refuse(env, "the decoder is closed");    \
    statement;                                                         \
    return result;                                                     \
  }

METHOD(begin, rb_decoder_begin(made.decoder, made.numbers))
METHOD(write, write_bytes(env, made))
METHOD(endInput, rb_stream_end_input(&made.decoder->stream))
METHOD(prepare, napi_create_uint32(env, rb_prepare(made.decoder), &result))
METHOD(pump, pump(env, made, &result))
METHOD(pause, pause_stream(env, made, &result))
METHOD(fact, napi_create_double(env, rb_decoder_fact(made.decoder, made.numbers[0]), &result))
METHOD(link, text(env, rb_stream_link(&made.decoder->stream), &result))
METHOD(problemCode, text(env, made.decoder->stream.file.problem.code, &result))
METHOD(problemMessage, text(env, made.decoder->stream.file.problem.message, &result))
METHOD(close, napi_remove_wrap(env, made.self, NULL); destroy(env, made.decoder, NULL))

#define ENTRY(name) {.utf8name = #name, .method = js_##name}

void rb_napi_export_stream(napi_env env, napi_value exports) {
  const napi_property_descriptor methods[] = {
      ENTRY(begin), ENTRY(write), ENTRY(endInput),    ENTRY(prepare),        ENTRY(pump),  ENTRY(pause),
      ENTRY(fact),  ENTRY(link),  ENTRY(problemCode), ENTRY(problemMessage), ENTRY(close),
  };
  napi_value decoder;
  size_t count = sizeof methods / sizeof *methods;
  napi_define_class(env, "Decoder", NAPI_AUTO_LENGTH, construct, NULL, count, methods, &decoder);
  napi_set_named_property(env, exports, "Decoder", decoder);
}
