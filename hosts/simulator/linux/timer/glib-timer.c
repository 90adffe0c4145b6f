/* A one-shot GLib timeout that calls its object's fire(). The object is remembered until it is cleared. */
#include "xsmc.h"
#include "mc.xs.h"

#include <glib.h>

typedef struct {
  guint source;
  xsMachine *the;
  xsSlot object;
} Timeout;

void xs_timeout_destructor(void *data) {
  Timeout *timeout = data;
  if (timeout) g_source_remove(timeout->source);
  g_free(timeout);
}

static gboolean on_due(gpointer data) {
  Timeout *timeout = data;
  xsBeginHost(timeout->the);
  xsResult = xsAccess(timeout->object);
  xsCall0(xsResult, xsID_fire);
  xsEndHost(the);
  return G_SOURCE_REMOVE;
}

void xs_timeout_start(xsMachine *the) {
  Timeout *timeout = g_new(Timeout, 1);
  *timeout = (Timeout){.source = g_timeout_add(xsmcToInteger(xsArg(0)), on_due, timeout), .the = the, .object = xsThis};
  xsmcSetHostData(xsThis, timeout);
  xsRemember(timeout->object);
}

void xs_timeout_clear(xsMachine *the) {
  Timeout *timeout = xsmcGetHostData(xsThis);
  if (!timeout) return;
  xsForget(timeout->object);
  xsmcSetHostData(xsThis, NULL);
  xs_timeout_destructor(timeout);
}
