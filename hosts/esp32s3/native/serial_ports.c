/* The natives of serial.ts. Each takes the port first: true for USB-Serial-JTAG, false for UART0. */
#include "xsmc.h"
#include "xsHost.h"

#include "driver/uart.h"
#include "esp_driver_usb_serial_jtag/include/driver/usb_serial_jtag.h" /* The SDK does not search its folder. */
#include "soc/uart_pins.h"

#include "idf_result.h"

#define BAUD 115200
#define RECEIVE_BYTES 512
#define SEND_BYTES 1024
#define USB_WAIT_MS 50

/* In a debug or instrumented build the SDK has installed both drivers, and reads both ports itself. */
void xs_readback_serial_is_free(xsMachine *the) {
#ifdef mxInstrument
  xsmcSetFalse(xsResult);
#else
  xsmcSetTrue(xsResult);
#endif
}

void xs_readback_serial_open(xsMachine *the) {
  if (xsmcTest(xsArg(0))) {
    usb_serial_jtag_driver_config_t usb = {.rx_buffer_size = RECEIVE_BYTES, .tx_buffer_size = SEND_BYTES};
    RB_THROW_IF_FAILED(RB_CALL(usb_serial_jtag_driver_install, &usb));
    return;
  }
  uart_config_t uart = {
      .baud_rate = BAUD,
      .data_bits = UART_DATA_8_BITS,
      .stop_bits = UART_STOP_BITS_1,
      .source_clk = UART_SCLK_DEFAULT,
  };
  RB_THROW_IF_FAILED(RB_CALL(uart_driver_install, UART_NUM_0, RECEIVE_BYTES, SEND_BYTES, 0, NULL, 0));
  RB_THROW_IF_FAILED(RB_CALL(uart_param_config, UART_NUM_0, &uart));
  RB_THROW_IF_FAILED(
      RB_CALL(uart_set_pin, UART_NUM_0, U0TXD_GPIO_NUM, U0RXD_GPIO_NUM, UART_PIN_NO_CHANGE, UART_PIN_NO_CHANGE));
}

/* Never waits. Returns undefined if nothing has arrived. */
void xs_readback_serial_read(xsMachine *the) {
  uint8_t bytes[128];
  int count = xsmcTest(xsArg(0)) ? usb_serial_jtag_read_bytes(bytes, sizeof bytes, 0)
                                 : uart_read_bytes(UART_NUM_0, bytes, sizeof bytes, 0);
  if (count < 0) xsUnknownError("uart_read_bytes failed");
  if (count > 0) xsmcSetArrayBuffer(xsResult, bytes, count);
}

/*
 * (port, bytes, wait). Sends all of the bytes or none, since a port with no listener is no error. The UART always
 * empties, so a wait for it is bounded by its speed; USB empties only while a computer reads it.
 */
void xs_readback_serial_write(xsMachine *the) {
  bool usb = xsmcTest(xsArg(0)), wait = xsmcTest(xsArg(2));
  void *bytes;
  xsUnsignedValue count;
  size_t room;
  xsmcGetBufferReadable(xsArg(1), &bytes, &count);
  if (usb) usb_serial_jtag_write_bytes(bytes, count, wait ? pdMS_TO_TICKS(USB_WAIT_MS) : 0);
  else if (wait || (uart_get_tx_buffer_free_size(UART_NUM_0, &room) == ESP_OK && count <= room))
    uart_write_bytes(UART_NUM_0, bytes, count);
}
