#include "xsAll.h"
#include "xsmc.h"

enum { PAINT = 0x7e, UNTOUCHED_RUN = 64 };

/* What a collection frees and leaves, and the deepest that the JavaScript stack has been. */
void xs_heap_probe(xsMachine *the) {
  const int slots_before = the->currentHeapCount, bytes_before = the->currentChunksSize;
  fxCollectGarbage(the);
  const int slots = the->currentHeapCount, chunk_bytes = the->currentChunksSize;
  static int painted;
  if (!painted++) c_memset(the->stackBottom, PAINT, (the->stack - 8 - the->stackBottom) * sizeof(txSlot));
  /* From the top, because patterns use the bottom as scratch space. */
  const txSlot *deepest = the->stack;
  for (const txSlot *slot = deepest; slot >= the->stackBottom && deepest - slot < UNTOUCHED_RUN; slot--) {
    if ((txU1)slot->kind != PAINT) deepest = slot;
  }
  char json[200];
  snprintf(json, sizeof json, "{\"slots\":%d,\"chunkBytes\":%d,\"stackSlots\":%d,\"freedSlots\":%d,\"freedBytes\":%d}",
           slots, chunk_bytes, (int)(the->stackTop - deepest), slots_before - slots, bytes_before - chunk_bytes);
  xsmcSetString(xsResult, json);
}
