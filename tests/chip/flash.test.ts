import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { readImageFile } from "../../hosts/cli/image-file.js";
import { image } from "../change/rig.js";
import { spawnSync } from "../support/blocking.js";

const root = join(__dirname, "../..");
/** The SDK takes any character device for a port, and the stand-in opens none. */
const PORT = "/dev/null";
let folder;

/** Notes how it was called and which `tsc` it would use, then behaves as the test's script says. */
const MCCONFIG = `#!/bin/sh
echo "$READBACK_BOARD_FOLDER/$READBACK_BOARD.json|$UPLOAD_PORT|$(command -v tsc)|$*" >> "$MODDABLE/calls"
eval "$SCRIPT"
`;

function write(path, text) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text, { mode: 0o755 });
}

function flash(args, env = {}, command = "flash") {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [join(root, "dist/hosts/node/cli/readback.js"), command, ...args],
    {
      cwd: folder,
      encoding: "utf8",
      env: {
        PATH: "/usr/bin:/bin",
        UPLOAD_PORT: PORT,
        MODDABLE: join(folder, "sdk"),
        IDF_PATH: join(folder, "idf"),
        ...env,
      },
    },
  );
  const log = join(folder, "sdk/calls");
  const lines = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
  const calls = lines
    .map((line) => line.split("|"))
    .map(([profile, port, tsc, args]) => ({ profile, port, tsc, args }));
  return { status, output: stdout + stderr, calls };
}

beforeEach(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "readback-flash-")));
  write(
    `sdk/build/bin/${process.platform === "darwin" ? "mac" : "lin"}/release/mcconfig`,
    MCCONFIG,
  );
  write("sdk/tools/mcconfig.js", "");
  write("sdk/tools/VERSION", "8.2.3\n");
  write("idf/tools/idf.py", "");
});

afterEach(() => rmSync(folder, { recursive: true }));

test("it builds, then writes, with our tsc, and shows both commands", () => {
  const { status, output, calls } = flash(["--board", "yunliao-s3", "--port", PORT], {
    UPLOAD_PORT: "/no/such/port",
  });
  const commands = ["build", "deploy"].map(
    (target) => `-m -p esp32/esp32s3 -t ${target} -o ${folder}/build/esp32s3 ${root}/manifest.json`,
  );
  expect(status).toBe(0);
  expect(calls.map(({ args }) => args)).toEqual(commands);
  for (const command of commands)
    expect(output).toContain(`UPLOAD_PORT=${PORT} mcconfig ${command}\n`);
  expect(calls[1]).toMatchObject({
    port: PORT,
    tsc: expect.stringMatching(/typescript\/bin\/tsc$/),
  });
  expect(JSON.parse(readFileSync(calls[0].profile, "utf8")).audio.pins.mclk).toBe(14);
});

test("a user's profile, as people save it, reaches a maker's manifest as strict JSON", () => {
  write(
    "my board.json",
    '\uFEFF{\r\n  "name": "../Shed $(door)", // mine\r\n  "relays": { "lamp": { "pin": "0x10" }, },\r\n}',
  );
  write("valve/manifest.json", "{}");
  const { status, calls } = flash([
    "--board",
    "my board.json",
    "--manifest",
    "valve/manifest.json",
    "--build-only",
  ]);
  expect(status).toBe(0);
  expect(calls).toMatchObject([
    {
      profile: `${folder}/build/esp32s3/boards/_Shed_door_.json`,
      args: expect.stringContaining(`${folder}/valve/manifest.json`),
    },
  ]);
  expect(JSON.parse(readFileSync(calls[0].profile, "utf8")).relays.lamp.pin).toBe(16);
});

test.each([[[]], [["--verbose"]]])(
  "a password and a token reach mcconfig and never the terminal %j",
  (flags) => {
    const settings = ["ssid=My Home", 'password=hunter2 "horse"', "token=s3cr3t"];
    const SCRIPT = `echo "$@"; echo '"password": "hunter2 \\"horse\\""' >&2; exit 1`;
    const { output, calls } = flash(["--board", "yunliao-s3", ...flags, ...settings], { SCRIPT });
    expect(calls[0].args).toContain(settings.join(" "));
    expect(output).toContain('"ssid=My Home" password=... token=...');
    expect(output).not.toMatch(/hunter2|horse|s3cr3t/);
  },
);

