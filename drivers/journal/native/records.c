#include "records.h"

#include <string.h>

#define FORMAT 1
#define ERASED 0xFF

enum { FORMAT_AT = 2, STATE_AT = 3, SERIAL_AT = 4, CRC_AT = 8 };

static uint32_t word_at(const uint8_t *bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void put_word(uint8_t *bytes, uint32_t word) {
  for (int index = 0; index < 4; index++) bytes[index] = (uint8_t)(word >> 8 * index);
}

#define CRC_BIT(crc) ((crc) >> 1 ^ ((crc) & 1 ? 0xEDB88320u : 0))
#define CRC_NIBBLE(value) CRC_BIT(CRC_BIT(CRC_BIT(CRC_BIT(value##u))))

static uint32_t crc_with(uint32_t crc, const uint8_t *bytes, size_t count) {
  static const uint32_t table[16] = {
      CRC_NIBBLE(0), CRC_NIBBLE(1), CRC_NIBBLE(2),  CRC_NIBBLE(3),  CRC_NIBBLE(4),  CRC_NIBBLE(5),  CRC_NIBBLE(6),  CRC_NIBBLE(7),
      CRC_NIBBLE(8), CRC_NIBBLE(9), CRC_NIBBLE(10), CRC_NIBBLE(11), CRC_NIBBLE(12), CRC_NIBBLE(13), CRC_NIBBLE(14), CRC_NIBBLE(15),
  };
  for (size_t index = 0; index < count; index++) {
    crc ^= bytes[index];
    crc = crc >> 4 ^ table[crc & 15];
    crc = crc >> 4 ^ table[crc & 15];
  }
  return crc;
}

static uint32_t crc_of(const uint8_t *record, size_t text_bytes) {
  uint32_t crc = crc_with(crc_with(~0u, record, STATE_AT), record + SERIAL_AT, 4);
  return ~crc_with(crc, record + RB_RECORD_HEADER_BYTES, text_bytes);
}

/* By its header alone, which is quick. 0 if that is no header. */
static size_t claimed_bytes(const uint8_t *flash, uint32_t at) {
  size_t room = RB_BLOCK_BYTES - at % RB_BLOCK_BYTES;
  if (room <= RB_RECORD_HEADER_BYTES || flash[at + FORMAT_AT] != FORMAT) return 0;
  size_t count = flash[at] | (size_t)flash[at + 1] << 8;
  return count <= room - RB_RECORD_HEADER_BYTES ? count : 0;
}

void rb_record_seal(uint8_t *record, size_t text_bytes, uint32_t serial, bool is_open) {
  put_word(record, (uint32_t)text_bytes);
  record[FORMAT_AT] = FORMAT;
  record[STATE_AT] = is_open ? ERASED : 0;
  put_word(record + SERIAL_AT, serial);
  put_word(record + CRC_AT, crc_of(record, text_bytes));
}

size_t rb_record_text_bytes(const uint8_t *flash, uint32_t at) {
  size_t count = claimed_bytes(flash, at);
  return count > 0 && crc_of(flash + at, count) == word_at(flash + at + CRC_AT) ? count : 0;
}

uint32_t rb_ring_end(rb_ring ring) {
  int32_t newest = rb_ring_find(ring, ring.to, UINT32_MAX, 0, "");
  if (newest < 0) return ring.from;
  uint32_t end = (uint32_t)newest + RB_RECORD_HEADER_BYTES + claimed_bytes(ring.flash, (uint32_t)newest);
  uint32_t next_block = (uint32_t)newest - (uint32_t)newest % RB_BLOCK_BYTES + RB_BLOCK_BYTES;
  /* A torn write has left programmed bits, which cannot be written over. */
  for (uint32_t at = end; at < next_block; at++)
    if (ring.flash[at] != ERASED) return next_block;
  return end;
}

static bool has_cell(const uint8_t *text, size_t count, int column, const char *wanted) {
  const uint8_t *end = text + count, *cell = text + 1;
  for (; column > 0 && cell < end; cell++) column -= *cell == ',';
  if (++cell > end) return false;
  for (;; wanted++) {
    const uint8_t *letter = cell;
    while (*wanted && *wanted != '\n' && letter < end && *letter == (uint8_t)*wanted) letter++, wanted++;
    if (!*wanted || *wanted == '\n') return true;
    if (!(wanted = strchr(wanted, '\n'))) return false;
  }
}

/* The last match in one block that is whole. Only matches are checked, the last first. */
static int32_t find_in_block(const uint8_t *flash, uint32_t block, uint32_t before, int column, const char *wanted) {
  for (uint32_t end = block + RB_BLOCK_BYTES;;) {
    int32_t found = -1;
    size_t count;
    for (uint32_t at = block; at < end && (count = claimed_bytes(flash, at)); at += RB_RECORD_HEADER_BYTES + count) {
      const uint8_t *record = flash + at;
      if (word_at(record + SERIAL_AT) >= before) continue;
      if (column == RB_OPEN_RECORDS ? record[STATE_AT] == ERASED
                                    : has_cell(record + RB_RECORD_HEADER_BYTES, count, column, wanted))
        found = (int32_t)at;
    }
    if (found < 0 || rb_record_text_bytes(flash, (uint32_t)found)) return found;
    end = (uint32_t)found;
  }
}

int32_t rb_ring_find(rb_ring ring, uint32_t end, uint32_t before, int column, const char *wanted) {
  int32_t newest = -1;
  uint32_t newest_serial = 0;
  uint32_t block = (end + RB_BLOCK_BYTES - 1) / RB_BLOCK_BYTES * RB_BLOCK_BYTES;
  for (uint32_t left = (ring.to - ring.from) / RB_BLOCK_BYTES; left > 0; left--) {
    block = (block == ring.from ? ring.to : block) - RB_BLOCK_BYTES;
    /* No two blocks overlap in their serial numbers, so the first one stands for the block. */
    uint32_t first_serial = word_at(ring.flash + block + SERIAL_AT);
    if (first_serial >= before || first_serial < newest_serial) continue;
    int32_t found = find_in_block(ring.flash, block, before, column, wanted);
    if (found < 0 || word_at(ring.flash + found + SERIAL_AT) < newest_serial) continue;
    newest = found;
    newest_serial = word_at(ring.flash + found + SERIAL_AT);
  }
  return newest;
}
