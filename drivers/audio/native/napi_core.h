/* What the parts of the Node-API addon share. */
#ifndef RB_NAPI_CORE_H
#define RB_NAPI_CORE_H

#include <node_api.h>

#include "audio_core.h"

static inline napi_value refuse(napi_env env, const char *message) {
  napi_throw_range_error(env, NULL, message);
  return NULL;
}

/* The core of an AudioCore object. For anything else it throws and returns NULL. */
rb_audio *rb_napi_core(napi_env env, napi_value object);

/* Adds the stream decoder's exports. */
void rb_napi_export_stream(napi_env env, napi_value exports);

/* Adds the table of time limits. */
void rb_napi_export_limits(napi_env env, napi_value exports);

/* Adds the journal's records. */
void rb_napi_export_records(napi_env env, napi_value exports);

/* Adds the scanner of messages. */
void rb_napi_export_scanner(napi_env env, napi_value exports);

#endif
