/* libopus's decoder as one unit, in fixed point. The build puts its sources in dist/opus. */
#include "../../../for_speed.h"

#include <string.h>

/* The SDK defines it for its own libraries. */
#undef HAVE_CONFIG_H
#define OPUS_BUILD
#define FIXED_POINT 1
#define DISABLE_FLOAT_API
#define VAR_ARRAYS
#define HAVE_LRINTF
/* Its headers define some tables and functions only for the files that set these. */
#define CELT_C
#define CELT_DECODER_C

/* It moves 8 KiB of history down for each frame, and newlib's memmove goes byte by byte. */
static void move_bytes(char *to, const char *from, size_t count) {
  size_t gap = from > to ? (size_t)(from - to) : 0;
  for (; gap >= 64 && count > gap; to += gap, from += gap, count -= gap) memcpy(to, from, gap);
  if (gap >= count) memcpy(to, from, count);
  else memmove(to, from, count);
}

#define OVERRIDE_OPUS_MOVE
#define OPUS_MOVE(to, from, count) move_bytes((char *)(to), (const char *)(from), (count) * sizeof *(to))

/* GCC cannot see that its loops run at least once, and warns even in a system header. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include "../../../../dist/opus/decoder.h"
