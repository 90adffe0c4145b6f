#include "../../../for_speed.h"

#include "flac.h"

#include "mp3.h"

enum { MARKER_BYTES = 4, METADATA_HEADER_BYTES = 4, STREAMINFO = 0, STREAMINFO_BYTES = 34, FORBIDDEN_METADATA = 127 };
/* More than the largest packet of the subset, in stereo. */
#define MAX_JUNK_BYTES 131072
#define SUBSET_ORDER 12
#define SUBWOOFER 3

bool rb_is_flac(const rb_input *input) {
  return rb_has_text(input, 0, "fLaC") || rb_flac_read_header(input, &(rb_flac_header){0});
}

static rb_step await_metadata(rb_file *file) {
  return file->input.ended ? rb_fail(file, "cut_off", "the FLAC file ends inside its metadata") : RB_NEEDS_BYTES;
}

static rb_step read_metadata(rb_flac *flac, rb_file *file) {
  rb_input *input = &file->input;
  const uint8_t *at = rb_peek(input);
  if (rb_available(input) < METADATA_HEADER_BYTES) return await_metadata(file);
  uint32_t type = at[0] & 127, size = rb_unsigned(at + 1, 3, true);
  if (type == FORBIDDEN_METADATA || (type == STREAMINFO && size != STREAMINFO_BYTES)) {
    return rb_fail(file, "bad_audio", "the FLAC file's metadata is damaged");
  }
  if (type == STREAMINFO) {
    if (rb_available(input) < METADATA_HEADER_BYTES + STREAMINFO_BYTES) return await_metadata(file);
    uint64_t fields = rb_unsigned(at + 14, 8, true);
    /* Files joined end to end have one each, and then the first one's length is not the whole. */
    bool is_first = flac->rate_hz == 0;
    flac->rate_hz = fields >> 44;
    flac->bits = (fields >> 36 & 31) + 1;
    flac->left_frames = fields & 0xFFFFFFFFF;
    flac->has_length = flac->left_frames > 0;
    file->duration_ms = is_first && flac->rate_hz ? (float)flac->left_frames * 1000 / flac->rate_hz : 0;
  }
  if (at[0] & 128) flac->place = RB_FLAC_BETWEEN_PACKETS;
  return rb_skip(input, METADATA_HEADER_BYTES + size);
}

static void place_channels(rb_flac *flac, size_t channels) {
  /* WAV's masks for the positions that RFC 9639 gives each count. */
  static const uint16_t masks[] = {[3] = 0x7, 0x33, 0x37, 0x3F, 0x70F, 0x63F};
  if (channels == flac->layout.channels) return;
  flac->layout.channels = channels;
  rb_layout_place(&flac->layout, masks[channels]);
}

static rb_step start_packet(rb_flac *flac, rb_file *file, rb_flac_header *header) {
  if (header->rate_hz == 0) header->rate_hz = flac->rate_hz;
  if (header->bits == 0) header->bits = flac->bits;
  if (header->rate_hz == 0 || header->bits == 0) return rb_fail(file, "bad_audio", "the FLAC file has no STREAMINFO");
  if (header->bits > RB_FLAC_MAX_BITS) return rb_fail(file, "unsupported_format", "the FLAC file has more than 24 bits");
  if (header->bits > 16 && header->channels > 6) {
    return rb_fail(file, "unsupported_format", "the FLAC file has over 6 channels of over 16 bits, too much work for a board");
  }
  size_t bytes = header->block_frames * (header->channels == 1 ? sizeof *flac->mono : sizeof *flac->pairs);
  flac->pairs = bytes <= sizeof flac->own ? flac->own : rb_borrow(file, bytes);
  if (!flac->pairs) return rb_fail(file, "out_of_memory", "this board has no memory for the FLAC file's blocks");
  if (header->channels > 2) {
    place_channels(flac, header->channels);
    memset(flac->pairs, 0, bytes);
  }
  flac->packet.unwanted_channels = header->channels >= 6 ? 1 << SUBWOOFER : 0;
  rb_flac_frame_start(&flac->packet, header, &file->input);
  flac->place = RB_FLAC_IN_PACKET;
  return RB_ADVANCED;
}

