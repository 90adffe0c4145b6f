#include "tls_session.h"

#include "tls_port.h"

#ifdef RB_HAS_TLS

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if MBEDTLS_VERSION_MAJOR >= 3
#include <psa/crypto.h>
#endif

typedef struct {
  uint8_t bytes[RB_TLS_BOX_BYTES];
  size_t start, end;
} box;

struct rb_tls {
  /* The owner and, during a turn, the other task. The last to let go frees it. */
  atomic_int holders;
  _Atomic rb_tls_state state;
  bool is_set_up;
  mbedtls_ssl_context ssl;
  mbedtls_ssl_config config;
  mbedtls_x509_crt authorities;
  box in, out;
  char problem[128];
  const char *authority;
  /* And after it the authority's text. */
  char host[];
};

static int receive_bytes(void *context, unsigned char *bytes, size_t count) {
  box *in = &((rb_tls *)context)->in;
  if (count > in->end - in->start) count = in->end - in->start;
  memcpy(bytes, in->bytes + in->start, count);
  in->start += count;
  return count ? (int)count : MBEDTLS_ERR_SSL_WANT_READ;
}

static int send_bytes(void *context, const unsigned char *bytes, size_t count) {
  box *out = &((rb_tls *)context)->out;
  if (count > RB_TLS_BOX_BYTES - out->end) count = RB_TLS_BOX_BYTES - out->end;
  memcpy(out->bytes + out->end, bytes, count);
  out->end += count;
  return count ? (int)count : MBEDTLS_ERR_SSL_WANT_WRITE;
}

rb_tls *rb_tls_open(const char *host, const char *authority, const char **refusal) {
  size_t host_bytes = strlen(host) + 1;
  *refusal = "this board has no memory for HTTPS now";
  rb_tls *tls = rb_tls_port_has_room() ? calloc(1, sizeof *tls + host_bytes + strlen(authority) + 1) : NULL;
  if (!tls) return NULL;
  strcpy(tls->host, host);
  tls->authority = strcpy(tls->host + host_bytes, authority);
  tls->holders = 1;
  tls->state = RB_TLS_WANTS_TURN;
  mbedtls_ssl_init(&tls->ssl);
  mbedtls_ssl_config_init(&tls->config);
  mbedtls_x509_crt_init(&tls->authorities);
  return tls;
}

void rb_tls_close(rb_tls *tls) {
  if (atomic_fetch_sub(&tls->holders, 1) > 1) return;
  mbedtls_ssl_free(&tls->ssl);
  mbedtls_ssl_config_free(&tls->config);
  mbedtls_x509_crt_free(&tls->authorities);
  free(tls);
}

rb_tls_state rb_tls_state_of(const rb_tls *tls) { return tls->state; }

const char *rb_tls_problem(const rb_tls *tls) { return tls->problem; }

static rb_tls_state fail(rb_tls *tls, const char *what, int error) {
  if (error == MBEDTLS_ERR_SSL_ALLOC_FAILED) what = "there was no memory for TLS";
  snprintf(tls->problem, sizeof tls->problem, error ? "%s (Mbed TLS error -0x%04X)" : "%s", what, (unsigned)-error);
  return RB_TLS_FAILED;
}

static const char *why_not_trusted(uint32_t flags) {
  /* ESP-IDF's bundle sets every flag for an issuer that it lacks. */
  if (flags == UINT32_MAX) flags = MBEDTLS_X509_BADCERT_NOT_TRUSTED;
  if (flags & MBEDTLS_X509_BADCERT_EXPIRED) return "its certificate has expired";
  if (flags & MBEDTLS_X509_BADCERT_FUTURE) return "its certificate is not valid yet";
  if (flags & MBEDTLS_X509_BADCERT_CN_MISMATCH) return "its certificate is for another name";
  if (flags & MBEDTLS_X509_BADCERT_NOT_TRUSTED) return "its certificate is self-signed, or from no trusted authority";
  return "its certificate is too weak, or not meant for a server";
}

#if MBEDTLS_VERSION_MAJOR < 4
static int fill_with_random(void *context, unsigned char *bytes, size_t count) {
  (void)context;
  for (size_t at = 0; at < count; at += 256) {
    if (getentropy(bytes + at, count - at < 256 ? count - at : 256)) return MBEDTLS_ERR_SSL_INTERNAL_ERROR;
  }
  return 0;
}
#endif

static int configure(rb_tls *tls) {
  mbedtls_ssl_config *config = &tls->config;
#if MBEDTLS_VERSION_MAJOR >= 3
  if (psa_crypto_init() != PSA_SUCCESS) return MBEDTLS_ERR_SSL_INTERNAL_ERROR;
#endif
  int error = mbedtls_ssl_config_defaults(config, MBEDTLS_SSL_IS_CLIENT, MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT);
#if MBEDTLS_VERSION_MAJOR < 4
  mbedtls_ssl_conf_rng(config, fill_with_random, NULL);
#endif
#if MBEDTLS_VERSION_MAJOR < 3
  mbedtls_ssl_conf_min_version(config, MBEDTLS_SSL_MAJOR_VERSION_3, MBEDTLS_SSL_MINOR_VERSION_3);
#endif
  mbedtls_ssl_conf_authmode(config, MBEDTLS_SSL_VERIFY_REQUIRED);
  return error;
}

