/*
 * A file's bytes in, split anywhere; 16-bit stereo at the output's rate out. The work of a call is bounded by
 * RB_INPUT_BYTES and the frames asked for. Only Opus and large FLAC blocks allocate. For one task; never for an
 * interrupt.
 */
#ifndef RB_STREAM_H
#define RB_STREAM_H

#include "flac.h"
#include "format.h"
#include "l16.h"
#include "mp3.h"
#include "ogg_opus.h"
#include "playlist.h"
#include "resampler.h"
#include "wav.h"

/* What the server or the URL calls the file. A signature in the content comes first. Repeated as `Label` in decoder.ts. */
typedef enum { RB_UNLABELLED, RB_LABEL_PLAYLIST, RB_LABEL_FLAC, RB_LABEL_L16, RB_LABEL_L16_BE, RB_LABEL_L16_LE } rb_label;

typedef struct {
  uint32_t output_hz;
  /* For an output that plays one channel: both then carry the mean. */
  bool mono;
  /* The most that it may allocate. */
  size_t spare_bytes;
  rb_label label;
  /* Of L16. */
  uint32_t rate_hz, channels;
  /* Of a playlist: the one to find, counted from 0. */
  uint32_t entry;
} rb_stream_options;

typedef struct {
  rb_stream_options options;
  rb_file file;
  enum { RB_UNDECIDED, RB_WAV, RB_MP3, RB_FLAC, RB_OPUS, RB_L16, RB_PLAYLIST } reading;
  union {
    rb_wav wav;
    rb_mp3 mp3;
    rb_flac flac;
    rb_opus opus;
    rb_l16 l16;
    rb_playlist playlist;
  };
  bool has_audio, has_no_more;
  /* The last frame has been read. `file.problem` says whether the file stopped early. */
  bool ended;
} rb_stream;

/* Begins a file. A stream that has been used must be closed first. */
void rb_stream_start(rb_stream *stream, const rb_stream_options *options);
/* Frees what it allocated. */
void rb_stream_close(rb_stream *stream);

/* Once a read has fallen short, this many bytes fit. Repeated in decoder.ts. */
#define RB_WRITE_BYTES 2048
/* Takes all of the bytes or, if they do not fit, none. */
bool rb_stream_write(rb_stream *stream, const uint8_t *bytes, size_t count);
void rb_stream_end_input(rb_stream *stream);

/* Decodes ahead of the first read. True once it has frames, and more bytes or their end. Otherwise as a short read. */
bool rb_stream_prepare(rb_stream *stream);

/*
 * Returns fewer than `frames` only if it needs more bytes or has ended. The resampler is the caller's, so that streams
 * which take turns need only one. It must be empty at first, and is again after the end.
 */
size_t rb_stream_read(rb_stream *stream, rb_resampler *resampler, int16_t *out, size_t frames);

/* Reads what the resampler holds, for another stream's turn. It is empty once this returns fewer than `frames`. */
size_t rb_stream_drain(const rb_stream *stream, rb_resampler *resampler, int16_t *out, size_t frames);

/* After the end of a playlist, its entry. Otherwise NULL. */
const char *rb_stream_link(const rb_stream *stream);

#endif