static rb_step finish(const rb_flac *flac, rb_file *file) {
  if (flac->left_frames > 0) return rb_fail(file, "cut_off", "the FLAC file is shorter than its header says");
  return flac->is_in_step ? RB_FILE_ENDS : rb_fail(file, "bad_audio", "the reply has no whole FLAC frame");
}

static rb_step find_packet(rb_flac *flac, rb_file *file) {
  rb_input *input = &file->input;
  rb_flac_header header;
  if (rb_available(input) < RB_TAG_HEADER_BYTES && !input->ended) return RB_NEEDS_BYTES;
  if (rb_available(input) == 0 || flac->junk_bytes > MAX_JUNK_BYTES) return finish(flac, file);
  if (rb_flac_read_header(input, &header)) return start_packet(flac, file, &header);
  if (rb_has_text(input, 0, "fLaC")) {
    if (flac->left_frames > 0) return finish(flac, file);
    flac->place = RB_FLAC_IN_METADATA;
    flac->is_in_step = true;
    return rb_skip(input, MARKER_BYTES);
  }
  if (!flac->is_in_step) return flac->junk_bytes++, rb_skip(input, 1);
  /* Taggers add their tags to FLAC files too. */
  uint64_t tag_bytes = rb_has_text(input, 0, "TAG") ? 128 : rb_tag_bytes(input);
  if (tag_bytes) return rb_skip(input, tag_bytes);
  if (flac->has_length && flac->left_frames == 0) return RB_FILE_ENDS;
  if (rb_available(input) < RB_FLAC_HEADER_BYTES) return rb_fail(file, "cut_off", "the FLAC file ends inside a frame");
  return rb_fail(file, "bad_audio", "a frame of the FLAC file has a damaged header");
}

/* The top 16 of a sample's bits, where `spare_bits` is 32 less their count. */
RB_SPECIALISED int16_t narrowed(int32_t sample, uint32_t spare_bits) { return (int16_t)((uint32_t)sample << spare_bits >> 16); }

RB_SPECIALISED void store_second(const rb_flac_frame *packet, rb_flac_stereo stereo, rb_flac_pair *pair) {
  uint32_t spare_bits = 32 - packet->header.bits, wasted_bits = packet->wasted_bits;
  for (const int32_t *run = rb_flac_run(packet), *end = run + packet->count; run < end; run++, pair++) {
    int32_t left = pair->coded, right = (int32_t)((uint32_t)*run << wasted_bits);
    rb_flac_unmix(stereo, &left, &right);
    pair->sides[0] = narrowed(left, spare_bits);
    pair->sides[1] = narrowed(right, spare_bits);
  }
}

/* The weights of a side add up to no more than one, so the sums fit. */
static void mix_in(const rb_flac *flac, rb_flac_pair *pairs) {
  const rb_flac_frame *packet = &flac->packet;
  const int32_t *run = rb_flac_run(packet);
  uint32_t spare_bits = 32 - packet->header.bits + packet->wasted_bits, count = packet->count;
  for (int side = 0; side < 2; side++) {
    int32_t weight = flac->layout.mix[packet->channel][side];
    if (weight == 0) continue;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++) pairs[i].sides[side] += narrowed(run[i], spare_bits) * weight >> 15;
  }
}

