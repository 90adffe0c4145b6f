/*
 * The client's side of a TLS connection, with no socket: its owner carries the bytes both ways. A handshake can take a
 * second on the chip, so each of its turns runs on a task of its own. All calls are from the owner's task.
 */
#ifndef RB_TLS_SESSION_H
#define RB_TLS_SESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In each direction. Repeated in tls-channel.ts. */
#define RB_TLS_BOX_BYTES 2048

/* Repeated as `State` in tls-channel.ts. The first three are the handshake's. */
typedef enum { RB_TLS_BUSY, RB_TLS_WANTS_TURN, RB_TLS_WANTS_BYTES, RB_TLS_OPEN, RB_TLS_CLOSED, RB_TLS_FAILED } rb_tls_state;

typedef struct rb_tls rb_tls;

/* `authority` is PEM text, or empty. NULL, with the reason, if there can be no session. */
rb_tls *rb_tls_open(const char *host, const char *authority, const char **refusal);
/* Allowed at any time, like `rb_tls_state_of`. No other call is while the session is busy. */
void rb_tls_close(rb_tls *tls);
rb_tls_state rb_tls_state_of(const rb_tls *tls);
/* Why it has failed. It repeats nothing that the server sent. */
const char *rb_tls_problem(const rb_tls *tls);

/* Starts a turn of the handshake, which uses what has been fed. */
void rb_tls_shake_hands(rb_tls *tls);
/* Bytes from the server, once those before are used up. False if they do not fit. */
bool rb_tls_feed(rb_tls *tls, const uint8_t *bytes, size_t count);
/* Bytes for the server, which last until the next call. */
size_t rb_tls_take_output(rb_tls *tls, const uint8_t **bytes);

/* Plain text. Both return a count, which may be 0. */
size_t rb_tls_write(rb_tls *tls, const uint8_t *bytes, size_t count);
size_t rb_tls_read(rb_tls *tls, uint8_t *bytes, size_t count);

#endif
