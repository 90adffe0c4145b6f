#include "ogg.h"

enum { HEADER_BYTES = 27, CRC_OFFSET = 22, FULL_PIECE_BYTES = 255, FIRST_PAGE = 2, LAST_PAGE = 4 };

/* The CRC-32 of each half byte, by the polynomial 0x04C11DB7. */
static const uint32_t NIBBLE_CRCS[16] = {
    0x00000000, 0x04C11DB7, 0x09823B6E, 0x0D4326D9, 0x130476DC, 0x17C56B6B, 0x1A864DB2, 0x1E475005, 0x2608EDB8,
    0x22C9F00F, 0x2F8AD6D6, 0x2B4BCB61, 0x350C9B64, 0x31CD86D3, 0x3C8EA00A, 0x384FBDBD,
};

static void add_to_crc(rb_ogg *ogg, const uint8_t *bytes, size_t count) {
  uint32_t crc = ogg->crc;
  for (size_t i = 0; i < count; i++) {
    crc ^= (uint32_t)bytes[i] << 24;
    crc = crc << 4 ^ NIBBLE_CRCS[crc >> 28];
    crc = crc << 4 ^ NIBBLE_CRCS[crc >> 28];
  }
  ogg->crc = crc;
}

static rb_ogg_event fail(rb_file *file, const char *code, const char *message) {
  rb_fail(file, code, message);
  return RB_OGG_ENDS;
}

static rb_ogg_event await_page(rb_file *file) {
  return file->input.ended ? fail(file, "cut_off", "the Ogg file ends inside a page") : RB_OGG_NEEDS_BYTES;
}

static rb_ogg_event start_page(rb_ogg *ogg, rb_file *file) {
  rb_input *input = &file->input;
  const uint8_t *at = rb_peek(input);
  if (rb_available(input) < HEADER_BYTES && !input->ended) return RB_OGG_NEEDS_BYTES;
  /* What follows the last page is usually a tag. */
  if (rb_available(input) == 0 || (ogg->is_last && !rb_has_text(input, 0, "OggS"))) return RB_OGG_ENDS;
  if (rb_available(input) < HEADER_BYTES) return await_page(file);
  if (!rb_has_text(input, 0, "OggS") || at[4] != 0) return fail(file, "bad_audio", "a page of the Ogg file is damaged");
  size_t count = at[HEADER_BYTES - 1];
  if (rb_available(input) < HEADER_BYTES + count) return await_page(file);
  ogg->is_first = at[5] & FIRST_PAGE;
  ogg->is_last = at[5] & LAST_PAGE;
  ogg->granule = (int64_t)rb_unsigned(at + 6, 8, false);
  ogg->serial = rb_unsigned(at + 14, 4, false);
  ogg->stated_crc = rb_unsigned(at + CRC_OFFSET, 4, false);
  ogg->crc = ogg->next_piece = 0;
  add_to_crc(ogg, at, CRC_OFFSET);
  add_to_crc(ogg, (uint8_t[4]){0}, 4);
  add_to_crc(ogg, at + HEADER_BYTES - 1, 1 + count);
  memcpy(ogg->piece_sizes, at + HEADER_BYTES, count);
  ogg->piece_count = count;
  ogg->is_in_page = true;
  rb_skip(input, HEADER_BYTES + count);
  return RB_OGG_PAGE;
}

rb_ogg_event rb_ogg_step(rb_ogg *ogg, rb_file *file) {
  if (!ogg->is_in_page) return start_page(ogg, file);
  if (ogg->next_piece == ogg->piece_count) {
    ogg->is_in_page = false;
    return ogg->crc == ogg->stated_crc ? RB_OGG_PAGE_ENDS : fail(file, "bad_audio", "a page of the Ogg file fails its CRC");
  }
  size_t bytes = ogg->piece_sizes[ogg->next_piece];
  if (rb_available(&file->input) < bytes) return await_page(file);
  ogg->next_piece++;
  ogg->piece = rb_peek(&file->input);
  ogg->piece_bytes = bytes;
  ogg->ends_packet = bytes < FULL_PIECE_BYTES;
  add_to_crc(ogg, ogg->piece, bytes);
  rb_skip(&file->input, bytes);
  return RB_OGG_PIECE;
}
