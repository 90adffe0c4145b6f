/* The stream decoder as an XS host object, whose host data is the `rb_decoder`. */
#include <stdlib.h>

#include "../native/pump.h"
#include "mc.xs.h"
#include "xsmc.h"

#define DECODER ((rb_decoder *)xsmcGetHostDataValidate(xsThis, xs_decoder_destructor))
#define CORE ((rb_audio *)xsmcGetHostDataValidate(xsArg(0), xs_audio_core_destructor))

/* The memory of one of each is never freed: later, the heap may have no piece that is large enough. */
static void *_Atomic spare_decoder, *_Atomic spare_resampler;

static void *take_memory(xsMachine *the, void *_Atomic *spare, size_t bytes) {
  void *memory = atomic_exchange(spare, NULL);
  if (!memory && !(memory = malloc(bytes))) xsRangeError("no memory for the decoder");
  return memory;
}

static void give_memory(void *_Atomic *spare, void *memory) {
  if (memory && !atomic_compare_exchange_strong(spare, &(void *){NULL}, memory)) free(memory);
}

void xs_decoder_destructor(void *data) {
  rb_decoder *decoder = data;
  if (!decoder) return;
  rb_stream_close(&decoder->stream);
  give_memory(&spare_resampler, decoder->resampler);
  give_memory(&spare_decoder, decoder);
}

void xs_decoder_reserve(xsMachine *the) {
  give_memory(&spare_decoder, take_memory(the, &spare_decoder, sizeof(rb_decoder)));
  give_memory(&spare_resampler, take_memory(the, &spare_resampler, sizeof(rb_resampler)));
}

void xs_decoder(xsMachine *the) {
  rb_stream_options options = {.output_hz = xsmcToInteger(xsArg(0)), .mono = xsmcTest(xsArg(1))};
  rb_decoder *decoder = take_memory(the, &spare_decoder, sizeof *decoder);
  rb_stream_start(&decoder->stream, &options);
  decoder->resampler = NULL;
  xsmcSetHostData(xsThis, decoder);
}

void xs_decoder_begin(xsMachine *the) {
  uint32_t numbers[5];
  for (int i = 0; i < 5; i++) numbers[i] = xsmcToInteger(xsArg(i));
  rb_decoder_begin(DECODER, numbers);
}

void xs_decoder_write(xsMachine *the) {
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferReadable(xsArg(0), &bytes, &count);
  if (count > 0 && !rb_stream_write(&DECODER->stream, bytes, count)) xsRangeError("the decoder has no room");
}

void xs_decoder_pump(xsMachine *the) {
  rb_decoder *decoder = DECODER;
  if (!decoder->resampler) {
    decoder->resampler = take_memory(the, &spare_resampler, sizeof *decoder->resampler);
    rb_resampler_forget(decoder->resampler);
  }
  xsmcSetInteger(xsResult, rb_pump(decoder, CORE));
}

void xs_decoder_pause(xsMachine *the) {
  rb_decoder *decoder = DECODER;
  rb_pumped pumped = rb_pause(decoder, CORE);
  xsmcSetInteger(xsResult, pumped);
  if (pumped != RB_PUMPED_ENDED) return;
  give_memory(&spare_resampler, decoder->resampler);
  decoder->resampler = NULL;
}

static void text(xsMachine *the, const char *value) {
  if (value) xsmcSetString(xsResult, (char *)value);
}

void xs_decoder_end_input(xsMachine *the) { rb_stream_end_input(&DECODER->stream); }
void xs_decoder_prepare(xsMachine *the) { xsmcSetInteger(xsResult, rb_prepare(DECODER)); }
void xs_decoder_fact(xsMachine *the) { xsmcSetNumber(xsResult, rb_decoder_fact(DECODER, xsmcToInteger(xsArg(0)))); }
void xs_decoder_link(xsMachine *the) { text(the, rb_stream_link(&DECODER->stream)); }
void xs_decoder_problem_code(xsMachine *the) { text(the, DECODER->stream.file.problem.code); }
void xs_decoder_problem_message(xsMachine *the) { text(the, DECODER->stream.file.problem.message); }

void xs_decoder_close(xsMachine *the) {
  xs_decoder_destructor(DECODER);
  xsmcSetHostData(xsThis, NULL);
  xsmcSetHostDestructor(xsThis, NULL);
}
