/* The natives of tls-channel.ts. The host data is the session. */
#include "xsmc.h"
#include "mc.xs.h"

#include "tls_port.h"
#include "tls_session.h"

/* With no Mbed TLS no session opens, so only the first two are ever called. */
#ifdef RB_HAS_TLS
#define WITH_TLS(...) __VA_ARGS__
#else
#define WITH_TLS(...) (void)the
#endif

#define READ_BYTES 2048

void xs_tls_destructor(void *tls) {
#ifdef RB_HAS_TLS
  if (tls) rb_tls_close(tls);
#endif
  (void)tls;
}

/* (host, authority), both strings. Returns why it cannot, if so. */
void xs_tls_open(xsMachine *the) {
  const char *refusal = RB_NO_TLS;
  rb_tls *tls = NULL;
  WITH_TLS(tls = rb_tls_open(xsmcToString(xsArg(0)), xsmcToString(xsArg(1)), &refusal));
  if (tls) xsmcSetHostData(xsThis, tls);
  else xsmcSetString(xsResult, (char *)refusal);
}

void xs_tls_close(xsMachine *the) {
  xs_tls_destructor(xsmcGetHostData(xsThis));
  xsmcSetHostData(xsThis, NULL);
}

#ifdef RB_HAS_TLS
static rb_tls_state state_of(xsMachine *the) {
  rb_tls *tls = xsmcGetHostData(xsThis);
  return tls ? rb_tls_state_of(tls) : RB_TLS_CLOSED;
}

static rb_tls *idle_session(xsMachine *the) {
  rb_tls *tls = xsmcGetHostData(xsThis);
  if (!tls || rb_tls_state_of(tls) == RB_TLS_BUSY) xsUnknownError("the TLS session is closed or busy");
  return tls;
}

static void feed(xsMachine *the) {
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferReadable(xsArg(0), &bytes, &count);
  if (!rb_tls_feed(idle_session(the), bytes, count)) xsUnknownError("the TLS session has no room");
}

static void take_output(xsMachine *the) {
  const uint8_t *bytes;
  size_t count = rb_tls_take_output(idle_session(the), &bytes);
  if (count > 0) xsmcSetArrayBuffer(xsResult, (void *)bytes, count);
}

static void write_text(xsMachine *the) {
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferReadable(xsArg(0), &bytes, &count);
  count = rb_tls_write(idle_session(the), bytes, count);
  xsmcSetInteger(xsResult, count);
}

static void read_text(xsMachine *the) {
  uint8_t bytes[READ_BYTES];
  size_t wanted = xsmcToInteger(xsArg(0));
  size_t count = rb_tls_read(idle_session(the), bytes, wanted < READ_BYTES ? wanted : READ_BYTES);
  if (count > 0) xsmcSetArrayBuffer(xsResult, bytes, count);
}
#endif

void xs_tls_state(xsMachine *the) { WITH_TLS(xsmcSetInteger(xsResult, state_of(the))); }
void xs_tls_problem(xsMachine *the) { WITH_TLS(xsmcSetString(xsResult, (char *)rb_tls_problem(idle_session(the)))); }
void xs_tls_shake_hands(xsMachine *the) { WITH_TLS(rb_tls_shake_hands(idle_session(the))); }
void xs_tls_feed(xsMachine *the) { WITH_TLS(feed(the)); }
void xs_tls_take_output(xsMachine *the) { WITH_TLS(take_output(the)); }
void xs_tls_write(xsMachine *the) { WITH_TLS(write_text(the)); }
void xs_tls_read(xsMachine *the) { WITH_TLS(read_text(the)); }
