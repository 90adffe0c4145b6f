#include "stream.h"

#include <stdlib.h>

#define MIN_RATE_HZ 1000

void rb_stream_start(rb_stream *stream, const rb_stream_options *options) {
  memset(stream, 0, sizeof *stream);
  stream->options = *options;
  stream->file.output_hz = options->output_hz;
  stream->file.spare_bytes = options->spare_bytes;
}

static void give_back(rb_file *file) {
  free(file->borrowed);
  file->borrowed = NULL;
  file->borrowed_bytes = 0;
}

void rb_stream_close(rb_stream *stream) { give_back(&stream->file); }

void *rb_borrow(rb_file *file, size_t bytes) {
  if (bytes <= file->borrowed_bytes) return file->borrowed;
  give_back(file);
  if (bytes <= file->spare_bytes && (file->borrowed = malloc(bytes))) file->borrowed_bytes = bytes;
  return file->borrowed;
}

bool rb_stream_write(rb_stream *stream, const uint8_t *bytes, size_t count) {
  rb_input *input = &stream->file.input;
  size_t kept = rb_available(input);
  if (count > RB_INPUT_BYTES - kept) return false;
  memmove(input->bytes, rb_peek(input), kept);
  memcpy(input->bytes + kept, bytes, count);
  input->start = 0;
  input->end = kept + count;
  uint64_t owed_bytes = input->skip_bytes;
  input->skip_bytes = 0;
  rb_skip(input, owed_bytes);
  return true;
}

void rb_stream_end_input(rb_stream *stream) { stream->file.input.ended = true; }

/* What people most often send by mistake. */
static const char *other_format(const rb_input *input) {
  static const struct {
    size_t offset;
    const char *signature, *message;
  } formats[] = {
      {4, "ftyp", "the reply is MP4 or M4A"},
      {0, "ADIF", "the reply is AAC"},
      {0, "\x1A\x45\xDF\xA3", "the reply is WebM or Matroska"},
      {0, "\x30\x26\xB2\x75", "the reply is WMA"},
      {8, "AIF", "the reply is AIFF"},
      {0, ".snd", "the reply is Sun AU"},
      {0, "caff", "the reply is CAF"},
      {0, "#!AMR", "the reply is AMR"},
      {0, "wvpk", "the reply is WavPack"},
      {0, "MAC ", "the reply is Monkey's Audio"},
      {0, "MThd", "the reply is MIDI"},
  };
  for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
    if (rb_has_text(input, formats[i].offset, formats[i].signature)) return formats[i].message;
  }
  return NULL;
}

/* Two bytes are weak evidence, so this comes after all else. */
static const char *other_frames(const rb_input *input) {
  if (rb_has_text(input, 0, "\xFF\xF1") || rb_has_text(input, 0, "\xFF\xF9")) return "the reply is AAC";
  return rb_has_text(input, 0, "\x0B\x77") ? "the reply is AC-3" : NULL;
}

static rb_step use_reader(rb_stream *stream, int reading) {
  stream->reading = reading;
  return RB_ADVANCED;
}

static rb_step choose_by_label(rb_stream *stream) {
  const rb_stream_options *options = &stream->options;
  rb_file *file = &stream->file;
  rb_label label = options->label;
  if (label >= RB_LABEL_L16) {
    stream->reading = RB_L16;
    return rb_l16_start(&stream->l16, file, options->rate_hz, options->channels, label != RB_LABEL_L16_LE, label != RB_LABEL_L16);
  }
  if (rb_is_flac(&file->input)) return use_reader(stream, RB_FLAC);
  rb_text_encoding encoding = rb_text_encoding_of(&file->input, label == RB_LABEL_PLAYLIST);
  if (encoding != RB_NOT_TEXT) {
    stream->playlist.encoding = encoding;
    stream->playlist.is_labelled = label == RB_LABEL_PLAYLIST;
    stream->playlist.entries_to_skip = options->entry;
    return use_reader(stream, RB_PLAYLIST);
  }
  if (other_frames(&file->input)) return rb_fail(file, "unsupported_format", other_frames(&file->input));
  /* Neither a stream that is joined part-way nor MP3 has a signature. Their readers look for frames. */
  return use_reader(stream, label == RB_LABEL_FLAC && !rb_is_mp3(&file->input) ? RB_FLAC : RB_MP3);
}

