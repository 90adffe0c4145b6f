/* The natives of native-records.ts. */
#include <string.h>

#include "../native/records.h"
#include "mc.xs.h"
#include "xsmc.h"

#define NUMBER(index) ((uint32_t)xsmcToNumber(xsArg(index)))

/* Valid until the engine next allocates. */
static const uint8_t *bytes_of(xsMachine *the, int argument, xsUnsignedValue *count) {
  void *bytes;
  xsmcGetBufferReadable(xsArg(argument), &bytes, count);
  return bytes;
}

static const uint8_t *flash_of(xsMachine *the) { return bytes_of(the, 0, &(xsUnsignedValue){0}); }

static rb_ring ring_of(xsMachine *the) { return (rb_ring){flash_of(the), NUMBER(1), NUMBER(2)}; }

void xs_records_seal(xsMachine *the) {
  size_t count = strlen(xsmcToString(xsArg(0)));
  uint8_t *record = xsmcSetArrayBuffer(xsResult, NULL, RB_RECORD_HEADER_BYTES + count);
  memcpy(record + RB_RECORD_HEADER_BYTES, xsmcToString(xsArg(0)), count);
  rb_record_seal(record, count, NUMBER(1), xsmcToBoolean(xsArg(2)));
  xsResult = xsNew1(xsGlobal, xsID_Uint8Array, xsResult);
}

void xs_records_holds(xsMachine *the) {
  xsUnsignedValue count;
  const uint8_t *record = bytes_of(the, 2, &count);
  xsmcSetBoolean(xsResult, memcmp(flash_of(the) + NUMBER(1), record, count) == 0);
}

void xs_records_text_at(xsMachine *the) {
  size_t count = rb_record_text_bytes(flash_of(the), NUMBER(1));
  xsmcSetStringBuffer(xsResult, NULL, count);
  memcpy(xsmcToString(xsResult), flash_of(the) + NUMBER(1) + RB_RECORD_HEADER_BYTES, count);
}

void xs_records_end_of(xsMachine *the) { xsmcSetInteger(xsResult, rb_ring_end(ring_of(the))); }

void xs_records_find(xsMachine *the) {
  const char *wanted = xsmcToString(xsArg(6));
  xsmcSetInteger(xsResult, rb_ring_find(ring_of(the), NUMBER(3), NUMBER(4), xsmcToInteger(xsArg(5)), wanted));
}
