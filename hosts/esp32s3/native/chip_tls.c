/* tls_port.h for the chip. */
#include "../../xs/tls/tls_port.h"

#ifdef RB_HAS_TLS

#include <time.h>

#include "audio_port.h"
#include "esp_crt_bundle.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"

/* An estimate: 21 KiB of records, the handshake's peak and its task's stack, all in internal RAM. */
#define SESSION_BYTES (60 * 1024)
/* The clock starts at 1970. This is 2025. */
#define EARLIEST_DATE_S 1735689600
#define DATE_WAIT_MS 10000
#define DATE_POLL_MS 100

bool rb_tls_port_has_room(void) { return heap_caps_get_free_size(RB_INTERNAL_RAM) >= SESSION_BYTES + RB_GUARD_BYTES; }

/* Below the firmware's task, which feeds the speaker and serves the stops. */
void rb_tls_port_lower_priority(void) { vTaskPrioritySet(NULL, 1); }

bool rb_tls_port_await_date(void) {
  for (int waited_ms = 0; time(NULL) < EARLIEST_DATE_S; waited_ms += DATE_POLL_MS) {
    if (waited_ms >= DATE_WAIT_MS) return false;
    vTaskDelay(pdMS_TO_TICKS(DATE_POLL_MS));
  }
  return true;
}

/* The bundle is asked only about a chain whose one fault is an unknown issuer, so `authorities` works beside it. */
bool rb_tls_port_trust(mbedtls_ssl_config *config, mbedtls_x509_crt *authorities) {
  (void)authorities;
  return esp_crt_bundle_attach(config) == ESP_OK;
}

#endif
