/* Joins a stream to the audio core's PCM ring, for both bindings. */
#ifndef RB_PUMP_H
#define RB_PUMP_H

#include "../../native/audio_core.h"
#include "stream.h"

#define RB_PUMP_FRAMES 256

/* Repeated in decoder.ts. */
#define RB_DECODER_BYTES 16384

typedef struct {
  rb_stream stream;
  /* Only while it has the ring: from its first pump to its pause. */
  rb_resampler *resampler;
} rb_decoder;

_Static_assert(sizeof(rb_decoder) <= RB_DECODER_BYTES, "what a second decoder is said to need");
_Static_assert(sizeof(rb_decoder) + sizeof(rb_resampler) + sizeof(rb_audio) <= 64 * 1024, "the budget for native buffers");

/* Repeated as `Pumped` in decoder.ts. */
typedef enum { RB_PUMPED_MORE, RB_PUMPED_WANTS_BYTES, RB_PUMPED_FULL, RB_PUMPED_ENDED } rb_pumped;

/* Repeated as `Fact` in decoder.ts. */
typedef enum { RB_DURATION_MS, RB_HAS_AUDIO_YET, RB_HAS_MORE_LINKS } rb_fact;

static inline float rb_decoder_fact(const rb_decoder *decoder, rb_fact fact) {
  const rb_stream *stream = &decoder->stream;
  if (fact == RB_DURATION_MS) return stream->file.duration_ms;
  return fact == RB_HAS_AUDIO_YET ? stream->has_audio : rb_stream_link(stream) && stream->playlist.has_more;
}

/* `numbers` are the arguments of `begin` in decoder.ts. */
static inline void rb_decoder_begin(rb_decoder *decoder, const uint32_t numbers[5]) {
  rb_stream_options options = decoder->stream.options;
  options.spare_bytes = numbers[0];
  options.entry = numbers[1];
  options.label = numbers[2];
  options.rate_hz = numbers[3];
  options.channels = numbers[4];
  rb_stream_close(&decoder->stream);
  rb_stream_start(&decoder->stream, &options);
}

static inline rb_pumped rb_prepare(rb_decoder *decoder) {
  if (rb_stream_prepare(&decoder->stream)) return RB_PUMPED_FULL;
  return decoder->stream.ended ? RB_PUMPED_ENDED : RB_PUMPED_WANTS_BYTES;
}

static inline rb_pumped rb_pump(rb_decoder *decoder, rb_audio *audio) {
  int16_t samples[2 * RB_PUMP_FRAMES];
  if (rb_pcm_room(audio) < RB_PUMP_FRAMES) return RB_PUMPED_FULL;
  size_t frames = rb_stream_read(&decoder->stream, decoder->resampler, samples, RB_PUMP_FRAMES);
  rb_pcm_write(audio, samples, frames);
  if (decoder->stream.ended) return RB_PUMPED_ENDED;
  return frames < RB_PUMP_FRAMES ? RB_PUMPED_WANTS_BYTES : RB_PUMPED_MORE;
}

/* After RB_PUMPED_ENDED the binding takes the resampler back. */
static inline rb_pumped rb_pause(rb_decoder *decoder, rb_audio *audio) {
  int16_t samples[2 * RB_PUMP_FRAMES];
  if (!decoder->resampler || decoder->resampler->taps == 0) return RB_PUMPED_ENDED;
  if (rb_pcm_room(audio) < RB_PUMP_FRAMES) return RB_PUMPED_FULL;
  size_t frames = rb_stream_drain(&decoder->stream, decoder->resampler, samples, RB_PUMP_FRAMES);
  rb_pcm_write(audio, samples, frames);
  return frames < RB_PUMP_FRAMES ? RB_PUMPED_ENDED : RB_PUMPED_MORE;
}

#endif
