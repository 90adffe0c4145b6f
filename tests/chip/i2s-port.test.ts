import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execFileSync, spawnSync } from "../support/blocking.js";
import { describeWith, describeWithSanitizers } from "../support/needs.js";

const root = join(__dirname, "../..");
const core = join(root, "drivers/audio/native");
const port = join(root, "hosts/esp32s3/native");
const model = join(__dirname, "i2s");
const IDF_HEADERS = [
  "esp_err.h",
  "esp_attr.h",
  "esp_heap_caps.h",
  "driver/i2s_std.h",
  "freertos/FreeRTOS.h",
  "freertos/task.h",
];

const firmware = [
  join(port, "i2s_port.c"),
  ...readdirSync(core)
    .filter((file) => /^audio_.*\.c$/.test(file))
    .map((file) => join(core, file)),
];
let folder;

function compile(output, ...args) {
  const includes = [folder, model, port, core].map((path) => `-I${path}`);
  const strict = ["-std=gnu17", "-Wall", "-Wextra", "-Werror", "-DESP_PLATFORM"];
  execFileSync("cc", [...strict, ...includes, ...args, "-o", join(folder, output)], {
    encoding: "utf8",
  });
  return join(folder, output);
}

function run(scenario) {
  const { status, stdout, stderr } = spawnSync(join(folder, "scenarios"), [scenario], {
    encoding: "utf8",
  });
  return { status, stdout, stderr };
}

beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "readback-i2s-"));
  for (const header of IDF_HEADERS) {
    mkdirSync(dirname(join(folder, header)), { recursive: true });
    writeFileSync(join(folder, header), '#include "idf_model.h"\n');
  }
});

afterAll(() => rmSync(folder, { recursive: true }));

describeWithSanitizers("address,undefined")("on the model of the driver", () => {
  beforeAll(() => {
    const sanitizers = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];
    compile(
      "scenarios",
      ...sanitizers,
      ...firmware,
      join(model, "idf_model.c"),
      join(model, "scenarios.c"),
    );
  });

  test.each([
    [
      "the ring's order is learnt whichever of the first interrupts are merged",
      "first_interrupts_merged",
    ],
    ["merged interrupts lose no frame and count none too many", "later_interrupts_merged"],
    ["after whole laps with no interrupt, a clip still does not finish early", "whole_laps_missed"],
    ["one notice at most waits for the task, and an idle output posts none", "notices_coalesce"],
    ["the microphone's frames reach the detector", "microphone"],
    ["a failure to close is reported, and the other channel is still freed", "close_fails"],
    ["the largest rings play, and one that the driver would shorten is refused", "ring_limits"],
  ])("%s", (_fact, scenario) => {
    expect(run(scenario)).toEqual({ status: 0, stdout: "", stderr: "" });
  });

  test("a failure at each step of the set-up is named and leaks nothing", () => {
    const { status, stdout, stderr } = run("set_up_fails");
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(stdout.trim().split("\n")).toEqual([
      ...["i2s_new_channel", "i2s_new_channel"],
      ...["i2s_channel_init_std_mode", "i2s_channel_register_event_callback"],
      ...["i2s_channel_init_std_mode", "i2s_channel_register_event_callback"],
      ...["i2s_channel_preload_data", "i2s_channel_preload_data"],
      ...["i2s_channel_enable", "i2s_channel_enable"],
    ]);
  });
});

const onLinux = process.platform === "linux" ? describeWith("objdump") : describe.skip;

onLinux("in an ELF object", () => {
  test("the interrupt's code refers to no function or constant outside internal RAM", () => {
    // Without inlining, a helper that lacks the attribute shows as a reference into ordinary code.
    const plain = [
      "-O1",
      "-fno-inline",
      "-fno-jump-tables",
      "-fno-stack-protector",
      "-fno-pic",
      "-r",
      "-nostdlib",
    ];
    const object = compile("firmware.o", ...plain, ...firmware);
    const objdump = (...args) => execFileSync("objdump", [...args, object], { encoding: "utf8" });
    const inRam = [...objdump("-t", "-j", ".iram1").matchAll(/\.iram1\t\w+ +(\S+)$/gm)].map(
      ([, name]) => name,
    );
    const used = [...objdump("-r", "-j", ".iram1").matchAll(/ R_\w+ +([\w.]+)/g)].map(
      ([, name]) => name,
    );
    const inRomOrIdfRam = ["memcpy", "memset", "vTaskNotifyGiveFromISR"];

    expect(inRam).toEqual(expect.arrayContaining(["on_sent", "on_received"]));
    expect(used).toContain("rb_audio_sent");
    expect(used.filter((name) => ![...inRam, ...inRomOrIdfRam].includes(name))).toEqual([]);
    // A call through a pointer could lead anywhere. This is its form on x86 and on Arm.
    expect(objdump("-d", "-j", ".iram1")).not.toMatch(/\b(call|jmp)q? +\*|\tbl?r\t/);
  });
});