/* RB_TLS_BUSY if all is well. */
static rb_tls_state set_up(rb_tls *tls) {
  if (!rb_tls_port_await_date()) return fail(tls, "the board has no date to check certificates by: the profile's time_server has not answered", 0);
  int error = configure(tls);
  if (error) return fail(tls, "TLS could not start", error);
  size_t length = strlen(tls->authority);
  if (length > 0 && mbedtls_x509_crt_parse(&tls->authorities, (const uint8_t *)tls->authority, length + 1)) {
    return fail(tls, "audio.https.authority of the profile is not a certificate", 0);
  }
  if (!rb_tls_port_trust(&tls->config, &tls->authorities)) return fail(tls, "the list of public authorities cannot be read", 0);
  if (tls->authorities.raw.p) mbedtls_ssl_conf_ca_chain(&tls->config, &tls->authorities, NULL);
  if ((error = mbedtls_ssl_setup(&tls->ssl, &tls->config)) || (error = mbedtls_ssl_set_hostname(&tls->ssl, tls->host))) {
    return fail(tls, "TLS could not start", error);
  }
  mbedtls_ssl_set_bio(&tls->ssl, tls, send_bytes, receive_bytes, NULL);
  tls->is_set_up = true;
  return RB_TLS_BUSY;
}

static rb_tls_state take_turn(rb_tls *tls) {
  if (!tls->is_set_up && set_up(tls) == RB_TLS_FAILED) return RB_TLS_FAILED;
  int error = mbedtls_ssl_handshake(&tls->ssl);
  if (error == 0) return RB_TLS_OPEN;
  if (error == MBEDTLS_ERR_SSL_WANT_READ) return tls->in.start < tls->in.end ? RB_TLS_WANTS_TURN : RB_TLS_WANTS_BYTES;
  if (error == MBEDTLS_ERR_SSL_WANT_WRITE) return RB_TLS_WANTS_TURN;
  if (error == MBEDTLS_ERR_X509_CERT_VERIFY_FAILED || error == MBEDTLS_ERR_X509_FATAL_ERROR) {
    return fail(tls, why_not_trusted(mbedtls_ssl_get_verify_result(&tls->ssl)), 0);
  }
  return fail(tls, "the TLS handshake failed", error);
}

static void *run_turn(void *context) {
  rb_tls *tls = context;
  rb_tls_port_lower_priority();
  tls->state = take_turn(tls);
  rb_tls_close(tls);
  return NULL;
}

void rb_tls_shake_hands(rb_tls *tls) {
#if MBEDTLS_VERSION_MAJOR >= 3 && !defined(MBEDTLS_THREADING_C)
  /* Its store of keys is then for one task only. */
  (void)run_turn;
  tls->state = take_turn(tls);
#else
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, RB_TLS_STACK_BYTES);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  tls->state = RB_TLS_BUSY;
  tls->holders++;
  if (pthread_create(&thread, &attributes, run_turn, tls)) {
    tls->holders--;
    tls->state = fail(tls, "there was no memory for the handshake's task", 0);
  }
  pthread_attr_destroy(&attributes);
#endif
}

bool rb_tls_feed(rb_tls *tls, const uint8_t *bytes, size_t count) {
  if (tls->in.start < tls->in.end || count > RB_TLS_BOX_BYTES) return false;
  memcpy(tls->in.bytes, bytes, count);
  tls->in.start = 0;
  tls->in.end = count;
  return true;
}

size_t rb_tls_take_output(rb_tls *tls, const uint8_t **bytes) {
  size_t count = tls->out.end;
  *bytes = tls->out.bytes;
  tls->out.end = 0;
  return count;
}

static bool is_pause(int result) {
#ifdef MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET
  if (result == MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET) return true;
#endif
  return result == MBEDTLS_ERR_SSL_WANT_READ || result == MBEDTLS_ERR_SSL_WANT_WRITE;
}

static size_t count_of(rb_tls *tls, int result) {
  if (result == 0 || result == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY) tls->state = RB_TLS_CLOSED;
  else if (result < 0 && !is_pause(result)) tls->state = fail(tls, "the TLS connection broke", result);
  return result > 0 ? result : 0;
}

size_t rb_tls_write(rb_tls *tls, const uint8_t *bytes, size_t count) {
  return tls->state == RB_TLS_OPEN && count > 0 ? count_of(tls, mbedtls_ssl_write(&tls->ssl, bytes, count)) : 0;
}

/* It also pauses after a record that holds no text, when more may be waiting. */
static bool may_read_on(const rb_tls *tls, int result) {
  if (result == MBEDTLS_ERR_SSL_WANT_READ) return tls->in.start < tls->in.end;
  return is_pause(result) && result != MBEDTLS_ERR_SSL_WANT_WRITE;
}

size_t rb_tls_read(rb_tls *tls, uint8_t *bytes, size_t count) {
  if (tls->state != RB_TLS_OPEN || count == 0) return 0;
  int result;
  do result = mbedtls_ssl_read(&tls->ssl, bytes, count);
  while (may_read_on(tls, result));
  return count_of(tls, result);
}

#endif
