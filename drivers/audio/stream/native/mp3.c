#include "../../../for_speed.h"

/* The hdr_ functions and HDR_ macros are minimp3's. */
#define MINIMP3_IMPLEMENTATION
#define MINIMP3_ONLY_MP3
#pragma GCC diagnostic push
#ifndef __clang__
/* GCC unrolls a loop over the scale factors further than minimp3's tables let it run, and warns of the extra turn. */
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
#include "mp3.h"
#pragma GCC diagnostic pop

#include "samples.h"

/* Enough for a radio stream joined mid-packet, padding after a tag, or lyrics at the end. */
#define MAX_JUNK_BYTES 65536
/* Every Layer III decoder's output lags by this much; the LAME tag's figures leave it out. */
#define DECODER_DELAY_FRAMES 529

uint64_t rb_tag_bytes(const rb_input *input) {
  const uint8_t *at = rb_peek(input);
  if (rb_has_text(input, 0, "ID3") && rb_available(input) >= 10 && at[3] < 16) {
    bool has_footer = at[5] & 0x10;
    return 10 + ((at[6] & 127) << 21 | (at[7] & 127) << 14 | (at[8] & 127) << 7 | (at[9] & 127)) + 10 * has_footer;
  }
  if (rb_has_text(input, 0, "APETAGEX") && rb_available(input) >= 32) {
    bool is_header = at[23] & 0x20;
    return 32 + (is_header ? rb_unsigned(at + 12, 4, false) : 0);
  }
  return 0;
}

static bool is_layer_3(const uint8_t *header) { return hdr_valid(header) && HDR_GET_LAYER(header) == 1; }

/* 0 unless a Layer III header with a stated bit rate is there. */
static size_t packet_bytes(const uint8_t *header) {
  bool usable = is_layer_3(header) && !HDR_IS_FREE_FORMAT(header);
  return usable ? (size_t)(hdr_frame_bytes(header, 0) + hdr_padding(header)) : 0;
}

bool rb_is_mp3(const rb_input *input) { return rb_available(input) >= HDR_SIZE && packet_bytes(rb_peek(input)) > 0; }

/* Four bytes can look like a header by chance, so one that was not due must lead to another, a tag or the end. */
static bool is_followed(const rb_input *input, size_t bytes) {
  if (rb_available(input) < bytes + HDR_SIZE) return rb_available(input) == bytes;
  return hdr_compare(rb_peek(input), rb_peek(input) + bytes) || rb_has_text(input, bytes, "TAG");
}

/* An encoder's first packet may hold, instead of audio, the file's length and how much of it is filler. */
static bool read_xing(rb_mp3 *mp3, rb_file *file, size_t bytes) {
  const uint8_t *packet = rb_peek(&file->input);
  size_t side_info_bytes = HDR_TEST_MPEG1(packet) ? (HDR_IS_MONO(packet) ? 17 : 32) : (HDR_IS_MONO(packet) ? 9 : 17);
  size_t at = HDR_SIZE + side_info_bytes;
  if (at + 12 > bytes) return false;
  if (!rb_has_text(&file->input, at, "Xing") && !rb_has_text(&file->input, at, "Info")) return false;

  uint8_t fields = packet[at + 7];
  mp3->packets_left = fields & 1 ? rb_unsigned(packet + at + 8, 4, true) : 0;
  at += 8 + (fields & 1 ? 4 : 0) + (fields & 2 ? 4 : 0) + (fields & 4 ? 100 : 0) + (fields & 8 ? 4 : 0);
  bool has_lame_tag = at + 24 <= bytes && packet[at] != 0;
  uint32_t filler = has_lame_tag ? rb_unsigned(packet + at + 21, 3, true) : 0, padding = filler & 0xFFF;
  mp3->delay_frames = has_lame_tag ? (filler >> 12) + DECODER_DELAY_FRAMES : 0;
  mp3->padding_frames = padding > DECODER_DELAY_FRAMES ? padding - DECODER_DELAY_FRAMES : 0;

  /* Files joined end to end have one each, and then the first one's length is not the whole. */
  float frames = (float)mp3->packets_left * hdr_frame_samples(packet) - mp3->delay_frames - mp3->padding_frames;
  file->duration_ms = mp3->has_played || frames < 0 ? 0 : frames * 1000 / hdr_sample_rate_hz(packet);
  mp3dec_init(&mp3->decoder);
  return true;
}

