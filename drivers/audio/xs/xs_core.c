/* The audio core as an XS host object, whose host data is the `rb_audio`. */
#include <stdlib.h>

#include "../native/audio_core.h"
#include "mc.xs.h"
#include "xsmc.h"

#define MAX_BUFFERS 128
#define CORE ((rb_audio *)xsmcGetHostDataValidate(xsThis, xs_audio_core_destructor))
#define NUMBER(index) ((uint32_t)xsmcToInteger(xsArg(index)))

void xs_audio_core_destructor(void *audio) { free(audio); }

void xs_audio_core(xsMachine *the) {
  uint32_t rate_hz = NUMBER(0), frames = NUMBER(1), count = NUMBER(2);
  rb_audio *audio = RB_ALLOCATE(sizeof *audio);
  if (!audio) xsRangeError("no memory for the audio core");
  xsmcSetHostData(xsThis, audio);
  if (count > MAX_BUFFERS || !rb_audio_init(audio, rate_hz, frames, count))
    xsRangeError("the audio core needs a rate and from 2 to 128 buffers");
}

void xs_audio_core_acknowledge(xsMachine *the) { rb_audio_acknowledge(CORE); }
void xs_audio_core_play_tone(xsMachine *the) { rb_audio_play_tone(CORE, NUMBER(0), NUMBER(1)); }
void xs_audio_core_stop(xsMachine *the) { rb_audio_stop(CORE); }
void xs_audio_core_set_gain(xsMachine *the) { rb_audio_set_gain(CORE, NUMBER(0)); }
void xs_audio_core_fence(xsMachine *the) { rb_audio_fence(CORE, NUMBER(0)); }
void xs_audio_core_listen(xsMachine *the) { rb_audio_listen(CORE, NUMBER(0)); }

void xs_audio_core_read(xsMachine *the) {
  uint32_t value = rb_audio_read(CORE, NUMBER(0));
  xsmcSetNumber(xsResult, value);
}

void xs_audio_core_sent(xsMachine *the) {
  rb_audio *audio = CORE;
  uint32_t index = NUMBER(0);
  int16_t *samples, *buffers[MAX_BUFFERS];
  xsUnsignedValue bytes;
  xsmcGetBufferWritable(xsArg(1), (void **)&samples, &bytes);
  if (bytes != audio->buffer_count * audio->buffer_frames * 4) xsRangeError("the ring is not of the core's size");
  for (uint32_t i = 0; i < audio->buffer_count; i++) buffers[i] = samples + 2 * i * audio->buffer_frames;
  bool notice = rb_audio_sent(audio, index, buffers);
  xsmcSetBoolean(xsResult, notice);
}

void xs_audio_core_received(xsMachine *the) {
  void *samples;
  xsUnsignedValue bytes;
  xsmcGetBufferReadable(xsArg(0), &samples, &bytes);
  rb_audio_received(CORE, samples, bytes / 4);
}
