/* Mbed TLS as each host has it: ESP-IDF's on a chip with PSRAM, and the system's, from 2.28 on, on the desktop. */
#ifndef RB_TLS_PORT_H
#define RB_TLS_PORT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef ESP_PLATFORM
#include "sdkconfig.h"
#ifdef CONFIG_SPIRAM
#define RB_HAS_TLS 1
/* As ESP-IDF compiles the library. The layout of its structures depends on them. */
#define MBEDTLS_CONFIG_FILE "mbedtls/esp_config.h"
#define TF_PSA_CRYPTO_USER_CONFIG_FILE "mbedtls/esp_config.h"
#endif
#define RB_NO_TLS "this board has no memory for HTTPS, which needs PSRAM; use an http:// URL, or readback play"
#define RB_TLS_STACK_BYTES (10 * 1024)
#else
#if __has_include(<mbedtls/ssl.h>)
#define RB_HAS_TLS 1
#endif
#define RB_NO_TLS "this simulator was built without Mbed TLS; install its development package, and build again"
#define RB_TLS_STACK_BYTES (256 * 1024)
#endif

#ifdef RB_HAS_TLS
#include <mbedtls/ssl.h>
#include <mbedtls/version.h>

#ifndef MBEDTLS_HAVE_TIME_DATE
#error "Mbed TLS must be configured to check the dates of certificates"
#endif

/* Whether there is memory for another session. On the owner's task. */
bool rb_tls_port_has_room(void);

/* These run on the task that shakes hands. */
void rb_tls_port_lower_priority(void);
/* False if the date is still unknown after a short wait. */
bool rb_tls_port_await_date(void);
/* Trusts the host's public authorities: through `config`, or by adding them to `authorities`. */
bool rb_tls_port_trust(mbedtls_ssl_config *config, mbedtls_x509_crt *authorities);
#endif

#endif