static void trim(rb_mp3 *mp3, rb_block *block, uint32_t packet_frames) {
  block->start = mp3->delay_frames < packet_frames ? mp3->delay_frames : packet_frames;
  mp3->delay_frames -= block->start;
  if (mp3->packets_left > 0) {
    uint64_t later_frames = (uint64_t) --mp3->packets_left * packet_frames;
    uint32_t padding_here = mp3->padding_frames > later_frames ? mp3->padding_frames - later_frames : 0;
    block->end = block->end > padding_here ? block->end - padding_here : 0;
  }
  if (block->start > block->end) block->start = block->end;
}

static rb_step read_packet(rb_mp3 *mp3, rb_file *file, size_t bytes) {
  const uint8_t *packet = rb_peek(&file->input);
  memcpy(mp3->header, packet, HDR_SIZE);
  if (read_xing(mp3, file, bytes)) return rb_skip(&file->input, bytes);

  rb_block *block = &file->block;
  block->samples = mp3->samples;
  mp3dec_frame_info_t info;
  /* None if the packet is damaged, or leans on bits from before the point where the stream was joined. */
  block->end = mp3dec_decode_frame(&mp3->decoder, packet, bytes, block->samples, &info);
  block->rate_hz = hdr_sample_rate_hz(packet);
  if (HDR_IS_MONO(packet)) rb_mono_to_stereo(block->samples, block->end);
  mp3->junk_bytes = block->end ? 0 : mp3->junk_bytes + bytes;
  mp3->has_played |= block->end > 0;
  trim(mp3, block, hdr_frame_samples(packet));
  return rb_skip(&file->input, bytes);
}

static rb_step finish(rb_mp3 *mp3, rb_file *file) {
  if (mp3->has_played && mp3->junk_bytes > MAX_JUNK_BYTES) {
    return rb_fail(file, "bad_audio", "the MP3 file goes on with 64 KiB that is not audio");
  }
  if (mp3->packets_left > 0) return rb_fail(file, "cut_off", "the MP3 file is shorter than its header says");
  if (mp3->has_played) return RB_FILE_ENDS;
  return rb_fail(file, "unsupported_format", mp3->other_format ? mp3->other_format : "the reply is in no known format");
}

static const char *other_format(const uint8_t *header) {
  if (!hdr_valid(header)) return NULL;
  if (!is_layer_3(header)) return "the reply is MPEG audio of Layer I or II, not MP3";
  return HDR_IS_FREE_FORMAT(header) ? "the MP3 file is in free format, with no standard bit rate" : NULL;
}

rb_step rb_mp3_step(rb_mp3 *mp3, rb_file *file) {
  rb_input *input = &file->input;
  size_t available = rb_available(input);
  if (available < RB_TAG_HEADER_BYTES && !input->ended) return RB_NEEDS_BYTES;
  if (available < HDR_SIZE || mp3->junk_bytes > MAX_JUNK_BYTES) return finish(mp3, file);

  if (!mp3->has_played && mp3->junk_bytes == 0) mp3->other_format = other_format(rb_peek(input));
  size_t bytes = packet_bytes(rb_peek(input));
  if (bytes > 0) {
    bool is_due = mp3->header[0] && hdr_compare(mp3->header, rb_peek(input));
    if (available < bytes + (is_due ? 0 : HDR_SIZE) && !input->ended) return RB_NEEDS_BYTES;
    if (is_due && available < bytes) return rb_fail(file, "cut_off", "the MP3 file ends inside a frame");
    if (is_due || is_followed(input, bytes)) return read_packet(mp3, file, bytes);
  }
  /* Three letters are weak evidence of ID3v1, so they count only straight after a packet. */
  uint64_t tag_bytes = mp3->header[0] && rb_has_text(input, 0, "TAG") ? 128 : rb_tag_bytes(input);
  mp3->header[0] = 0;
  if (tag_bytes == 0) mp3->junk_bytes++;
  return rb_skip(input, tag_bytes ? tag_bytes : 1);
}
