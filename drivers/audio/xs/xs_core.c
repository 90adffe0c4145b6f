/* The audio core as an XS host object, whose host data is the `rb_audio`. */
#include <stdlib.h>

#include "../native/recording.h"
#include "mc.xs.h"
#include "xsmc.h"

#define MAX_BUFFERS 128
#define CORE ((rb_audio *)xsmcGetHostDataValidate(xsThis, xs_audio_core_destructor))
#define NUMBER(index) ((uint32_t)xsmcToInteger(xsArg(index)))

void xs_audio_core_destructor(void *audio) {
  if (audio) rb_recording_end(audio);
  free(audio);
}

void xs_audio_core(xsMachine *the) {
  uint32_t rate_hz = NUMBER(0), frames = NUMBER(1), count = NUMBER(2);
  rb_audio *audio = RB_ALLOCATE(sizeof *audio);
  if (!audio) xsRangeError("no memory for the audio core");
  if (count > MAX_BUFFERS || !rb_audio_init(audio, rate_hz, frames, count)) {
    free(audio);
    xsRangeError("the audio core needs a rate and from 2 to 128 buffers");
  }
  xsmcSetHostData(xsThis, audio);
}

void xs_audio_core_acknowledge(xsMachine *the) { rb_audio_acknowledge(CORE); }
void xs_audio_core_read_segment(xsMachine *the) { xsmcSetNumber(xsResult, rb_segment_read(CORE, NUMBER(0), NUMBER(1))); }
void xs_audio_core_play_tone(xsMachine *the) { xsmcSetInteger(xsResult, rb_audio_play_tone(CORE, NUMBER(0), NUMBER(1))); }
void xs_audio_core_begin_stream(xsMachine *the) { xsmcSetInteger(xsResult, rb_pcm_begin(CORE, xsmcTest(xsArg(0)))); }
void xs_audio_core_end_stream(xsMachine *the) { rb_pcm_end(CORE, NUMBER(0)); }
void xs_audio_core_pause(xsMachine *the) { rb_audio_pause(CORE, NUMBER(0)); }
void xs_audio_core_drop(xsMachine *the) { rb_audio_drop(CORE, NUMBER(0)); }
void xs_audio_core_stop(xsMachine *the) { rb_audio_stop(CORE); }
void xs_audio_core_set_gain(xsMachine *the) { rb_audio_set_gain(CORE, NUMBER(0)); }
void xs_audio_core_fence(xsMachine *the) { rb_audio_fence(CORE, NUMBER(0)); }
void xs_audio_core_listen(xsMachine *the) { rb_audio_listen(CORE, NUMBER(0)); }
void xs_audio_core_collect_recording(xsMachine *the) { rb_recording_collect(CORE, xsmcTest(xsArg(0))); }
void xs_audio_core_end_recording(xsMachine *the) { rb_recording_end(CORE); }

void xs_audio_core_begin_recording(xsMachine *the) {
  bool has_begun = rb_recording_begin(CORE, NUMBER(0), NUMBER(1), NUMBER(2), xsmcTest(xsArg(3)));
  xsmcSetBoolean(xsResult, has_begun);
}

void xs_audio_core_take_recording(xsMachine *the) {
  void *text;
  xsUnsignedValue room;
  xsmcGetBufferWritable(xsArg(0), &text, &room);
  uint32_t count = rb_recording_take(CORE, text, room);
  xsmcSetInteger(xsResult, count);
}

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
