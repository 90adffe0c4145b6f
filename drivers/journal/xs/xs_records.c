/* The natives of native-records.ts. */
#include <math.h>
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

#define MAX_CELLS 16
/* For a whole number below 2 to the 53rd, or a word such as false. */
#define SHORT_BYTES 18

static bool needs_no_escape(const char *text) {
  for (; *text; text++)
    if ((unsigned char)*text < ' ' || (unsigned char)*text > '~' || *text == '"' || *text == '\\') return false;
  return true;
}

static bool is_count(double number) { return number >= 0 && number < 1e15 && number == floor(number); }

static char *put_count(char *to, uint64_t count) {
  if (count >= 10) to = put_count(to, count / 10);
  *to = (char)('0' + count % 10);
  return to + 1;
}

static char *put_text(char *to, const char *text) {
  size_t count = strlen(text);
  return (char *)memcpy(to, text, count) + count;
}

/* XS builds a list one element at a time, and JSON.stringify takes it apart again as slowly. */
void xs_records_cells(xsMachine *the) {
  const int count = xsmcArgc;
  if (count > MAX_CELLS) xsRangeError("too many cells");
  bool is_json[MAX_CELLS];
  size_t most_bytes = 0;
  for (int index = 0; index < count; index++) {
    const xsType type = xsmcTypeOf(xsArg(index));
    const bool is_text = type == xsStringType || type == xsStringXType;
    const bool is_number = type == xsIntegerType || type == xsNumberType;
    is_json[index] = is_text     ? !needs_no_escape(xsmcToString(xsArg(index)))
                     : is_number ? !is_count(xsmcToNumber(xsArg(index)))
                                 : type == xsReferenceType;
    if (is_json[index]) {
      xsmcGet(xsResult, xsGlobal, xsID_JSON);
      xsArg(index) = xsCall1(xsResult, xsID_stringify, xsArg(index));
    }
    most_bytes += 1 + (is_text || is_json[index] ? strlen(xsmcToString(xsArg(index))) + 2 : SHORT_BYTES);
  }
  xsmcSetStringBuffer(xsResult, NULL, most_bytes);
  char *to = xsmcToString(xsResult);
  for (int index = 0; index < count; index++) {
    if (index > 0) *to++ = ',';
    switch (xsmcTypeOf(xsArg(index))) {
    case xsStringType:
    case xsStringXType:
      if (!is_json[index]) *to++ = '"';
      to = put_text(to, xsmcToString(xsArg(index)));
      if (!is_json[index]) *to++ = '"';
      break;
    case xsIntegerType:
    case xsNumberType: to = put_count(to, (uint64_t)xsmcToNumber(xsArg(index))); break;
    case xsBooleanType: to = put_text(to, xsmcToBoolean(xsArg(index)) ? "true" : "false"); break;
    default: to = put_text(to, "null");
    }
  }
  *to = 0;
}
