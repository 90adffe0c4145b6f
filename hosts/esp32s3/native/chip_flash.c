/* The natives of flash.ts. ESP-IDF drops a written or erased range from the cache, so a mapping shows the flash. */
#include "xsmc.h"
#include "xsHost.h"

#include "esp_partition.h"

#include "idf_result.h"

static const esp_partition_t *partition_named(xsMachine *the) {
  const char *name = xsmcToString(xsArg(0));
  const esp_partition_t *found = esp_partition_find_first(ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, name);
  if (!found) xsUnknownError("the flash has no partition for it; flash the board over USB once");
  return found;
}

void xs_readback_flash_map(xsMachine *the) {
  const esp_partition_t *partition = partition_named(the);
  const void *bytes;
  esp_partition_mmap_handle_t never_unmapped;
  RB_THROW_IF_FAILED(
      RB_CALL(esp_partition_mmap, partition, 0, partition->size, ESP_PARTITION_MMAP_DATA, &bytes, &never_unmapped));
  xsResult = xsNewHostObject(NULL);
  xsmcSetHostBuffer(xsResult, (void *)bytes, partition->size);
}

void xs_readback_flash_write(xsMachine *the) {
  const esp_partition_t *partition = partition_named(the);
  size_t at = xsmcToInteger(xsArg(1));
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferReadable(xsArg(2), &bytes, &count);
  RB_THROW_IF_FAILED(RB_CALL(esp_partition_write, partition, at, bytes, count));
}

void xs_readback_flash_erase(xsMachine *the) {
  const esp_partition_t *partition = partition_named(the);
  RB_THROW_IF_FAILED(RB_CALL(esp_partition_erase_range, partition, xsmcToInteger(xsArg(1)), partition->erase_size));
}
