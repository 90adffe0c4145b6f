/* The natives of i2s.ts. A board has one audio output, and static state outlives a notice that is still queued. */
#include "xsmc.h"
#include "xsHost.h"

#include "i2s_port.h"

static rb_i2s port;
static xsMachine *machine;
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

static bool post_notice(void) { return modMessagePostToMachineFromISR(machine, deliver_notice, NULL) == 0; }

/* (core, rate, frames, buffers, mclk, bclk, ws, dout, din) */
void xs_readback_i2s_open(xsMachine *the) {
  if (port.speaker) xsUnknownError("the I2S output is already open");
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
      .post_notice = post_notice,
  };
  machine = the;
  RB_THROW_IF_FAILED(rb_i2s_open(&port, &config));
  owner = xsThis;
  xsRemember(owner);
}

void xs_readback_i2s_close(xsMachine *the) {
  if (!port.speaker) return;
  RB_THROW_IF_FAILED(rb_i2s_close(&port));
  xsForget(owner);
}
