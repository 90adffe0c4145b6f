#include "wav.h"

enum { RIFF_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8, PLAIN_FORMAT_BYTES = 16, EXTENSIBLE_FORMAT_BYTES = 40 };
enum { COSTLY_FRAME_BYTES = 32 };
enum { TAG_INTEGER = 1, TAG_FLOAT = 3, TAG_A_LAW = 6, TAG_MU_LAW = 7, TAG_IMA_ADPCM = 0x11, TAG_EXTENSIBLE = 0xFFFE };

bool rb_is_wav(const rb_input *input) {
  bool is_riff = rb_has_text(input, 0, "RIFF") || rb_has_text(input, 0, "RIFX") || rb_has_text(input, 0, "RF64") ||
                 rb_has_text(input, 0, "BW64");
  return is_riff && rb_has_text(input, 8, "WAVE");
}

static uint64_t field(const rb_wav *wav, const rb_file *file, size_t offset, size_t bytes) {
  return rb_unsigned(rb_peek(&file->input) + offset, bytes, wav->layout.big_endian);
}

/* A program that writes to a pipe cannot go back to fill in a size. It leaves one near 2 or 4 GiB. */
static bool is_placeholder(uint64_t size) {
  return (size >= 0x7FFF0000 && size <= 0x8000FFFF) || (size >= 0xFFFF0000 && size <= 0xFFFFFFFF) || size >= INT64_MAX;
}

static rb_step await_header(rb_file *file) {
  return file->input.ended ? rb_fail(file, "cut_off", "the WAV file ends inside its header") : RB_NEEDS_BYTES;
}

static rb_step read_riff_header(rb_wav *wav, rb_file *file) {
  wav->layout.big_endian = rb_has_text(&file->input, 0, "RIFX");
  wav->riff_left_bytes = (int64_t)field(wav, file, 4, 4) - 4;
  wav->place = RB_WAV_IN_CHUNKS;
  return rb_skip(&file->input, RIFF_HEADER_BYTES);
}

static bool find_encoding(uint32_t tag, size_t stride_bytes, rb_encoding *encoding) {
  switch (tag) {
    case TAG_INTEGER: *encoding = RB_INTEGER; return stride_bytes <= 8;
    case TAG_FLOAT: *encoding = RB_FLOAT; return stride_bytes == 4 || stride_bytes == 8;
    case TAG_A_LAW: *encoding = RB_A_LAW; return stride_bytes == 1;
    case TAG_MU_LAW: *encoding = RB_MU_LAW; return stride_bytes == 1;
    default: return false;
  }
}

static const char *other_encoding(uint32_t tag) {
  switch (tag) {
    case 0x02: return "the WAV file holds Microsoft ADPCM, not IMA ADPCM";
    case 0x31: return "the WAV file holds GSM";
    case 0x50:
    case 0x55: return "the WAV file holds MPEG audio, which plays only as a file of its own";
    default: return "the WAV file's samples are not integer PCM, float, A-law, mu-law or IMA ADPCM";
  }
}

static rb_step use_adpcm(rb_wav *wav, rb_file *file, size_t block_bytes, size_t bits) {
  size_t channels = wav->layout.channels;
  if (bits != 4 || channels > 2) {
    return rb_fail(file, "unsupported_format", "the WAV file's IMA ADPCM is not of 4 bits in one or two channels");
  }
  if (block_bytes == 0 || block_bytes % (RB_ADPCM_UNIT_BYTES * channels) != 0) {
    return rb_fail(file, "bad_audio", "the WAV file's ADPCM blocks have an impossible size");
  }
  wav->adpcm = (rb_adpcm){.channels = channels, .block_bytes = block_bytes};
  return RB_ADVANCED;
}

static rb_step read_format(rb_wav *wav, rb_file *file, uint64_t size) {
  if (size < PLAIN_FORMAT_BYTES) return rb_fail(file, "bad_audio", "the WAV file's fmt chunk is too short");
  bool extensible = field(wav, file, 8, 2) == TAG_EXTENSIBLE && size >= EXTENSIBLE_FORMAT_BYTES;
  /* The sub-format is a GUID that begins with the plain tag. sox writes only 16 bits of it big-endian in RIFX. */
  uint32_t tag = extensible ? field(wav, file, 32, 2) | field(wav, file, 34, 2) : field(wav, file, 8, 2);
  size_t channels = field(wav, file, 10, 2), frame_bytes = field(wav, file, 20, 2), bits = field(wav, file, 22, 2);
  if (channels < 1 || channels > RB_MAX_CHANNELS) {
    return rb_fail(file, "unsupported_format", "the WAV file's channel count is outside 1 to 32");
  }
  file->block.rate_hz = field(wav, file, 12, 4);
  if (file->block.rate_hz == 0) return rb_fail(file, "bad_audio", "the WAV file's sample rate is 0");
  rb_layout *layout = &wav->layout;
  layout->channels = channels;
  wav->adpcm.channels = 0;
  if (tag == TAG_IMA_ADPCM) return use_adpcm(wav, file, frame_bytes, bits);
  layout->sample_bytes = (bits + 7) / 8;
  /* Some writers get the frame size wrong, so it counts only for arecord's 24 bits at the bottom of four bytes. */
  layout->stride_bytes = bits == 24 && frame_bytes == 4 * channels ? 4 : layout->sample_bytes;
  if (bits == 0 || !find_encoding(tag, layout->stride_bytes, &layout->encoding)) {
    return rb_fail(file, "unsupported_format", other_encoding(tag));
  }
  file->block.is_costly = channels * layout->stride_bytes > COSTLY_FRAME_BYTES;
  if (channels > 2) rb_layout_place(layout, extensible ? field(wav, file, 28, 4) : 0);
  return RB_ADVANCED;
}

