#include "xsAll.h"
#include "xsmc.h"

/* A heap with an increment grows by itself. */
static int has_room(xsMachine *the, txSize slots, txSize chunk_bytes) {
  return (the->minimumHeapCount || the->maximumHeapCount - the->currentHeapCount >= slots) &&
         (the->minimumChunksSize || the->maximumChunksSize - the->currentChunksSize >= chunk_bytes);
}

void xs_readback_heap_has_room(xsMachine *the) {
  const txSize slots = xsmcToInteger(xsArg(0)), chunk_bytes = xsmcToInteger(xsArg(1));
  if (!has_room(the, slots, chunk_bytes)) fxCollectGarbage(the);
  xsmcSetBoolean(xsResult, has_room(the, slots, chunk_bytes));
}
