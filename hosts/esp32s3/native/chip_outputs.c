/* The outputs' safe levels: before the engine starts, after a crash, before a restart and while the board is off. */
#include "xsmc.h"

#include "driver/gpio.h"
#include "driver/rtc_io.h"
#include "esp_partition.h"
#include "esp_sleep.h"
#include "esp_system.h"
#include "soc/gpio_reg.h"
#include "soc/gpio_sig_map.h"

#include "chip_start.h"
#include "idf_result.h"
#include "profile_header.h"
#include "readback_image.h"

static uint64_t low_pins = RB_SAFE_LOW_PINS, high_pins = RB_SAFE_HIGH_PINS;

/* A restart resets neither the GPIOs nor the PWM. The pins are outputs already. */
IRAM_ATTR void rb_make_outputs_safe(void) {
  REG_WRITE(GPIO_OUT_W1TC_REG, (uint32_t)low_pins);
  REG_WRITE(GPIO_OUT1_W1TC_REG, (uint32_t)(low_pins >> 32));
  REG_WRITE(GPIO_OUT_W1TS_REG, (uint32_t)high_pins);
  REG_WRITE(GPIO_OUT1_W1TS_REG, (uint32_t)(high_pins >> 32));
  uint32_t routing = GPIO_FUNC0_OUT_SEL_CFG_REG;
  for (uint64_t pins = low_pins | high_pins; pins; pins >>= 1, routing += 4) {
    if (pins & 1) REG_WRITE(routing, SIG_GPIO_OUT_IDX);
  }
}

/* The level comes first, so there is no pulse. This also takes the pin from its PWM channel. */
static rb_result drive(gpio_num_t pin, bool high) {
  RB_RETURN_IF_FAILED(RB_CALL(gpio_set_level, pin, high));
  return RB_CALL(gpio_output_enable, pin);
}

static rb_result let_float(gpio_num_t pin) {
  return RB_CALL(gpio_config, &(gpio_config_t){.pin_bit_mask = 1ULL << pin, .mode = GPIO_MODE_INPUT});
}

/* False if the built-in profile is the one in force. */
static bool read_stored_header(rb_profile_header *chosen) {
  const esp_partition_t *partition = esp_partition_find_first(ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, "profile");
  rb_profile_header headers[2] = {0};
  for (int slot = 0; partition && slot < 2; slot++)
    esp_partition_read(partition, slot * RB_PROFILE_SLOT_BYTES, &headers[slot], sizeof *headers);
  const rb_profile_header *found = rb_profile_choose(headers);
  if (found) *chosen = *found;
  return found;
}

/* Runs before the scheduler starts. start.ts does the same again, and reports a failure. */
__attribute__((constructor)) static void park_at_boot(void) {
  rb_profile_header stored = {.floating_pins = RB_FLOATING_PINS};
  if (read_stored_header(&stored)) low_pins = stored.low_pins, high_pins = stored.high_pins;
  for (int pin = 0; pin < GPIO_NUM_MAX; pin++) {
    if ((low_pins | high_pins) >> pin & 1) drive(pin, high_pins >> pin & 1);
    if (stored.floating_pins >> pin & 1) let_float(pin);
  }
  esp_register_shutdown_handler(rb_make_outputs_safe);
}

/* (pin, level) */
void xs_readback_park_pin(xsMachine *the) {
  gpio_num_t pin = xsmcToInteger(xsArg(0));
  bool high = xsmcTest(xsArg(1));
  RB_THROW_IF_FAILED(drive(pin, high));
  *(high ? &high_pins : &low_pins) |= 1ULL << pin;
}

void xs_readback_detach_pwm(xsMachine *the) { RB_THROW_IF_FAILED(drive(xsmcToInteger(xsArg(0)), false)); }

void xs_readback_float_pin(xsMachine *the) { RB_THROW_IF_FAILED(let_float(xsmcToInteger(xsArg(0)))); }

/* Ends the holds of `xs_readback_power_down`. Call it once the outputs are parked again. */
void xs_readback_release_pins(xsMachine *the) {
  (void)the;
  gpio_deep_sleep_hold_dis();
  for (int pin = 0; pin < GPIO_NUM_MAX; pin++) {
    if (GPIO_IS_VALID_OUTPUT_GPIO(pin)) gpio_hold_dis(pin);
    /* The button is still routed to the part of the chip that stayed awake. */
    if (rtc_gpio_is_valid_gpio(pin)) rtc_gpio_deinit(pin);
  }
}

/* (button, its level when pressed). Deep sleep, with every parked pin held at its level, until the button is pressed. */
void xs_readback_power_down(xsMachine *the) {
#if RB_HAS_POWER_BUTTON
  gpio_num_t button = xsmcToInteger(xsArg(0));
  bool high = xsmcTest(xsArg(1));
  RB_THROW_IF_FAILED(RB_CALL(esp_sleep_enable_ext0_wakeup, button, high));
  (high ? rtc_gpio_pullup_dis : rtc_gpio_pullup_en)(button);
  (high ? rtc_gpio_pulldown_en : rtc_gpio_pulldown_dis)(button);
  for (int pin = 0; pin < GPIO_NUM_MAX; pin++) {
    if ((low_pins | high_pins) >> pin & 1) gpio_hold_en(pin);
  }
  gpio_deep_sleep_hold_en();
  esp_deep_sleep_start();
#else
  xsUnknownError("this image was built with no power button");
#endif
}
