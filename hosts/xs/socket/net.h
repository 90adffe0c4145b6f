/*
 * Non-blocking IPv4 sockets over the BSD calls, for lwIP on the chip and for the desktop. It knows nothing of XS.
 * Everything here runs on one task, the owner's. A second task only waits, and asks the owner to call `rb_net_serve`.
 */
#ifndef RB_NET_H
#define RB_NET_H

#include "net_watcher.h"

/* Of one listener: 9 served, 16 that wait for a place, and 7 being closed. More wait in the backlog. */
#define RB_MAX_ACCEPTED 32

/* Repeated in socket.ts. RB_READABLE on a listener means that `rb_socket_accept` has a connection. */
typedef enum { RB_READABLE, RB_WRITABLE, RB_CLOSED } rb_event;

typedef struct rb_net rb_net;
typedef struct rb_socket rb_socket;

typedef struct {
  size_t size, start, count;
  /* The peer has closed, or the connection broke with `error`. The owner learns of it after the last byte. */
  bool has_ended;
  int error;
  uint8_t bytes[];
} rb_read_ahead;

struct rb_socket {
  rb_socket *next;
  /* NULL once the socket is closed and off the list. */
  rb_net *net;
  /* The binding's own, until it calls `rb_socket_release`. */
  void *user;
  /* NULL but for a download on a port that has the memory. */
  rb_read_ahead *ahead;
  int fd;
  enum { RB_LISTENING, RB_DATAGRAMS, RB_CONNECTING, RB_OPEN, RB_ENDED, RB_LINGERING, RB_GONE } state;
  /* The errno that broke the connection, or 0. */
  int error;
  /* In network order. */
  uint32_t peer_address;
  uint16_t local_port;
  /* Announced by RB_READABLE and not read yet. Until they are, there is no other RB_READABLE. */
  int unread_bytes;
  /* Ticks since the last read. While lingering, since the peer last sent. */
  uint8_t quiet_ticks;
  uint8_t linger_ticks;
  bool accepted, wants_room, released;
  /* Its last read gave bytes, so the reader may be in the middle of them. */
  bool is_reading;
  /* A listener that cannot accept now, and tries again at the next tick. */
  bool resting;
};

struct rb_net {
  /* First, so that a port can take the watcher for the whole. */
  rb_watcher watcher;
  rb_socket *sockets;
  /* Called only from `rb_net_serve`. */
  void (*notify)(rb_socket *socket, rb_event event);
  int64_t next_tick_ms;
  bool serving;
};

/* Those that can fail return false or NULL, with the cause in errno. */
bool rb_net_open(rb_net *net, void (*notify)(rb_socket *socket, rb_event event), void *port_context);
/* Closes every socket at once. */
void rb_net_close(rb_net *net);
void rb_net_serve(rb_net *net);

rb_socket *rb_socket_listen(rb_net *net, uint16_t port);
rb_socket *rb_socket_accept(rb_socket *listener);
/* RB_WRITABLE or RB_CLOSED follows. What the peer sent stays readable after it has closed, however slow the reader. */
rb_socket *rb_socket_connect(rb_net *net, uint32_t address, uint16_t port);
/* Just after that, for a connection that is no download. */
void rb_socket_forgo_read_ahead(rb_socket *socket);
/* Both return a count, which may be 0. */
size_t rb_socket_read(rb_socket *socket, void *bytes, size_t count);
size_t rb_socket_write(rb_socket *socket, const void *bytes, size_t count);

/* A UDP socket that has joined `group` on the interface with the address `local`. */
rb_socket *rb_socket_join(rb_net *net, uint32_t group, uint32_t local, uint16_t port);
/* The size of the next datagram, cut to `count`, or -1 if there is none. */
int rb_socket_receive(rb_socket *socket, void *bytes, size_t count, struct sockaddr_in *from);
bool rb_socket_send(rb_socket *socket, const void *bytes, size_t count, uint32_t address, uint16_t port);

/* No event follows. A connection first sends what it has taken. */
void rb_socket_close(rb_socket *socket);
/* The user has done with the record. It is freed once it is closed too. */
void rb_socket_release(rb_socket *socket);

/* Among this module's own files. */
bool rb_read_ahead_wants_bytes(const rb_read_ahead *ahead);
void rb_read_ahead_fill(rb_read_ahead *ahead, int fd);
size_t rb_read_ahead_take(rb_read_ahead *ahead, void *bytes, size_t count);
void rb_net_changed(rb_net *net);
void rb_socket_drop(rb_socket *socket);
void rb_socket_end(rb_socket *socket, int error);

#endif