test.each([
  [
    "a pin used twice",
    ["--board", "twice.json"],
    {},
    /twice\.json: relays\.b\.pin: .*relays\.a\.pin/,
  ],
  ["an unknown board", ["--board", "yunliao"], {}, /no board is named "yunliao".*yunliao-s3/],
  ["no SDK", [], { MODDABLE: "" }, /MODDABLE is not set/],
  ["a wrong IDF folder", [], { IDF_PATH: "/" }, /IDF_PATH is \/, which is not ESP-IDF/],
  ["an SDK that is not built", [], { MODDABLE: "unbuilt" }, /tools are not built/],
  ["a missing manifest", ["--manifest", "none.json"], {}, /no manifest .*none\.json/],
  ["a missing port", ["--port", "/no/such/port"], {}, /no port \/no\/such\/port/],
  ["a port that is a file", ["--port", "twice.json"], {}, /twice\.json is not a serial port/],
  ["a stale UPLOAD_PORT", [], { UPLOAD_PORT: "/no/such/port" }, /no port \/no\/such\/port/],
  ["a folder with a space", ["--out", "my build"], {}, /cannot take the spaces/],
  [
    "a password without its quotes",
    ["ssid=a", "password=hunter2", "horse"],
    {},
    /Setting 3 is not name=value/,
  ],
  ["a password without a network", ["password=hunter2"], {}, /a Wi-Fi name has/],
])("%s is refused before the build", (_what, args, env, message) => {
  write("twice.json", JSON.stringify({ name: "twice", relays: { a: { pin: 4 }, b: { pin: 4 } } }));
  write("unbuilt/tools/mcconfig.js", "");
  const { status, output, calls } = flash(["--board", "yunliao-s3", ...args], env);
  expect({ status, calls }).toEqual({ status: 2, calls: [] });
  expect(output).toMatch(message);
  expect(output).not.toMatch(/hunter2|horse/);
});

test.each([
  [
    "a compiler's error",
    "echo '# tsc a.ts'; echo 'a.ts(1,1): error TS2304'; exit 2",
    1,
    /TS2304\n.*build step failed/,
  ],
  [
    "no toolchain",
    "echo 'make: xtensa-esp32s3-elf-gcc: No such file or directory'; exit 2",
    1,
    /install\.sh/,
  ],
  [
    "an error that the SDK ignores",
    "echo 'ninja failed with exit code 1'",
    1,
    /ninja failed.*\n.*build step failed/,
  ],
  [
    "no board",
    '[ "$5" = build ] || { echo "Failed to find a suitable device."; exit 1; }',
    2,
    /deploy step failed.\n.*BOOT/,
  ],
])("%s ends it with the cause", (_what, SCRIPT, steps, message) => {
  const { status, output, calls } = flash(["--board", "yunliao-s3"], { SCRIPT });
  expect([status, calls.length]).toEqual([1, steps]);
  expect(output).toMatch(message);
  expect(output).not.toMatch(/Written|# tsc/);
});

test("another version of the SDK is a warning", () => {
  write("sdk/tools/VERSION", "9.0.0");
  expect(flash(["--board", "yunliao-s3"])).toMatchObject({
    status: 0,
    output: expect.stringContaining("SDK is 9.0.0"),
  });
});

test("with no port named and none to be found, it says so before the build", () => {
  // Listing ports needs a program that this PATH lacks, so no real board is ever found.
  const { status, output, calls } = flash(["--board", "yunliao-s3"], {
    UPLOAD_PORT: "",
    PATH: folder,
  });
  expect({ status, calls }).toEqual({ status: 3, calls: [] });
  expect(output).toContain("Found no USB serial port");
});

test("an output on a strapping pin is a warning, unless the board's maker put it there", () => {
  write(
    "shed.json",
    JSON.stringify({ name: "shed", relays: { door: { pin: 45, contact: { pin: 46 } } } }),
  );
  const { status, output } = flash(["--board", "shed.json", "--build-only"]);
  expect([status, output.match(/.*strapping/g)]).toEqual([
    0,
    [expect.stringContaining("relays.door.pin: GPIO 45")],
  ]);
  expect(flash(["--board", "esp32-s3-box", "--build-only"]).output).not.toContain("strapping");
});

test("build makes a key at its first use, and joins and signs what the SDK has built", () => {
  const table = Buffer.alloc(32);
  table.set([0xaa, 0x50, 0, 0x10, 0, 0, 2, 0]);
  const built = `build/esp32s3/bin/esp32/esp32s3/release/${basename(root)}-readback-octal-8mb`;
  write(`${built}/bootloader.bin`, "a bootloader");
  write(`${built}/partition-table.bin`, table);
  write(`${built}/xs_esp32.bin`, image("2.0.0", { psram: "octal", checks_signatures: true }));
  const build = (...args) => flash(["--psram", "octal", ...args], { HOME: folder }, "build");
  const signers = ["a.bin", "b.bin"].map((name) => {
    expect(build("-o", name).status).toBe(0);
    return readImageFile(join(folder, name)).signer;
  });
  expect(signers).toEqual([expect.stringMatching(/^\w{64}$/), signers[0]]);
  expect(statSync(join(folder, ".readback/signing-key.pem")).mode & 0o777).toBe(0o600);
  expect(
    readFileSync(
      join(folder, "build/esp32s3/boards/readback-octal-8mb/sdkconfig.defaults"),
      "utf8",
    ),
  ).toContain("CONFIG_SECURE_SIGNED_ON_UPDATE_NO_SECURE_BOOT=y");
  expect(build("token=s3cr3t")).toMatchObject({
    status: 2,
    output: expect.stringContaining("readback provision"),
  });
});
