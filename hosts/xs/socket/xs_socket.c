/* The natives of socket.ts. A socket is one host object, and all of its state is outside the XS heap. */
#include "xsmc.h"
#include "mc.xs.h"

#include <stdlib.h>
#include <string.h>

#include "net.h"

#define READ_BYTES 4096
#define DATAGRAM_BYTES 1472

/* One for each machine. A hidden host object owns it, so it closes every socket when the machine is deleted. */
typedef struct network {
  rb_net net;
  struct network *next;
  xsMachine *machine;
  xsSlot owner, log;
} network;

/* The object is kept from the collector for as long as events may come. */
typedef struct {
  rb_socket *socket;
  xsSlot object;
  bool remembered;
} handle;

static network *networks;
static pthread_mutex_t networks_lock = PTHREAD_MUTEX_INITIALIZER;

static void forget(xsMachine *the, handle *self) {
  if (self->remembered) xsForget(self->object);
  self->remembered = false;
}

static void notify(rb_socket *socket, rb_event event) {
  network *owner = (network *)socket->net;
  handle *self = socket->user;
  xsBeginHost(owner->machine);
  xsResult = xsAccess(self->object);
  if (event == RB_CLOSED) forget(the, self);
  xsCall2(xsResult, xsID_onSocketEvent, xsInteger(event), xsAccess(owner->log));
  xsEndHost(the);
}

static void delete_network(void *data) {
  network *deleted = data;
  if (!deleted) return;
  pthread_mutex_lock(&networks_lock);
  network **link = &networks;
  while (*link != deleted) link = &(*link)->next;
  *link = deleted->next;
  pthread_mutex_unlock(&networks_lock);
  rb_net_close(&deleted->net);
  free(deleted);
}

static network *network_of(xsMachine *the) {
  pthread_mutex_lock(&networks_lock);
  network *found = networks;
  while (found && found->machine != the) found = found->next;
  pthread_mutex_unlock(&networks_lock);
  if (found) return found;

  xsResult = xsNewHostObject(delete_network);
  found = calloc(1, sizeof *found);
  if (!found || !rb_net_open(&found->net, notify, the)) {
    int error = found ? errno : ENOMEM;
    free(found);
    xsUnknownError("the network cannot start: %s", strerror(error));
  }
  found->machine = the;
  found->owner = xsResult;
  xsmcSetHostData(xsResult, found);
  xsmcSetUndefined(xsResult);
  xsRemember(found->owner);
  xsRemember(found->log);
  pthread_mutex_lock(&networks_lock);
  found->next = networks;
  networks = found;
  pthread_mutex_unlock(&networks_lock);
  return found;
}

void xs_socket_destructor(void *data) {
  handle *self = data;
  if (self) rb_socket_release(self->socket);
  free(self);
}

/* Makes `socket` the object's. False, with errno, if it is NULL or there is no memory. */
static bool adopt(xsMachine *the, rb_socket *socket) {
  if (!socket) return false;
  handle *self = malloc(sizeof *self);
  if (!self) {
    rb_socket_close(socket);
    rb_socket_release(socket);
    errno = ENOMEM;
    return false;
  }
  *self = (handle){.socket = socket, .object = xsThis, .remembered = true};
  socket->user = self;
  xsmcSetHostData(xsThis, self);
  xsRemember(self->object);
  return true;
}

#define HANDLE(slot) ((handle *)xsmcGetHostDataValidate(slot, xs_socket_destructor))
#define SOCKET (HANDLE(xsThis)->socket)

static uint32_t address_argument(xsMachine *the, int index) {
  struct in_addr address;
  if (RB_BSD(inet_pton)(AF_INET, xsmcToString(xsArg(index)), &address) != 1) xsUnknownError("not an IPv4 address");
  return address.s_addr;
}

static void set_address(xsMachine *the, xsSlot *slot, uint32_t address) {
  char text[INET_ADDRSTRLEN];
  RB_BSD(inet_ntop)(AF_INET, &address, text, sizeof text);
  xsmcSetString(*slot, text);
}

