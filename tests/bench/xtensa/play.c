/* The output's rate, L16's rate or 0, and an audio file in; its samples out. */
#include "../../stream/read-whole.h"
#include "filter.h"

/* A stream borrows one piece at a time. */
void *malloc(size_t bytes) {
  static _Alignas(8) uint8_t memory[1 << 17];
  return bytes <= sizeof memory ? memory : NULL;
}

void free(void *memory) { (void)memory; }

static size_t transform(uint8_t *in, size_t in_bytes, void *out) {
  return 4 * read_whole(in + 8, in_bytes - 8, rb_unsigned(in, 4, false), rb_unsigned(in + 4, 4, false), out);
}
