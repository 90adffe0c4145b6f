/* The I2S interrupt runs on while flash is being written, so its code and all that it reads are in internal RAM. */
#ifndef RB_AUDIO_PORT_H
#define RB_AUDIO_PORT_H

#include "esp_attr.h"
#include "esp_heap_caps.h"

#define RB_IRAM IRAM_ATTR
#define RB_INTERNAL_RAM (MALLOC_CAP_INTERNAL | MALLOC_CAP_8BIT)
#define RB_ALLOCATE(bytes) heap_caps_malloc(bytes, RB_INTERNAL_RAM)
/* What audio leaves of internal RAM. With less, the firmware refuses new work. */
#define RB_GUARD_BYTES (16 * 1024)

#endif