void xs_socket_set_log(xsMachine *the) {
  network *owner = network_of(the);
  xsForget(owner->log);
  owner->log = xsArg(0);
  xsRemember(owner->log);
}

void xs_socket_listen(xsMachine *the) {
  int port = xsmcToInteger(xsArg(0));
  if (!adopt(the, rb_socket_listen(&network_of(the)->net, port)))
    xsUnknownError("cannot listen on port %d: %s", port, strerror(errno));
}

void xs_socket_accept(xsMachine *the) {
  bool accepted = adopt(the, rb_socket_accept(HANDLE(xsArg(0))->socket));
  xsmcSetBoolean(xsResult, accepted);
}

void xs_socket_connect(xsMachine *the) {
  uint32_t address = address_argument(the, 0);
  int port = xsmcToInteger(xsArg(1));
  bool is_download = xsmcTest(xsArg(2));
  rb_socket *socket = rb_socket_connect(&network_of(the)->net, address, port);
  if (socket && !is_download) rb_socket_forgo_read_ahead(socket);
  if (!adopt(the, socket)) xsUnknownError("cannot reach port %d: %s", port, strerror(errno));
}

void xs_socket_join(xsMachine *the) {
  uint32_t group = address_argument(the, 0), local = address_argument(the, 1);
  int port = xsmcToInteger(xsArg(2));
  if (!adopt(the, rb_socket_join(&network_of(the)->net, group, local, port)))
    xsUnknownError("cannot join the group on port %d: %s", port, strerror(errno));
}

void xs_socket_read(xsMachine *the) {
  uint8_t bytes[READ_BYTES];
  double wanted = xsmcToNumber(xsArg(0));
  size_t count = rb_socket_read(SOCKET, bytes, wanted >= READ_BYTES ? READ_BYTES : wanted >= 1 ? (size_t)wanted : 0);
  if (count > 0) xsmcSetArrayBuffer(xsResult, bytes, count);
}

void xs_socket_write(xsMachine *the) {
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferReadable(xsArg(0), &bytes, &count);
  count = rb_socket_write(SOCKET, bytes, count);
  xsmcSetInteger(xsResult, count);
}

void xs_socket_receive(xsMachine *the) {
  uint8_t bytes[DATAGRAM_BYTES];
  struct sockaddr_in from;
  int count = rb_socket_receive(SOCKET, bytes, sizeof bytes, &from);
  if (count < 0) return;
  xsmcVars(1);
  xsmcSetNewObject(xsResult);
  xsmcSetArrayBuffer(xsVar(0), bytes, count);
  xsmcSet(xsResult, xsID_buffer, xsVar(0));
  set_address(the, &xsVar(0), from.sin_addr.s_addr);
  xsmcSet(xsResult, xsID_address, xsVar(0));
  xsmcSetInteger(xsVar(0), ntohs(from.sin_port));
  xsmcSet(xsResult, xsID_port, xsVar(0));
}

void xs_socket_send(xsMachine *the) {
  uint32_t address = address_argument(the, 1);
  int port = xsmcToInteger(xsArg(2));
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferReadable(xsArg(0), &bytes, &count);
  if (!rb_socket_send(SOCKET, bytes, count, address, port)) xsUnknownError("cannot send: %s", strerror(errno));
}

void xs_socket_close(xsMachine *the) {
  forget(the, HANDLE(xsThis));
  rb_socket_close(SOCKET);
}

void xs_socket_port(xsMachine *the) {
  int port = SOCKET->local_port;
  xsmcSetInteger(xsResult, port);
}

void xs_socket_remote_address(xsMachine *the) { set_address(the, &xsResult, SOCKET->peer_address); }

void xs_socket_error(xsMachine *the) {
  int error = SOCKET->error;
  if (error) xsmcSetString(xsResult, strerror(error));
}
