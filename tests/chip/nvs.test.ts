/** The chip's decision to erase NVS, compiled against a stand-in for ESP-IDF's calls. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execFileSync } from "../support/blocking.js";

const native = join(__dirname, "../../hosts/esp32s3/native");
const [OK, NOT_FOUND, NO_FREE_PAGES, NEW_VERSION, NO_MEMORY] = [0, 1, 2, 3, 4];
const MODEL = `
#include <stdio.h>
#include <stdlib.h>
typedef int esp_err_t, nvs_handle_t;
typedef struct { int available_entries; } nvs_stats_t;
enum { ESP_OK, ESP_ERR_NVS_NOT_FOUND, ESP_ERR_NVS_NO_FREE_PAGES, ESP_ERR_NVS_NEW_VERSION_FOUND, NVS_READONLY };
static char **given;
#define nvs_flash_init() (puts("init"), atoi(given[1]))
#define nvs_open(name, mode, handle) (*(handle) = 1, atoi(given[2]))
#define nvs_get_stats(partition, stats) ((stats)->available_entries = atoi(given[3]), ESP_OK)
#define nvs_flash_erase() (puts("erase"), ESP_OK)
#define nvs_close(handle) (void)(handle)
int main(int count, char **arguments) { return given = arguments, count != 4 || puts(rb_open_nvs() ? "told" : "") < 0; }
`;
let folder;

beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "readback-nvs-"));
  mkdirSync(join(folder, "nvs_flash/include"), { recursive: true });
  writeFileSync(join(folder, "nvs_flash/include/nvs_flash.h"), MODEL);
  execFileSync("cc", [`-I${folder}`, join(native, "chip_nvs.c"), "-o", join(folder, "nvs")]);
});

afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ["a layout with no free page", [NO_FREE_PAGES, NOT_FOUND, 0], "init erase init told"],
  ["a later version of NVS", [NEW_VERSION, NOT_FOUND, 0], "init erase init told"],
  ["another firmware's data that leaves no room", [OK, NOT_FOUND, 10], "init erase init told"],
  ["another firmware's data beside room", [OK, NOT_FOUND, 500], "init"],
  ["our settings, however full", [OK, OK, 0], "init"],
  ["a failure that says nothing of the data", [NO_MEMORY, NOT_FOUND, 0], "init"],
])("%s, as %j, leads to: %s", (_what, state, steps) => {
  const output = execFileSync(join(folder, "nvs"), state.map(String), { encoding: "utf8" });
  expect(output.trim().replaceAll("\n", " ")).toBe(steps);
});
