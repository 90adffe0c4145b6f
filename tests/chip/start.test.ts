/**
 * The chip's start-up on Node, with the SDK's modules modelled from their source. No code of the
 * chip's C runs.
 */
import { randomBytes } from "node:crypto";
import { nodePlatform } from "../../hosts/node/platform.js";
import { VirtualClock } from "../../hosts/node/virtual-clock.js";
import { NorFlash } from "../../hosts/virtual-board/nor-flash.js";
import { StoredProfile } from "../../mcp/admin/stored-profile.js";
import { TRIAL_MS } from "../../mcp/admin/trial.js";

const { records, sha1Base64, sha256Base64 } = nodePlatform();

const SECRETS = { ssid: "home", password: "correct horse", token: "battery-staple" };

const PUMP = { name: "pump", relays: { pump: { pin: 21, active_low: true } } };

const emptyPartitions = () => ({
  journal: new NorFlash(0x90000, {}),
  profile: new NorFlash(0x10000, {}),
});

/** `overrides` replace natives. */
async function boot(board = PUMP, overrides = {}, partitions = emptyPartitions()) {
  const chip = {
    clock: new VirtualClock(),
    events: [],
    log: "",
    radio: undefined,
    levels: {},
    imported: [],
  };
  const natives = {
    xs_readback_flash_map: (name) => partitions[name].bytes.buffer,
    xs_readback_flash_write: (name, at, bytes) => partitions[name].write(at, bytes),
    xs_readback_flash_erase: (name, at) => partitions[name].erase(at),
    xs_readback_time_start: (server) => (chip.timeServers = [...(chip.timeServers ?? []), server]),
    xs_readback_time_of_day_ms: () => 0,
    xs_records_cells: records.cells,
    xs_records_seal: records.seal,
    xs_records_holds: records.holds,
    xs_records_text_at: records.textAt,
    xs_records_end_of: records.endOf,
    xs_records_find: records.find,
    xs_readback_now_ms: () => chip.clock.nowMs(),
    xs_readback_random: (count) => new Uint8Array(randomBytes(count)).buffer,
    xs_readback_park_pin: (pin, level) => chip.events.push(`GPIO${pin} is ${level}`),
    xs_socket_listen: (port) => chip.events.push(`port ${port} opens`),
    xs_socket_port: () => 80,
    xs_socket_join: (_group, local) => chip.events.push(`mDNS starts on ${local}`),
    xs_readback_reset_reason: () => "power_on",
    xs_readback_quick_crashes: () => 0,
    xs_readback_free_bytes: () => 50_000,
    xs_readback_psram_bytes: () => 0,
    xs_readback_pad_level: (pin) => chip.levels[pin] ?? 1,
    xs_readback_float_pin: (pin) => chip.events.push(`GPIO${pin} floats`),
    xs_readback_power_down: (pin) => chip.events.push(`asleep until GPIO${pin}`),
    xs_readback_wifi_disconnect_reason: () => "the link went down",
  };
  Object.assign(globalThis, {
    native: (name) => overrides[name] ?? natives[name] ?? (() => undefined),
    Native: () => class {},
    trace: (text) => (chip.log += text),
  });

  class WiFi {
    connection = 200;
    MAC = "00:00:5e:00:53:01";
    address = "192.0.2.7";
    constructor({ onChanged }) {
      chip.events.push("the radio starts");
      chip.radio = this;
      this.become = (connection) => {
        this.connection = connection;
        onChanged("connection");
      };
    }
    configure() {}
    connect() {
      this.connection = 300;
    }
    disconnect() {
      this.connection = 200;
    }
  }
  const flash = new Map();
  const namespace = {
    read: (key) => flash.get(key),
    write: (key, bytes) => flash.set(key, bytes.slice().buffer),
    delete: (key) => flash.delete(key),
  };
  const idle = ["io/analog", "io/i2c", "io/pwm"];
  const modules = {
    ...Object.fromEntries(
      [...idle.map((name) => `embedded:${name}`), "net"].map((name) => [name, class {}]),
    ),
    "embedded:network/interface/wifi": WiFi,
    "embedded:storage/key-value": { open: () => namespace },
    "embedded:io/digital": class {
      write() {}
      close() {}
    },
    modules: { has: () => true, importNow: (name) => () => void chip.imported.push(name) },
    "mc/config": { ...SECRETS, extensions: "valve" },
    "readback-mcp/board": board,
    "readback-mcp/timer": {
      set: (owner, ms) => chip.clock.after(ms, () => owner.fire()),
      clear: (timer) => timer.cancel(),
    },
    mqttclient: class {},
    "text/decoder": TextDecoder,
    "text/encoder": TextEncoder,
  };
  jest.resetModules();
  jest.dontMock("../../main.js");
  for (const [name, value] of Object.entries(modules))
    jest.doMock(name, () => ({ __esModule: true, default: value }), { virtual: true });
  jest.doMock("../../hosts/xs/builtins.js", () => ({ sha1Base64, sha256Base64 }));
  const main = await import("../../main.js");
  jest.doMock("../../main.js", () => ({
    ...main,
    startFirmware: async (host) => (chip.firmware = await main.startFirmware((chip.host = host))),
  }));
  (await import("../../hosts/esp32s3/start.js")).default();
  await chip.clock.advance(1000);
  return chip;
}

test("a relay is held off before the radio starts, and no socket is opened while there is no address", async () => {
  const { events, log } = await boot();
  expect(events).toEqual(["GPIO21 is 1", "the radio starts"]);
  expect(log).toBe("");
});

