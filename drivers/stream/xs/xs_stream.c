/* The stream decoder as an XS host object, whose host data is the `rb_stream`. */
#include <stdlib.h>

#include "../native/pump.h"
#include "mc.xs.h"
#include "xsmc.h"

#define STREAM ((rb_stream *)xsmcGetHostDataValidate(xsThis, xs_decoder_destructor))
#define CORE ((rb_audio *)xsmcGetHostDataValidate(xsArg(0), xs_audio_core_destructor))

void xs_decoder_destructor(void *stream) { free(stream); }

void xs_decoder(xsMachine *the) {
  rb_audio *audio = CORE;
  rb_stream *stream = malloc(sizeof *stream);
  if (!stream) xsRangeError("no memory for the decoder");
  rb_stream_start(stream, audio->rate_hz);
  stream->mono = xsmcTest(xsArg(1));
  rb_pcm_begin(audio);
  xsmcSetHostData(xsThis, stream);
}

void xs_decoder_write(xsMachine *the) {
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferReadable(xsArg(0), &bytes, &count);
  if (count > 0 && !rb_stream_write(STREAM, bytes, count)) xsRangeError("the decoder has no room");
}

static void text(xsMachine *the, const char *value) {
  if (value) xsmcSetString(xsResult, (char *)value);
}

void xs_decoder_end_input(xsMachine *the) { rb_stream_end_input(STREAM); }
void xs_decoder_pump(xsMachine *the) { xsmcSetInteger(xsResult, rb_pump(STREAM, CORE)); }
void xs_decoder_duration_ms(xsMachine *the) { xsmcSetNumber(xsResult, STREAM->file.duration_ms); }
void xs_decoder_problem_code(xsMachine *the) { text(the, STREAM->file.problem.code); }
void xs_decoder_problem_message(xsMachine *the) { text(the, STREAM->file.problem.message); }

void xs_decoder_close(xsMachine *the) {
  free(STREAM);
  xsmcSetHostData(xsThis, NULL);
  xsmcSetHostDestructor(xsThis, NULL);
}