static rb_step choose_reader(rb_stream *stream) {
  rb_input *input = &stream->file.input;
  if (rb_available(input) < RB_TAG_HEADER_BYTES && !input->ended) return RB_NEEDS_BYTES;
  if (input->skip_bytes > 0) return rb_fail(&stream->file, "cut_off", "the file ends inside its tag");
  if (rb_available(input) == 0) return RB_FILE_ENDS;
  if (rb_tag_bytes(input)) return rb_skip(input, rb_tag_bytes(input));
  if (rb_is_wav(input)) return use_reader(stream, RB_WAV);
  if (rb_has_text(input, 0, "fLaC")) return use_reader(stream, RB_FLAC);
  if (rb_has_text(input, 0, "OggS")) return use_reader(stream, RB_OPUS);
  if (other_format(input)) return rb_fail(&stream->file, "unsupported_format", other_format(input));
  return choose_by_label(stream);
}

static rb_step step_reader(rb_stream *stream) {
  switch (stream->reading) {
    case RB_WAV: return rb_wav_step(&stream->wav, &stream->file);
    case RB_MP3: return rb_mp3_step(&stream->mp3, &stream->file);
    case RB_FLAC: return rb_flac_step(&stream->flac, &stream->file);
    case RB_OPUS: return rb_opus_step(&stream->opus, &stream->file);
    case RB_L16: return rb_l16_step(&stream->l16, &stream->file);
    case RB_PLAYLIST: return rb_playlist_step(&stream->playlist, &stream->file);
    default: return choose_reader(stream);
  }
}

/* Until the block has frames or the file no more. False if that needs more bytes. */
static bool read_on(rb_stream *stream) {
  rb_file *file = &stream->file;
  while (file->block.start == file->block.end && !stream->has_no_more) {
    rb_step step = step_reader(stream);
    uint32_t rate_hz = file->block.rate_hz;
    if (rate_hz != 0 && (rate_hz < MIN_RATE_HZ || rate_hz > RB_MAX_DOWNSAMPLING * file->output_hz)) {
      file->block.start = file->block.end;
      step = rb_fail(file, "unsupported_format", "the sample rate is under 1 kHz, or over 12 times the output's");
    }
    if (step == RB_NEEDS_BYTES) return false;
    stream->has_no_more = step == RB_FILE_ENDS;
  }
  stream->has_audio |= file->block.start < file->block.end;
  return true;
}

static void end(rb_stream *stream) {
  stream->ended = true;
  if (stream->has_audio || stream->file.problem.code || rb_stream_link(stream)) return;
  rb_fail(&stream->file, "bad_audio", "the reply holds no audio");
}

bool rb_stream_prepare(rb_stream *stream) {
  const rb_input *input = &stream->file.input;
  if (!read_on(stream)) return false;
  if (stream->has_no_more) end(stream);
  return !stream->ended && (input->ended || rb_available(input) > RB_INPUT_BYTES - RB_WRITE_BYTES);
}

static size_t mixed(const rb_stream *stream, int16_t *out, size_t frames) {
  for (size_t i = 0; stream->options.mono && i < 2 * frames; i += 2) out[i] = out[i + 1] = (out[i] + out[i + 1]) / 2;
  return frames;
}

static size_t drain(rb_resampler *resampler, int16_t *out, size_t frames) {
  size_t done = 0;
  while (done < frames && resampler->from_hz != 0) {
    size_t made = rb_resampler_drain(resampler, out + 2 * done, frames - done);
    if (made == 0 && resampler->tail_frames == 0) rb_resampler_forget(resampler);
    done += made;
  }
  return done;
}

size_t rb_stream_drain(const rb_stream *stream, rb_resampler *resampler, int16_t *out, size_t frames) {
  return mixed(stream, out, drain(resampler, out, frames));
}

size_t rb_stream_read(rb_stream *stream, rb_resampler *resampler, int16_t *out, size_t frames) {
  rb_block *block = &stream->file.block;
  size_t done = 0;
  while (done < frames && !stream->ended) {
    size_t waiting = block->end - block->start;
    bool rate_changes = waiting > 0 && block->rate_hz != resampler->from_hz;
    if (rate_changes || stream->has_no_more) {
      done += drain(resampler, out + 2 * done, frames - done);
      if (resampler->from_hz != 0) continue;
      if (rate_changes) rb_resampler_start(resampler, block->rate_hz, stream->file.output_hz, block->is_costly);
      else end(stream);
      continue;
    }
    const int16_t *samples = waiting > 0 ? block->samples + 2 * block->start : out;
    size_t made = rb_resample(resampler, samples, &waiting, out + 2 * done, frames - done);
    block->start += waiting;
    done += made;
    if (made == 0 && !read_on(stream)) break;
  }
  return mixed(stream, out, done);
}

const char *rb_stream_link(const rb_stream *stream) {
  bool has_link = stream->reading == RB_PLAYLIST && !stream->file.problem.code && stream->playlist.link[0];
  return has_link ? stream->playlist.link : NULL;
}
