// Lets libFuzzer drive a Node process: each input goes down a socket, and the counters of the branches taken come back.
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t counters[COUNTER_COUNT];
static int channel;

// A target that has thrown exits, so a closed channel is a finding.
static void transfer(void *bytes, size_t count, int outwards) {
  for (size_t done = 0; done < count;) {
    char *rest = (char *)bytes + done;
    ssize_t moved = outwards ? write(channel, rest, count - done) : read(channel, rest, count - done);
    if (moved > 0) done += (size_t)moved;
    else if (moved == 0 || errno != EINTR) abort();
  }
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) abort();
  if (fork() == 0) {
    dup2(ends[1], STDIN_FILENO);
    execl(getenv("FUZZ_NODE"), "node", "target.cjs", (char *)NULL);
    _exit(1);
  }
  close(ends[1]);
  channel = ends[0];
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t count) {
  uint32_t length = (uint32_t)count;
  transfer(&length, sizeof length, 1);
  transfer((void *)input, count, 1);
  transfer(counters, sizeof counters, 0);
  return 0;
}
