/* The C of records.ts as Node-API functions. */
#include <string.h>

#include "napi_core.h"
#include "records.h"

#define MAX_ARGUMENTS 7

typedef struct {
  napi_value values[MAX_ARGUMENTS];
  /* Those that are numbers. */
  int64_t numbers[MAX_ARGUMENTS];
  /* The first, if it is bytes. */
  const uint8_t *flash;
} call;

static call call_of(napi_env env, napi_callback_info info) {
  call made = {0};
  napi_get_cb_info(env, info, &(size_t){MAX_ARGUMENTS}, made.values, NULL, NULL);
  for (int index = 1; index < MAX_ARGUMENTS; index++) napi_get_value_int64(env, made.values[index], &made.numbers[index]);
  napi_get_typedarray_info(env, made.values[0], NULL, NULL, (void **)&made.flash, NULL, NULL);
  return made;
}

static rb_ring ring_of(const call *made) { return (rb_ring){made->flash, made->numbers[1], made->numbers[2]}; }

static napi_value number(napi_env env, int64_t value) {
  napi_value result;
  napi_create_int64(env, value, &result);
  return result;
}

static napi_value seal(napi_env env, napi_callback_info info) {
  call made = call_of(env, info);
  size_t count = 0;
  bool is_open = false;
  uint8_t *record;
  napi_value buffer, result = NULL;
  napi_get_value_string_utf8(env, made.values[0], NULL, 0, &count);
  napi_get_value_bool(env, made.values[2], &is_open);
  /* One byte more, for the zero that ends the text. */
  if (napi_create_arraybuffer(env, RB_RECORD_HEADER_BYTES + count + 1, (void **)&record, &buffer) != napi_ok) return NULL;
  napi_get_value_string_utf8(env, made.values[0], (char *)record + RB_RECORD_HEADER_BYTES, count + 1, NULL);
  rb_record_seal(record, count, made.numbers[1], is_open);
  napi_create_typedarray(env, napi_uint8_array, RB_RECORD_HEADER_BYTES + count, buffer, 0, &result);
  return result;
}

static napi_value holds(napi_env env, napi_callback_info info) {
  call made = call_of(env, info);
  size_t count = 0;
  void *record = NULL;
  napi_value result;
  napi_get_typedarray_info(env, made.values[2], NULL, &count, &record, NULL, NULL);
  napi_get_boolean(env, record && memcmp(made.flash + made.numbers[1], record, count) == 0, &result);
  return result;
}

static napi_value textAt(napi_env env, napi_callback_info info) {
  call made = call_of(env, info);
  const char *text = (const char *)made.flash + made.numbers[1] + RB_RECORD_HEADER_BYTES;
  napi_value result = NULL;
  napi_create_string_utf8(env, text, rb_record_text_bytes(made.flash, made.numbers[1]), &result);
  return result;
}

static napi_value endOf(napi_env env, napi_callback_info info) {
  call made = call_of(env, info);
  return number(env, rb_ring_end(ring_of(&made)));
}

static napi_value find(napi_env env, napi_callback_info info) {
  call made = call_of(env, info);
  char wanted[RB_BLOCK_BYTES] = "";
  napi_get_value_string_utf8(env, made.values[6], wanted, sizeof wanted, NULL);
  return number(env, rb_ring_find(ring_of(&made), made.numbers[3], made.numbers[4], made.numbers[5], wanted));
}

#define ENTRY(name) {.utf8name = #name, .method = name, .attributes = napi_enumerable}

void rb_napi_export_records(napi_env env, napi_value exports) {
  const napi_property_descriptor functions[] = {ENTRY(seal), ENTRY(holds), ENTRY(textAt), ENTRY(endOf), ENTRY(find)};
  napi_value records;
  napi_create_object(env, &records);
  napi_define_properties(env, records, sizeof functions / sizeof *functions, functions);
  napi_set_named_property(env, exports, "records", records);
}
