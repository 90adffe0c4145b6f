/* tls_port.h for the simulator. */
#include "../xs/tls/tls_port.h"

#ifdef RB_HAS_TLS

#include <stdlib.h>

bool rb_tls_port_has_room(void) { return true; }

void rb_tls_port_lower_priority(void) {}

bool rb_tls_port_await_date(void) { return true; }

/* A file may hold certificates that this Mbed TLS cannot read, which a positive result counts. */
static bool add_file(mbedtls_x509_crt *authorities, const char *path) {
  return path && mbedtls_x509_crt_parse_file(authorities, path) >= 0;
}

bool rb_tls_port_trust(mbedtls_ssl_config *config, mbedtls_x509_crt *authorities) {
  (void)config;
  const char *places[] = {getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                          "/etc/ssl/cert.pem"};
  for (size_t i = 0; i < sizeof places / sizeof *places && !add_file(authorities, places[i]); i++) continue;
  /* As the virtual board on Node does. */
  add_file(authorities, getenv("NODE_EXTRA_CA_CERTS"));
  return authorities->raw.p;
}

#endif
