/* A non-blocking IPv4 socket on GLib's main loop. It calls its object's onReady(conditions). */
#include "xsmc.h"
#include "mc.xs.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { READABLE = 1, WRITABLE = 2, BROKEN = 4, SEND_BUFFER_BYTES = 65536 };

typedef struct {
  int fd;
  guint source;
  int watched;
  xsMachine *the;
  xsSlot object;
} Descriptor;

void xs_descriptor_destructor(void *data) {
  Descriptor *descriptor = data;
  if (!descriptor) return;
  if (descriptor->source) g_source_remove(descriptor->source);
  close(descriptor->fd);
  g_free(descriptor);
}

static Descriptor *self(xsMachine *the) { return xsmcGetHostDataValidate(xsThis, xs_descriptor_destructor); }

static void adopt(xsMachine *the, int fd) {
  const int yes = 1, send_bytes = SEND_BUFFER_BYTES;
  fcntl(fd, F_SETFL, O_NONBLOCK);
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &send_bytes, sizeof send_bytes);
  Descriptor *descriptor = g_new(Descriptor, 1);
  *descriptor = (Descriptor){.fd = fd, .the = the, .object = xsThis};
  xsmcSetHostData(xsThis, descriptor);
  xsRemember(descriptor->object);
}

static void fail(xsMachine *the, int fd, const char *what, int port) {
  const char *cause = strerror(errno);
  if (fd >= 0) close(fd);
  xsUnknownError("cannot %s port %d: %s", what, port, cause);
}

void xs_descriptor_listen(xsMachine *the) {
  const int yes = 1, port = xsmcToInteger(xsArg(0));
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (bind(fd, (struct sockaddr *)&address, sizeof address) || listen(fd, SOMAXCONN)) fail(the, fd, "listen on", port);
  adopt(the, fd);
}

void xs_descriptor_connect(xsMachine *the) {
  const int port = xsmcToInteger(xsArg(1));
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
  if (inet_pton(AF_INET, xsmcToString(xsArg(0)), &address.sin_addr) != 1) xsUnknownError("not an IPv4 address");
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  if (connect(fd, (struct sockaddr *)&address, sizeof address) && errno != EINPROGRESS) fail(the, fd, "reach", port);
  adopt(the, fd);
}

void xs_descriptor_accept(xsMachine *the) {
  Descriptor *listener = xsmcGetHostDataValidate(xsArg(0), xs_descriptor_destructor);
  int fd = accept(listener->fd, NULL, NULL);
  if (fd >= 0) adopt(the, fd);
  xsmcSetBoolean(xsResult, fd >= 0);
}

void xs_descriptor_close(xsMachine *the) {
  Descriptor *descriptor = xsmcGetHostData(xsThis);
  if (!descriptor) return;
  xsForget(descriptor->object);
  xsmcSetHostData(xsThis, NULL);
  xs_descriptor_destructor(descriptor);
}

static gboolean on_ready(gint fd, GIOCondition condition, gpointer data) {
  (void)fd;
  Descriptor *descriptor = data;
  const int ready = (condition & G_IO_IN ? READABLE : 0) | (condition & G_IO_OUT ? WRITABLE : 0) |
                    (condition & (G_IO_ERR | G_IO_HUP) ? BROKEN : 0);
  xsBeginHost(descriptor->the);
  xsResult = xsAccess(descriptor->object);
  xsCall1(xsResult, xsID_onReady, xsInteger(ready));
  xsEndHost(the);
  return G_SOURCE_CONTINUE;
}

/* watch(conditions, lowBytes): readable then means at least lowBytes unread, or the end of the stream. */
void xs_descriptor_watch(xsMachine *the) {
  Descriptor *descriptor = self(the);
  const int wanted = xsmcToInteger(xsArg(0)), low_bytes = xsmcToInteger(xsArg(1));
  setsockopt(descriptor->fd, SOL_SOCKET, SO_RCVLOWAT, &low_bytes, sizeof low_bytes);
  if (wanted == descriptor->watched) return;
  descriptor->watched = wanted;
  if (descriptor->source) g_source_remove(descriptor->source);
  const GIOCondition conditions = (wanted & READABLE ? G_IO_IN : 0) | (wanted & WRITABLE ? G_IO_OUT : 0);
  descriptor->source = wanted ? g_unix_fd_add(descriptor->fd, conditions, on_ready, descriptor) : 0;
}

void xs_descriptor_unread(xsMachine *the) {
  int count = 0;
  ioctl(self(the)->fd, FIONREAD, &count);
  xsmcSetInteger(xsResult, count);
}

void xs_descriptor_receive(xsMachine *the) {
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferWritable(xsArg(0), &bytes, &count);
  xsmcSetInteger(xsResult, recv(self(the)->fd, bytes, count, 0));
}

void xs_descriptor_send(xsMachine *the) {
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferReadable(xsArg(0), &bytes, &count);
  xsmcSetInteger(xsResult, send(self(the)->fd, bytes, count, MSG_NOSIGNAL));
}

void xs_descriptor_port(xsMachine *the) {
  struct sockaddr_in address = {0};
  getsockname(self(the)->fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
  xsmcSetInteger(xsResult, ntohs(address.sin_port));
}

void xs_descriptor_peer(xsMachine *the) {
  struct sockaddr_in address;
  if (getpeername(self(the)->fd, (struct sockaddr *)&address, &(socklen_t){sizeof address})) return;
  xsmcSetString(xsResult, inet_ntoa(address.sin_addr));
}