/* The fact chunk counts only if it ends within the last block: a program that writes to a pipe cannot fill it in. */
static uint64_t count_adpcm_frames(const rb_wav *wav) {
  if (!wav->length_known) return UINT64_MAX;
  uint64_t frames = rb_adpcm_frames(&wav->adpcm, wav->data_left_bytes), stated = wav->left_frames;
  bool is_plausible = stated <= frames && frames - stated < rb_adpcm_frames(&wav->adpcm, wav->adpcm.block_bytes);
  return stated > 0 && is_plausible ? stated : frames;
}

static rb_step begin_data(rb_wav *wav, rb_file *file, uint64_t size) {
  if (wav->layout.channels == 0) return rb_fail(file, "bad_audio", "the WAV file has no fmt chunk before its samples");
  if (!wav->is_rf64 || size != UINT32_MAX) wav->data_left_bytes = size;
  /* A size of 0 is a placeholder too, unless the file is known to go on with other chunks. */
  bool chunks_follow = wav->riff_left_bytes > CHUNK_HEADER_BYTES && wav->riff_left_bytes < 0x7FFF0000;
  wav->length_known = wav->data_left_bytes ? !is_placeholder(wav->data_left_bytes) : chunks_follow;
  if (wav->adpcm.channels) wav->left_frames = count_adpcm_frames(wav);
  if (wav->length_known) {
    float frames = wav->adpcm.channels ? (float)wav->left_frames
                                       : (float)wav->data_left_bytes / (wav->layout.channels * wav->layout.stride_bytes);
    file->duration_ms = frames * 1000 / file->block.rate_hz;
  }
  wav->place = RB_WAV_IN_DATA;
  return rb_skip(&file->input, CHUNK_HEADER_BYTES);
}

static rb_step read_chunk(rb_wav *wav, rb_file *file) {
  rb_input *input = &file->input;
  if (rb_available(input) < CHUNK_HEADER_BYTES) return await_header(file);
  /* A zero pads a chunk of odd size, though not every writer adds it. */
  bool is_pad = wav->after_odd_chunk && rb_peek(input)[0] == 0;
  wav->after_odd_chunk = false;
  if (is_pad) return rb_skip(input, 1);

  uint64_t size = field(wav, file, 4, 4);
  if (rb_has_text(input, 0, "data")) return begin_data(wav, file, size);

  size_t looked_at_bytes = size < EXTENSIBLE_FORMAT_BYTES ? size : EXTENSIBLE_FORMAT_BYTES;
  if (rb_available(input) < CHUNK_HEADER_BYTES + looked_at_bytes) return await_header(file);
  if (rb_peek(input)[0] < ' ') return rb_fail(file, "bad_audio", "the WAV file's chunks are damaged");
  if (rb_has_text(input, 0, "fmt ") && read_format(wav, file, size) == RB_FILE_ENDS) return RB_FILE_ENDS;
  if (rb_has_text(input, 0, "fact") && size >= 4) wav->left_frames = field(wav, file, 8, 4);
  if (rb_has_text(input, 0, "ds64") && size >= 16) {
    wav->is_rf64 = true;
    wav->data_left_bytes = field(wav, file, 16, 8);
  }
  wav->riff_left_bytes -= CHUNK_HEADER_BYTES + size + (size & 1);
  wav->after_odd_chunk = size & 1;
  return rb_skip(input, CHUNK_HEADER_BYTES + size);
}

static size_t decode_adpcm(rb_wav *wav, const uint8_t *bytes, size_t units) {
  size_t channels = wav->adpcm.channels, frames = 0;
  for (size_t i = 0; i < units; i++) {
    frames += rb_adpcm_decode(&wav->adpcm, bytes + i * channels * RB_ADPCM_UNIT_BYTES, wav->samples + frames * channels);
  }
  if (frames > wav->left_frames) frames = wav->left_frames;
  wav->left_frames -= frames;
  if (channels == 1) rb_mono_to_stereo(wav->samples, frames);
  return frames;
}

/* A unit is a frame or, of ADPCM, a header or a group for each channel. */
static rb_step read_samples(rb_wav *wav, rb_file *file) {
  bool is_adpcm = wav->adpcm.channels > 0;
  size_t unit_bytes = wav->layout.channels * (is_adpcm ? RB_ADPCM_UNIT_BYTES : wav->layout.stride_bytes);
  size_t most = is_adpcm ? RB_BLOCK_FRAMES / RB_ADPCM_GROUP_FRAMES : RB_BLOCK_FRAMES, bytes = rb_available(&file->input);
  if (wav->length_known && wav->data_left_bytes < unit_bytes) return RB_FILE_ENDS;
  if (wav->length_known && wav->data_left_bytes < bytes) bytes = wav->data_left_bytes;
  size_t units = bytes / unit_bytes < most ? bytes / unit_bytes : most;
  if (units == 0) {
    if (!file->input.ended) return RB_NEEDS_BYTES;
    return wav->length_known ? rb_fail(file, "cut_off", "the WAV file is shorter than its header says") : RB_FILE_ENDS;
  }
  if (!is_adpcm) rb_samples_to_stereo(&wav->layout, rb_peek(&file->input), units, wav->samples);
  rb_offer(file, wav->samples, is_adpcm ? decode_adpcm(wav, rb_peek(&file->input), units) : units);
  if (wav->length_known) wav->data_left_bytes -= units * unit_bytes;
  return rb_skip(&file->input, units * unit_bytes);
}

rb_step rb_wav_step(rb_wav *wav, rb_file *file) {
  if (wav->place == RB_WAV_AT_START) return read_riff_header(wav, file);
  return wav->place == RB_WAV_IN_CHUNKS ? read_chunk(wav, file) : read_samples(wav, file);
}
