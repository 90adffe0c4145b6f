/* How an ESP-IDF error reaches JavaScript: with the name of the call that returned it. */
#ifndef RB_IDF_RESULT_H
#define RB_IDF_RESULT_H

#include "esp_err.h"

typedef struct {
  esp_err_t code;
  const char *call;
} rb_result;

#define RB_OK ((rb_result){ESP_OK, ""})
#define RB_CALL(function, ...) ((rb_result){function(__VA_ARGS__), #function})

#define RB_RETURN_IF_FAILED(result)                                                                                    \
  do {                                                                                                                 \
    rb_result checked = (result);                                                                                      \
    if (checked.code != ESP_OK) return checked;                                                                        \
  } while (0)

#define RB_THROW_IF_FAILED(result)                                                                                     \
  do {                                                                                                                 \
    rb_result checked = (result);                                                                                      \
    if (checked.code != ESP_OK) xsUnknownError("%s: %s", checked.call, esp_err_to_name(checked.code));                 \
  } while (0)

#endif
