/* The natives of time.ts. */
#include "xsmc.h"
#include "xsHost.h"

#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "esp_sntp.h"

/* The first second of 2025. The clock starts in 1970, and keeps its time through a restart. */
#define EARLIEST_TRUE_TIME_S 1735689600

/* Once. lwIP keeps the name, asks every hour, and tries again while there is no network. */
void xs_readback_time_start(xsMachine *the) {
  char *server = strdup(xsmcToString(xsArg(0)));
  if (!server) xsUnknownError("no memory for the time server's name");
  esp_sntp_setoperatingmode(ESP_SNTP_OPMODE_POLL);
  esp_sntp_setservername(0, server);
  esp_sntp_init();
}

void xs_readback_time_of_day_ms(xsMachine *the) {
  struct timeval now;
  gettimeofday(&now, NULL);
  xsmcSetNumber(xsResult, now.tv_sec < EARLIEST_TRUE_TIME_S ? 0 : now.tv_sec * 1000.0 + now.tv_usec / 1000);
}