test("a stored profile's pins are held, not the built-in one's, and a trial that nobody reaches restarts", async () => {
  const partitions = emptyPartitions();
  const host = { builtIn: PUMP, openProfileFlash: () => partitions.profile, sha256Base64 };
  const stored = new StoredProfile(host);
  const text = JSON.stringify({ name: "lamp", relays: { lamp: { pin: 4 } } });
  stored.begin().append(Buffer.from(text));
  stored.slots.commit(stored.idOf(text), { low: [4], high: [], floating: [] }, false);
  const xs_readback_restart = jest.fn();
  const chip = await boot(PUMP, { xs_readback_restart }, partitions);
  expect(chip.events).toEqual(["GPIO4 is 0", "the radio starts"]);
  await chip.clock.advance(TRIAL_MS);
  expect(xs_readback_restart).toHaveBeenCalled();
  expect((await boot(PUMP, {}, partitions)).events[0]).toBe("GPIO21 is 1");
});

test("the port opens with the first address and stays open, and the log has no secret", async () => {
  const chip = await boot();
  chip.events.length = 0;
  for (const connection of [500, 200, 500]) {
    chip.radio.become(connection);
    await chip.clock.advance(2000);
  }
  expect(chip.events).toEqual([
    "port 80 opens",
    "mDNS starts on 192.0.2.7",
    "mDNS starts on 192.0.2.7",
  ]);
  expect(chip.log).toContain("serving http://192.0.2.7/mcp as readback-005301.local");
  for (const secret of [SECRETS.password, SECRETS.token]) expect(chip.log).not.toContain(secret);
});

const statusOf = (firmware) => JSON.parse(firmware.status.read().json);

const crashed = (quickCrashes) => ({
  xs_readback_reset_reason: () => "software",
  xs_readback_crash_cause: () => "JavaScript: memory full",
  xs_readback_quick_crashes: () => quickCrashes,
});

test("a crash's cause is in the log and the status, and the firmware starts whole", async () => {
  const { log, firmware, imported } = await boot(PUMP, crashed(0));
  expect(log).toContain("after a crash: JavaScript: memory full");
  expect(statusOf(firmware)).toMatchObject({
    last_crash: { cause: "JavaScript: memory full", in_a_row: 1 },
    safe_mode: false,
    relays: { pump: {} },
  });
  expect(imported).toEqual(["valve"]);
});

test("the third crash in a row leaves the relay off, runs no extension, and still serves", async () => {
  const chip = await boot(PUMP, crashed(2));
  chip.radio.become(500);
  expect(chip.events).toEqual([
    "GPIO21 is 1",
    "the radio starts",
    "port 80 opens",
    "mDNS starts on 192.0.2.7",
  ]);
  const status = statusOf(chip.firmware);
  expect(status).toMatchObject({
    safe_mode: true,
    warnings: [expect.stringContaining("Safe mode")],
  });
  expect([status.relays?.pump, chip.imported]).toEqual([undefined, []]);
});

test("a board whose PSRAM is missing starts, and says so", async () => {
  const { log, firmware } = await boot({ ...PUMP, psram: "octal" });
  expect(log).toContain("octal PSRAM");
  expect(statusOf(firmware).warnings).toEqual([expect.stringContaining("small heap")]);
  expect(
    (await boot({ ...PUMP, psram: "octal" }, { xs_readback_psram_bytes: () => 2 ** 23 })).log,
  ).toBe("");
});

test("the guard follows the system's heap", async () => {
  let freeBytes = 40_000;
  const { host, firmware } = await boot(PUMP, { xs_readback_free_bytes: () => freeBytes });
  expect(host.hasRoom()).toBe(true);
  freeBytes = 10_000;
  expect(host.hasRoom()).toBe(false);
  expect(statusOf(firmware).warnings).toEqual([expect.stringContaining("memory")]);
});

test("a reserved UART pin is let go, and the log takes USB alone", async () => {
  const opened = [];
  const serial = {
    xs_readback_serial_is_free: () => true,
    xs_readback_serial_open: (isUsb) => opened.push(isUsb),
  };
  const { events } = await boot({ name: "a", reserved_pins: [43] }, serial);
  expect([events[0], opened]).toEqual(["GPIO43 floats", [true]]);
});

describe("the power button", () => {
  const BOARD = { ...PUMP, power_pins: [3], power_button: { pin: 2 } };

  async function hold(chip, level, forMs) {
    chip.levels[2] = level;
    await chip.clock.advance(forMs);
  }

  test("switches the board off when it has been held and is up again, with the relay and the rail off", async () => {
    const chip = await boot(BOARD);
    chip.events.length = 0;
    await hold(chip, 0, 900);
    await hold(chip, 1, 500);
    expect(chip.log).toBe("");
    await hold(chip, 0, 5000);
    expect([chip.log, chip.events]).toEqual([expect.stringContaining("switching off"), []]);
    await hold(chip, 1, 500);
    expect(chip.events).toEqual(["GPIO21 is 1", "GPIO3 is 0", "asleep until GPIO2"]);
  });

  test("ignores the press that switched the board on", async () => {
    let level = 0;
    const chip = await boot(BOARD, { xs_readback_pad_level: () => level });
    await chip.clock.advance(3000);
    level = 1;
    await chip.clock.advance(3000);
    expect(chip.log).toBe("");
  });
});

test("the owner's time server is asked once there is an address, and the journal has the crash", async () => {
  const chip = await boot(
    { ...PUMP, time_server: "192.0.2.1" },
    { xs_readback_reset_reason: () => "brownout" },
  );
  expect(chip.timeServers).toBeUndefined();
  for (const connection of [500, 200, 500]) chip.radio.become(connection);
  expect(chip.timeServers).toEqual(["192.0.2.1"]);
  const { rings } = chip.firmware.actions.journal;
  expect(rings.textAt(rings.find(0, 0, ""))).toMatch(/"start".*"brownout".*voltage/);
});
