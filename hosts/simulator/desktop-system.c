/* What the simulator lacks: a fine clock, a console, the environment and random bytes fit for identifiers. */
#include "xsmc.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

void xs_readback_now_ms(xsMachine *the) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  xsmcSetNumber(xsResult, now.tv_sec * 1e3 + now.tv_nsec / 1e6);
}

void xs_readback_print(xsMachine *the) {
  puts(xsmcToString(xsArg(0)));
  fflush(stdout);
}

void xs_readback_environment(xsMachine *the) {
  char *value = getenv(xsmcToString(xsArg(0)));
  if (value) xsmcSetString(xsResult, value);
}

void xs_readback_random(xsMachine *the) {
  int count = xsmcToInteger(xsArg(0));
  if (getentropy(xsmcSetArrayBuffer(xsResult, NULL, count), count)) xsUnknownError("no random bytes");
}
