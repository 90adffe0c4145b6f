/*
 * Records in a ring of NOR flash blocks, which the host has mapped into memory. Nothing here writes to the flash.
 *
 * A record lies within one block. Its numbers are little-endian:
 *   2 bytes  the length of its text
 *   1 byte   the format, 1
 *   1 byte   0xFF while it is open. Programming this byte closes it, so the checksum leaves it out.
 *   4 bytes  its serial number, which rises through all rings
 *   4 bytes  the CRC-32 of the rest
 *   text     a JSON list, whose first cells are strings that can be searched for
 */
#ifndef RB_RECORDS_H
#define RB_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RB_BLOCK_BYTES 4096
#define RB_RECORD_HEADER_BYTES 12
/* In place of a column: any record that is open. */
#define RB_OPEN_RECORDS (-1)

/* Offsets count from `flash`. Both ends are on a block's boundary. */
typedef struct {
  const uint8_t *flash;
  uint32_t from, to;
} rb_ring;

/* Fills in the header before a text of this length. */
void rb_record_seal(uint8_t *record, size_t text_bytes, uint32_t serial, bool is_open);

/* The length of the text at this offset, or 0 if no whole record is there. */
size_t rb_record_text_bytes(const uint8_t *flash, uint32_t at);

/* Where the next record goes. On a block's boundary, that block must be erased first. */
uint32_t rb_ring_end(rb_ring ring);

/*
 * The offset of the newest whole record with a serial number below `before` whose `column` begins with one of the lines
 * of `wanted`, or -1. No cell before that column may hold a comma. The search is quickest from the ring's true `end`.
 */
int32_t rb_ring_find(rb_ring ring, uint32_t end, uint32_t before, int column, const char *wanted);

#endif
