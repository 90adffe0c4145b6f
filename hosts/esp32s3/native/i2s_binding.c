/* The natives of i2s.ts. A board has one audio output, and static state outlives a notice that is still queued. */
#include "xsmc.h"
#include "xsHost.h"

#include "i2s_port.h"
#include "readback_image.h"

#define COURIER_STACK_BYTES 1536
/* Above the firmware's task and the sockets' watcher. */
#define COURIER_PRIORITY 10

static rb_i2s port;
static TaskHandle_t courier;
/* Holds the core and the callback, and is kept from the collector while the interrupt runs. */
static xsSlot owner;

static void deliver_notice(void *posted_to, void *context, uint8_t *message, uint16_t length) {
  (void)context, (void)message, (void)length;
  rb_i2s_notice_taken(&port);
  if (!port.speaker) return;
  xsBeginHost(posted_to);
  xsCall0_noResult(owner, xsID("onNotice"));
  xsEndHost(posted_to);
}

/* Carries notices from the interrupt to the engine's queue, whose code is in flash. Posting fails if that stays full. */
static void carry_notices(void *machine) {
  while (true) {
    ulTaskNotifyTake(pdTRUE, portMAX_DELAY);
    while (modMessagePostToMachine(machine, NULL, 0, deliver_notice, NULL)) vTaskDelay(1);
  }
}

/* (core, rate, frames, buffers, mclk, bclk, ws, dout, din) */
void xs_readback_i2s_open(xsMachine *the) {
  if (!RB_HAS_AUDIO) {
    xsUnknownError("this image was built with no audio");
    return;
  }
  if (port.speaker) xsUnknownError("the I2S output is already open");
  if (!courier && xTaskCreate(carry_notices, "audio", COURIER_STACK_BYTES, the, COURIER_PRIORITY, &courier) != pdPASS)
    xsUnknownError("no memory for the audio's task");
  rb_i2s_config config = {
      .audio = xsmcGetHostData(xsArg(0)),
      .rate_hz = xsmcToInteger(xsArg(1)),
      .buffer_frames = xsmcToInteger(xsArg(2)),
      .buffer_count = xsmcToInteger(xsArg(3)),
      .pins.mclk = xsmcToInteger(xsArg(4)),
      .pins.bclk = xsmcToInteger(xsArg(5)),
      .pins.ws = xsmcToInteger(xsArg(6)),
      .pins.dout = xsmcToInteger(xsArg(7)),
      .pins.din = xsmcToInteger(xsArg(8)),
      .notified = courier,
  };
  RB_THROW_IF_FAILED(rb_i2s_open(&port, &config));
  owner = xsThis;
  xsRemember(owner);
}

void xs_readback_i2s_close(xsMachine *the) {
  if (!RB_HAS_AUDIO || !port.speaker) return;
  RB_THROW_IF_FAILED(rb_i2s_close(&port));
  xsForget(owner);
}

void xs_readback_spare_bytes(xsMachine *the) {
  size_t free_bytes = heap_caps_get_free_size(RB_INTERNAL_RAM), piece = heap_caps_get_largest_free_block(RB_INTERNAL_RAM);
  size_t internal = free_bytes > RB_GUARD_BYTES ? free_bytes - RB_GUARD_BYTES : 0;
  size_t external = heap_caps_get_largest_free_block(MALLOC_CAP_SPIRAM);
  if (internal > piece) internal = piece;
  xsmcSetInteger(xsResult, internal > external ? internal : external);
}
