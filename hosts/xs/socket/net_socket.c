/* What the owner does to one socket. net_serve.c has what happens to it. */
#include "net.h"

#include <stdlib.h>

#define MULTICAST_HOPS 255

static struct sockaddr_in address_of(uint32_t address, uint16_t port) {
  return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {address}};
}

static bool set_option(int fd, int level, int name, int value) {
  return !RB_BSD(setsockopt)(fd, level, name, &value, sizeof value);
}

/* Closes `fd` and keeps errno. */
static rb_socket *refuse(int fd) {
  int error = errno;
  if (fd >= 0) RB_BSD(close)(fd);
  errno = error;
  return NULL;
}

static bool prepare(int fd) {
  if (fd >= FD_SETSIZE) errno = EMFILE;
  return fd >= 0 && fd < FD_SETSIZE && !RB_BSD(ioctl)(fd, FIONBIO, &(int){1});
}

/* These fail if the peer has reset already, which the first read reports. */
static void tune_connection(int fd) {
  set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
#ifdef RB_SEND_BUFFER_BYTES
  set_option(fd, SOL_SOCKET, SO_SNDBUF, RB_SEND_BUFFER_BYTES);
#endif
}

static bool bind_to(int fd, uint32_t address, uint16_t port) {
  struct sockaddr_in local = address_of(address, port);
  return set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) && !RB_BSD(bind)(fd, (struct sockaddr *)&local, sizeof local);
}

static rb_socket *add(rb_net *net, rb_socket made) {
  rb_socket *socket = malloc(sizeof *socket);
  if (!socket) {
    errno = ENOMEM;
    return refuse(made.fd);
  }
  *socket = made;
  socket->net = net;
  /* Last, so that those who came first are served first. */
  rb_socket **end = &net->sockets;
  while (*end) end = &(*end)->next;
  *end = socket;
  rb_net_changed(net);
  return socket;
}

rb_socket *rb_socket_listen(rb_net *net, uint16_t port) {
  int fd = RB_BSD(socket)(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in local;
  if (!prepare(fd) || !bind_to(fd, htonl(RB_LISTEN_ADDRESS), port) || RB_BSD(listen)(fd, RB_LISTEN_BACKLOG) ||
      RB_BSD(getsockname)(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local}))
    return refuse(fd);
  return add(net, (rb_socket){.fd = fd, .state = RB_LISTENING, .local_port = ntohs(local.sin_port)});
}

/* If need be, it gives up on the oldest closed connection whose peer has stopped sending. */
static bool make_room(rb_socket *listener) {
  int count = 0;
  rb_socket *spare = NULL;
  for (rb_socket *each = listener->net->sockets; each; each = each->next) {
    if (!each->accepted || each->state == RB_GONE || each->local_port != listener->local_port) continue;
    count++;
    if (!spare && each->state == RB_LINGERING && each->quiet_ticks > 1) spare = each;
  }
  if (count < RB_MAX_ACCEPTED) return true;
  if (spare) rb_socket_drop(spare);
  errno = EMFILE;
  return spare;
}

rb_socket *rb_socket_accept(rb_socket *listener) {
  if (listener->state != RB_LISTENING) return NULL;
  struct sockaddr_in peer;
  int fd = make_room(listener) ? RB_BSD(accept)(listener->fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) : -1;
  if (!prepare(fd)) {
    /* The connection may still be waiting, and would be announced again without a pause. */
    listener->resting = errno != EWOULDBLOCK && errno != ECONNABORTED;
    return refuse(fd);
  }
  tune_connection(fd);
  rb_socket made = {.fd = fd, .state = RB_OPEN, .accepted = true, .local_port = listener->local_port};
  made.peer_address = peer.sin_addr.s_addr;
  return add(listener->net, made);
}

