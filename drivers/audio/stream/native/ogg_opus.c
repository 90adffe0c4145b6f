#include "ogg_opus.h"

#include "../../../../dist/opus/opus.h"
#include "samples.h"

#define FULL_RATE_HZ 48000
#define LONGEST_PACKET_FRAMES 5760
#define SHORTEST_FRAME_FRAMES 240
#define HEAD_BYTES 19

/* libopus gives these rates at no cost. Any other is resampled from the next one up. */
static uint32_t decoded_rate_hz(uint32_t output_hz) {
  return output_hz <= 8000 ? 8000 : output_hz <= 16000 ? 16000 : output_hz <= 24000 ? 24000 : FULL_RATE_HZ;
}

/* The borrowed memory holds a packet's samples, and then the decoder. */
static size_t sample_bytes(const rb_file *file) { return 4 * LONGEST_PACKET_FRAMES / (FULL_RATE_HZ / file->block.rate_hz); }

static OpusDecoder *decoder_of(const rb_file *file) { return (void *)((uint8_t *)file->borrowed + sample_bytes(file)); }

static bool begins_with(const rb_opus *opus, const char *text) {
  return opus->packet_bytes >= strlen(text) && memcmp(opus->packet, text, strlen(text)) == 0;
}

static const char *other_format(const rb_opus *opus) {
  if (begins_with(opus, "\001vorbis")) return "the reply is Ogg Vorbis";
  if (begins_with(opus, "\177FLAC")) return "the reply is FLAC inside Ogg";
  if (begins_with(opus, "Speex")) return "the reply is Ogg Speex";
  if (!begins_with(opus, "OpusHead") || opus->packet_bytes < HEAD_BYTES) return "the reply is Ogg with no Opus in it";
  if (opus->packet[8] >> 4) return "the Opus file is of a later version";
  bool is_plain = opus->packet[18] == 0 && opus->packet[9] >= 1 && opus->packet[9] <= 2;
  return is_plain ? NULL : "the Opus file is not plain mono or stereo";
}

static rb_step read_head(rb_opus *opus, rb_file *file) {
  if (other_format(opus)) return rb_fail(file, "unsupported_format", other_format(opus));
  opus->channels = opus->packet[9];
  opus->skipped_left = rb_unsigned(opus->packet + 10, 2, false);
  opus->position = 0;
  file->block.rate_hz = decoded_rate_hz(file->output_hz);
  file->block.is_costly = true;
  if (!rb_borrow(file, sample_bytes(file) + opus_decoder_get_size(opus->channels))) {
    return rb_fail(file, "out_of_memory", "this board has no memory for Opus, which needs PSRAM");
  }
  opus_decoder_init(decoder_of(file), file->block.rate_hz, opus->channels);
  opus_decoder_ctl(decoder_of(file), OPUS_SET_GAIN((int16_t)rb_unsigned(opus->packet + 16, 2, false)));
  opus->place = RB_OPUS_IN_TAGS;
  return RB_ADVANCED;
}

/* Leaves out the encoder's delay, and what the last page says is padding. */
static void trim(rb_opus *opus, rb_block *block) {
  uint32_t factor = FULL_RATE_HZ / block->rate_hz, frames = block->end * factor;
  uint32_t skipped = opus->skipped_left < frames ? opus->skipped_left : frames;
  int64_t granule = opus->ogg.granule;
  if (opus->ogg.is_last && granule >= 0 && granule - opus->position < frames) {
    block->end = granule > opus->position ? (uint32_t)(granule - opus->position) / factor : 0;
  }
  block->start = skipped / factor < block->end ? skipped / factor : block->end;
  opus->skipped_left -= skipped;
  opus->position += frames;
}

static rb_step read_audio(rb_opus *opus, rb_file *file) {
  if (opus->packet_bytes == 0) return RB_ADVANCED;
  if (opus->position == 0 && opus_packet_get_samples_per_frame(opus->packet, FULL_RATE_HZ) < SHORTEST_FRAME_FRAMES) {
    return rb_fail(file, "unsupported_format", "the Opus file has frames of 2.5 ms, too much work for a board");
  }
  int16_t *samples = file->borrowed;
  int frames = opus_decode(decoder_of(file), opus->packet, opus->packet_bytes, samples, sample_bytes(file) / 4, 0);
  if (frames < 0) return rb_fail(file, "bad_audio", "a packet of the Opus file is damaged");
  if (opus->channels == 1) rb_mono_to_stereo(samples, frames);
  rb_offer(file, samples, frames);
  trim(opus, &file->block);
  return RB_ADVANCED;
}

static rb_step read_piece(rb_opus *opus, rb_file *file) {
  const rb_ogg *ogg = &opus->ogg;
  /* Tags may hold a picture, so they are not kept. */
  if (opus->place == RB_OPUS_IN_TAGS) {
    if (ogg->ends_packet) opus->place = RB_OPUS_IN_AUDIO;
    return RB_ADVANCED;
  }
  if (opus->packet_bytes + ogg->piece_bytes > RB_OPUS_PACKET_BYTES) {
    return rb_fail(file, "unsupported_format", "a packet of the Ogg file is larger than Opus needs");
  }
  memcpy(opus->packet + opus->packet_bytes, ogg->piece, ogg->piece_bytes);
  opus->packet_bytes += ogg->piece_bytes;
  if (!ogg->ends_packet) return RB_ADVANCED;
  rb_step step = opus->place == RB_OPUS_AT_HEAD ? read_head(opus, file) : read_audio(opus, file);
  opus->packet_bytes = 0;
  return step;
}

static rb_step start_page(rb_opus *opus, rb_file *file) {
  if (opus->ogg.is_first) {
    opus->place = RB_OPUS_AT_HEAD;
    opus->serial = opus->ogg.serial;
    opus->packet_bytes = 0;
  }
  if (opus->ogg.serial == opus->serial) return RB_ADVANCED;
  return rb_fail(file, "unsupported_format", "the Ogg file has several streams, or lacks its first page");
}

rb_step rb_opus_step(rb_opus *opus, rb_file *file) {
  rb_ogg_event event = rb_ogg_step(&opus->ogg, file);
  if (event == RB_OGG_PAGE) return start_page(opus, file);
  if (event == RB_OGG_PIECE) return read_piece(opus, file);
  if (event != RB_OGG_PAGE_ENDS) return event == RB_OGG_ENDS ? RB_FILE_ENDS : RB_NEEDS_BYTES;
  /* A station's stream begins at any position. */
  if (opus->ogg.granule > 0 && opus->ogg.granule < INT64_MAX / 2) opus->position = opus->ogg.granule;
  return RB_ADVANCED;
}