static void store_run(rb_flac *flac) {
  const rb_flac_frame *packet = &flac->packet;
  const int32_t *run = rb_flac_run(packet);
  uint32_t count = packet->count, wasted_bits = packet->wasted_bits;
  if (packet->header.channels == 1) {
    int16_t *mono = flac->mono + packet->first;
    for (uint32_t i = 0; i < count; i++) mono[i] = narrowed(run[i], 32 - packet->header.bits + wasted_bits);
    return;
  }
  rb_flac_pair *pairs = flac->pairs + packet->first;
  if (packet->header.channels > 2) mix_in(flac, pairs);
  else if (packet->channel == 0) {
    for (uint32_t i = 0; i < count; i++) pairs[i].coded = (int32_t)((uint32_t)run[i] << wasted_bits);
  } else if (packet->header.stereo == RB_LEFT_SIDE) store_second(packet, RB_LEFT_SIDE, pairs);
  else if (packet->header.stereo == RB_SIDE_RIGHT) store_second(packet, RB_SIDE_RIGHT, pairs);
  else if (packet->header.stereo == RB_MID_SIDE) store_second(packet, RB_MID_SIDE, pairs);
  else store_second(packet, RB_INDEPENDENT, pairs);
}

static rb_step offer_packet(rb_flac *flac, rb_file *file) {
  const rb_flac_header *header = &flac->packet.header;
  flac->is_in_step = true;
  flac->left_frames -= header->block_frames < flac->left_frames ? header->block_frames : flac->left_frames;
  flac->spread_frames = 0;
  flac->place = header->channels == 1 ? RB_FLAC_SPREADING_MONO : RB_FLAC_BETWEEN_PACKETS;
  file->block.rate_hz = header->rate_hz;
  file->block.is_costly |= header->channels > 2;
  if (header->channels > 1) rb_offer(file, flac->pairs->sides, header->block_frames);
  return RB_ADVANCED;
}

static rb_step read_packet(rb_flac *flac, rb_file *file) {
  rb_flac_progress progress = rb_flac_frame_step(&flac->packet, &file->input);
  if (progress == RB_FLAC_WHOLE) return offer_packet(flac, file);
  if (progress == RB_FLAC_NEEDS_BYTES) {
    return file->input.ended ? rb_fail(file, "cut_off", "the FLAC file ends inside a frame") : RB_NEEDS_BYTES;
  }
  if (progress == RB_FLAC_RUN) {
    bool is_beyond_subset = flac->packet.order > SUBSET_ORDER && flac->packet.header.rate_hz <= 48000;
    if (is_beyond_subset && flac->packet.header.channels > 2) {
      return rb_fail(file, "unsupported_format", "the FLAC file has over 2 channels, and is outside the streamable subset");
    }
    file->block.is_costly |= is_beyond_subset;
    store_run(flac);
    return RB_ADVANCED;
  }
  flac->place = RB_FLAC_BETWEEN_PACKETS;
  if (!flac->is_in_step) return RB_ADVANCED;
  const char *what = progress == RB_FLAC_DAMAGED ? "a frame of the FLAC file is damaged" : "a frame of the FLAC file fails its CRC";
  return rb_fail(file, "bad_audio", what);
}

static rb_step spread_mono(rb_flac *flac, rb_file *file) {
  uint32_t frames = flac->packet.header.block_frames - flac->spread_frames;
  if (frames > RB_FLAC_MONO_PIECE_FRAMES) frames = RB_FLAC_MONO_PIECE_FRAMES;
  else flac->place = RB_FLAC_BETWEEN_PACKETS;
  const int16_t *mono = flac->mono + flac->spread_frames;
  for (uint32_t i = 0; i < frames; i++) flac->piece[2 * i] = flac->piece[2 * i + 1] = mono[i];
  flac->spread_frames += frames;
  rb_offer(file, flac->piece, frames);
  return RB_ADVANCED;
}

rb_step rb_flac_step(rb_flac *flac, rb_file *file) {
  if (flac->place == RB_FLAC_IN_PACKET) return read_packet(flac, file);
  if (flac->place == RB_FLAC_SPREADING_MONO) return spread_mono(flac, file);
  return flac->place == RB_FLAC_IN_METADATA ? read_metadata(flac, file) : find_packet(flac, file);
}