rb_socket *rb_socket_connect(rb_net *net, uint32_t address, uint16_t port) {
  int fd = RB_BSD(socket)(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in peer = address_of(address, port);
  if (!prepare(fd)) return refuse(fd);
  tune_connection(fd);
  if (RB_BSD(connect)(fd, (struct sockaddr *)&peer, sizeof peer) && errno != EINPROGRESS) return refuse(fd);
  rb_socket *socket = add(net, (rb_socket){.fd = fd, .state = RB_CONNECTING, .peer_address = address});
  size_t size = rb_port_read_ahead_bytes();
  /* Without it the download still works. */
  if (socket && size > 0 && (socket->ahead = malloc(sizeof *socket->ahead + size)))
    *socket->ahead = (rb_read_ahead){.size = size};
  return socket;
}

void rb_socket_forgo_read_ahead(rb_socket *socket) {
  free(socket->ahead);
  socket->ahead = NULL;
}

static size_t read_from_ahead(rb_socket *socket, void *bytes, size_t count) {
  rb_read_ahead *ahead = socket->ahead;
  bool was_full = ahead->count == ahead->size;
  count = rb_read_ahead_take(ahead, bytes, count);
  if (ahead->has_ended && ahead->count == 0) rb_socket_end(socket, ahead->error);
  if (was_full || socket->state == RB_ENDED) rb_net_changed(socket->net);
  return count;
}

size_t rb_socket_read(rb_socket *socket, void *bytes, size_t count) {
  if (count == 0 || (socket->state != RB_OPEN && socket->state != RB_ENDED)) return 0;
  if (socket->ahead) return read_from_ahead(socket, bytes, count);
  ssize_t got = socket->state == RB_OPEN ? RB_BSD(recv)(socket->fd, bytes, count, 0) : 0;
  if (socket->state == RB_OPEN && (got == 0 || (got < 0 && errno != EWOULDBLOCK))) rb_socket_end(socket, got ? errno : 0);
  bool was_paused = socket->unread_bytes > 0;
  socket->is_reading = got > 0;
  socket->quiet_ticks = 0;
  socket->unread_bytes = got > 0 && got < socket->unread_bytes ? socket->unread_bytes - got : 0;
  if (socket->state == RB_ENDED || (was_paused && socket->unread_bytes == 0)) rb_net_changed(socket->net);
  return got > 0 ? got : 0;
}

size_t rb_socket_write(rb_socket *socket, const void *bytes, size_t count) {
  if (count == 0 || (socket->state != RB_OPEN && socket->state != RB_ENDED)) return 0;
  ssize_t sent = RB_BSD(send)(socket->fd, bytes, count, MSG_NOSIGNAL);
  if (sent < 0 && errno != EWOULDBLOCK && errno != ENOMEM && errno != ENOBUFS) {
    /* The peer has gone. The bytes count as taken, so that the owner reads on to the peer's last message. */
    if (!socket->error) socket->error = errno;
    return count;
  }
  if (sent < (ssize_t)count) {
    socket->wants_room = true;
    rb_net_changed(socket->net);
  }
  return sent > 0 ? sent : 0;
}

rb_socket *rb_socket_join(rb_net *net, uint32_t group, uint32_t local, uint16_t port) {
  int fd = RB_BSD(socket)(AF_INET, SOCK_DGRAM, 0);
  struct ip_mreq membership = {.imr_multiaddr = {group}, .imr_interface = {local}};
  if (!prepare(fd) || !bind_to(fd, htonl(INADDR_ANY), port) ||
      RB_BSD(setsockopt)(fd, IPPROTO_IP, IP_ADD_MEMBERSHIP, &membership, sizeof membership) ||
      RB_BSD(setsockopt)(fd, IPPROTO_IP, IP_MULTICAST_IF, &membership.imr_interface, sizeof(struct in_addr)) ||
      RB_BSD(setsockopt)(fd, IPPROTO_IP, IP_MULTICAST_TTL, &(uint8_t){MULTICAST_HOPS}, 1) ||
      !set_option(fd, IPPROTO_IP, IP_TTL, MULTICAST_HOPS))
    return refuse(fd);
  return add(net, (rb_socket){.fd = fd, .state = RB_DATAGRAMS, .local_port = port});
}

int rb_socket_receive(rb_socket *socket, void *bytes, size_t count, struct sockaddr_in *from) {
  if (socket->state != RB_DATAGRAMS) return -1;
  return RB_BSD(recvfrom)(socket->fd, bytes, count, 0, (struct sockaddr *)from, &(socklen_t){sizeof *from});
}

bool rb_socket_send(rb_socket *socket, const void *bytes, size_t count, uint32_t address, uint16_t port) {
  struct sockaddr_in to = address_of(address, port);
  errno = EBADF;
  return socket->state == RB_DATAGRAMS &&
         RB_BSD(sendto)(socket->fd, bytes, count, 0, (struct sockaddr *)&to, sizeof to) >= 0;
}

void rb_socket_end(rb_socket *socket, int error) {
  socket->state = RB_ENDED;
  if (!socket->error) socket->error = error;
}

void rb_socket_drop(rb_socket *socket) {
  if (socket->state == RB_GONE) return;
  /* Linux keeps the port for as long as the watcher still waits on it. */
  if (socket->state == RB_LISTENING) RB_BSD(shutdown)(socket->fd, SHUT_RDWR);
  RB_BSD(close)(socket->fd);
  free(socket->ahead);
  socket->ahead = NULL;
  socket->state = RB_GONE;
}

/* Closing over unread bytes sends a reset, which destroys the reply that says why. So it reads on for a while. */
void rb_socket_close(rb_socket *socket) {
  if (socket->state == RB_LINGERING || socket->state == RB_GONE) return;
  if (socket->accepted && socket->state == RB_OPEN && !RB_BSD(shutdown)(socket->fd, SHUT_WR)) {
    socket->state = RB_LINGERING;
    socket->quiet_ticks = 0;
  } else rb_socket_drop(socket);
  rb_net_changed(socket->net);
}

void rb_socket_release(rb_socket *socket) {
  socket->released = true;
  if (!socket->net) free(socket);
}
