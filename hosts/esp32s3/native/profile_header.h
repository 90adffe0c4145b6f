/* The pins in a stored profile's header. drivers/config/profile-slots.ts writes it. This uses nothing of the chip. */
#ifndef RB_PROFILE_HEADER_H
#define RB_PROFILE_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RB_PROFILE_SLOT_BYTES (3 * 4096)

typedef struct {
  char magic[3];
  uint8_t format;
  uint32_t sequence;
  /* GPIOs, a bit each. */
  uint64_t low_pins, high_pins, floating_pins;
  uint32_t length;
  char id[12];
  uint32_t crc, unused;
  /* 0xFF until they are marked. */
  uint8_t tried, kept, padding[6];
} rb_profile_header;

static inline bool rb_profile_counts(const rb_profile_header *header) {
  uint32_t crc = ~0u;
  for (size_t at = 0; at < offsetof(rb_profile_header, crc); at++) {
    crc ^= ((const uint8_t *)header)[at];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
  }
  return memcmp(header->magic, "RBP", 3) == 0 && ~crc == header->crc && (header->kept != 0xFF || header->tried == 0xFF);
}

/* The one that this start uses, or NULL for the built-in profile. */
static inline const rb_profile_header *rb_profile_choose(const rb_profile_header headers[2]) {
  const rb_profile_header *chosen = NULL;
  for (const rb_profile_header *header = headers; header < headers + 2; header++)
    if (rb_profile_counts(header) && (!chosen || header->sequence > chosen->sequence)) chosen = header;
  return chosen;
}

#endif
