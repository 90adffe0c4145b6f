/* The natives of io.ts: what the SDK's pin classes leave out. */
#include "xsmc.h"

#include "driver/gpio.h"
#include "driver/ledc.h"
#include "esp_system.h"
#include "soc/gpio_sig_map.h"

#include "idf_result.h"

void xs_readback_pad_level(xsMachine *the) {
  gpio_num_t pin = xsmcToInteger(xsArg(0));
  /* An output reads 0 until its input is enabled too. That does not disturb what drives the pad. */
  RB_THROW_IF_FAILED(RB_CALL(gpio_input_enable, pin));
  xsmcSetInteger(xsResult, gpio_get_level(pin));
}

/* Asks the GPIO matrix for the channel, so a pin that has lost its PWM signal does not read as having it. */
void xs_readback_pwm_duty(xsMachine *the) {
  gpio_num_t pin = xsmcToInteger(xsArg(0));
  gpio_io_config_t routing;
  RB_THROW_IF_FAILED(RB_CALL(gpio_get_io_config, pin, &routing));
  uint32_t channel = routing.sig_out - LEDC_LS_SIG_OUT0_IDX;
  if (channel >= LEDC_CHANNEL_MAX) xsUnknownError("no PWM channel drives GPIO%d", pin);
  /* The register that this reads holds the duty in force, not the one that waits for the next cycle. */
  xsmcSetInteger(xsResult, ledc_get_duty(LEDC_LOW_SPEED_MODE, channel));
}

/* The level comes first, so there is no pulse. This also takes the pin from its PWM channel. */
static rb_result drive(gpio_num_t pin, bool high) {
  RB_RETURN_IF_FAILED(RB_CALL(gpio_set_level, pin, high));
  return RB_CALL(gpio_output_enable, pin);
}

void xs_readback_detach_pwm(xsMachine *the) { RB_THROW_IF_FAILED(drive(xsmcToInteger(xsArg(0)), false)); }

static uint64_t parked_pins, parked_high;

static void park_before_restart(void) {
  for (int pin = 0; pin < GPIO_NUM_MAX; pin++) {
    if (parked_pins >> pin & 1) drive(pin, parked_high >> pin & 1);
  }
}

/* (pin, level). Drives the pin now, and again in esp_restart, which resets neither the GPIOs nor the PWM. */
void xs_readback_park_pin(xsMachine *the) {
  gpio_num_t pin = xsmcToInteger(xsArg(0));
  bool high = xsmcTest(xsArg(1));
  RB_THROW_IF_FAILED(drive(pin, high));
  if (!parked_pins) RB_THROW_IF_FAILED(RB_CALL(esp_register_shutdown_handler, park_before_restart));
  parked_pins |= 1ULL << pin;
  parked_high |= (uint64_t)high << pin;
}
