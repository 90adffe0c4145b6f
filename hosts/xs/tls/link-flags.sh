#!/bin/sh
# For the simulator's link: Mbed TLS's libraries if its headers are there, which is what tls_port.h goes by.
if echo '#include <mbedtls/ssl.h>' | "${CC:-cc}" -E -x c - >/dev/null 2>&1; then
  echo -lmbedtls -lmbedx509 -lmbedcrypto
fi
