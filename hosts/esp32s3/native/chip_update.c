/* The natives of image-slots.ts. ESP-IDF writes the image, checks its hash and signature, and rolls it back. */
#include "xsmc.h"
#include "xsHost.h"

#include "app_update/include/esp_ota_ops.h" /* The SDK does not search its folder. */
#include "sdkconfig.h"

#include "idf_result.h"
#include "readback_image.h"

#if CONFIG_SECURE_SIGNED_ON_UPDATE_NO_SECURE_BOOT
#include "esp_secure_boot.h"
#define CHECKS_SIGNATURES 1
#else
#define CHECKS_SIGNATURES 0
#endif

#if CONFIG_SPIRAM && CONFIG_SPIRAM_MODE_OCT
#define PSRAM_KIND 2
#elif CONFIG_SPIRAM
#define PSRAM_KIND 1
#else
#define PSRAM_KIND 0
#endif

#define HASH_BYTES 32

/* The linker puts it straight after ESP-IDF's description of the app, where mcp/admin/image.ts reads it. */
__attribute__((section(".rodata_custom_desc"), used)) const volatile struct {
  char magic[8];
  uint8_t psram, slots, audio, power_button, checks_signatures, unused[3];
} rb_image_description = {
    {'R', 'E', 'A', 'D', 'B', 'A', 'C', 'K'}, PSRAM_KIND, RB_SLOTS, RB_HAS_AUDIO, RB_HAS_POWER_BUTTON, CHECKS_SIGNATURES, {0},
};

static esp_ota_handle_t writing;

/* NULL if the flash has one slot. This use also keeps the description in the image. */
static const esp_partition_t *spare_slot(void) {
  const esp_partition_t *spare = rb_image_description.slots > 1 ? esp_ota_get_next_update_partition(NULL) : NULL;
  return spare == esp_ota_get_running_partition() ? NULL : spare;
}

/* (byte count) */
void xs_readback_image_head(xsMachine *the) {
  int count = xsmcToInteger(xsArg(0));
  void *head = xsmcSetArrayBuffer(xsResult, NULL, count);
  RB_THROW_IF_FAILED(RB_CALL(esp_partition_read, esp_ota_get_running_partition(), 0, head, count));
}

void xs_readback_image_hash(xsMachine *the) {
  static uint8_t hash[HASH_BYTES];
  static bool is_known;
  if (!is_known) RB_THROW_IF_FAILED(RB_CALL(esp_partition_get_sha256, esp_ota_get_running_partition(), hash));
  is_known = true;
  xsmcSetArrayBuffer(xsResult, hash, sizeof hash);
}

void xs_readback_image_key(xsMachine *the) {
#if CHECKS_SIGNATURES
  static esp_image_sig_public_key_digests_t keys;
  if (keys.num_digests == 0) RB_THROW_IF_FAILED(RB_CALL(esp_secure_boot_get_signature_blocks_for_running_app, true, &keys));
  xsmcSetArrayBuffer(xsResult, keys.key_digests[0], HASH_BYTES);
#else
  (void)the;
#endif
}

void xs_readback_image_is_on_trial(xsMachine *the) {
  esp_ota_img_states_t state;
  bool has_state = esp_ota_get_state_partition(esp_ota_get_running_partition(), &state) == ESP_OK;
  xsmcSetBoolean(xsResult, has_state && state == ESP_OTA_IMG_PENDING_VERIFY);
}

void xs_readback_image_keep(xsMachine *the) {
  RB_THROW_IF_FAILED(((rb_result){esp_ota_mark_app_valid_cancel_rollback(), "esp_ota_mark_app_valid_cancel_rollback"}));
  esp_ota_img_states_t state;
  RB_THROW_IF_FAILED(RB_CALL(esp_ota_get_state_partition, esp_ota_get_running_partition(), &state));
  if (state != ESP_OTA_IMG_VALID) xsUnknownError("the image's state did not read back as valid");
}

void xs_readback_update_room(xsMachine *the) {
  const esp_partition_t *spare = spare_slot();
  xsmcSetInteger(xsResult, spare ? spare->size : 0);
}

void xs_readback_update_abort(xsMachine *the) {
  (void)the;
  if (writing) esp_ota_abort(writing);
  writing = 0;
}

void xs_readback_update_begin(xsMachine *the) {
  xs_readback_update_abort(the);
  RB_THROW_IF_FAILED(RB_CALL(esp_ota_begin, spare_slot(), OTA_WITH_SEQUENTIAL_WRITES, &writing));
}

void xs_readback_update_write(xsMachine *the) {
  void *bytes;
  xsUnsignedValue count;
  xsmcGetBufferReadable(xsArg(0), &bytes, &count);
  RB_THROW_IF_FAILED(RB_CALL(esp_ota_write, writing, bytes, count));
}

void xs_readback_update_finish(xsMachine *the) {
  uint8_t hash[HASH_BYTES];
  rb_result ended = RB_CALL(esp_ota_end, writing);
  writing = 0;
  if (ended.code == ESP_ERR_OTA_VALIDATE_FAILED)
    xsUnknownError("the image is damaged%s", CHECKS_SIGNATURES ? ", or is not signed with this device's key" : "");
  RB_THROW_IF_FAILED(ended);
  RB_THROW_IF_FAILED(RB_CALL(esp_partition_get_sha256, spare_slot(), hash));
  xsmcSetArrayBuffer(xsResult, hash, sizeof hash);
}

void xs_readback_update_activate(xsMachine *the) { RB_THROW_IF_FAILED(RB_CALL(esp_ota_set_boot_partition, spare_slot())); }
