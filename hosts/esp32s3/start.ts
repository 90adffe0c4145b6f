import config from "mc/config";
import type { Clock } from "../../drivers/core/clock.js";
import { guarded, type Log, messageOf } from "../../drivers/core/errors.js";
import { Settings } from "../../drivers/config/settings.js";
import Decoder from "../../drivers/audio/stream/xs/native-decoder.js";
import { startFirmware, VERSION, type Firmware } from "../../main.js";
import records from "../../drivers/journal/xs/native-records.js";
import { classOf, profileMisfit, type ImageClass } from "../../mcp/admin/image.js";
import { Maintenance } from "../../mcp/admin/maintenance.js";
import { StoredProfile } from "../../mcp/admin/stored-profile.js";
import scanner from "../../mcp/scanner/xs/native-scanner.js";
import type { Extension } from "../../mcp/tools/api.js";
import { ImprovService } from "../provisioning/improv-service.js";
import { type BuiltSecrets, establishSecrets } from "../provisioning/secrets.js";
import { sha1Base64, sha256Base64 } from "../xs/builtins.js";
import { createClock } from "../xs/clock.js";
import { configuredExtensions } from "../xs/extensions.js";
import { freeHeap } from "../xs/heap.js";
import { httpClient } from "../xs/http-client.js";
import { listen } from "../xs/listen.js";
import { xsMqtt } from "../xs/mqtt/mqtt.js";
import { Crashes, parkExpanders, safeModeProfile } from "./crashes.js";
import { Partition } from "./flash.js";
import { ChipI2S, spareBytes } from "./i2s.js";
import { imageSlots } from "./image-slots.js";
import { io } from "./io.js";
import { advertise } from "./mdns/advertise.js";
import { watchPowerButton } from "./power-button.js";
import { builtIn } from "./profile.js";
import { SerialPorts } from "./serial.js";
import { FlashStorage } from "./storage.js";
import {
  addSystemStatus,
  hasRoom,
  psramBytes,
  lastRun,
  powerDown,
  preparePins,
  randomBytes,
  restart,
  systemWarnings,
} from "./system.js";
import { startTimeOfDay, timeOfDayMs } from "./time.js";
import { WiFi } from "./wifi.js";

const PORT = 80;

/** The SDK calls this once the chip has booted. */
export default function start(): void {
  const openProfileFlash = (): Partition => new Partition("profile");
  const stored = new StoredProfile({ builtIn, openProfileFlash, sha256Base64 });
  const serial = new SerialPorts(stored.profile);
  const log: Log = (line) => serial.log(line);
  serve(stored, serial, createClock(log), log).catch((thrown: unknown) =>
    log(`could not start: ${messageOf(thrown)}`),
  );
}

async function serve(
  stored: StoredProfile,
  serial: SerialPorts,
  clock: Clock,
  log: Log,
): Promise<void> {
  const { profile } = stored;
  // First, because the radio is slow to start and may fail.
  preparePins(profile);
  const unparked = parkExpanders(io, profile);
  const crashes = new Crashes(lastRun(), clock);
  const start = { cause: lastRun().resetReason, crash: crashes.cause };
  const storage = new FlashStorage();
  const maintenance = new Maintenance({
    stored,
    slots: imageSlots,
    profileMisfit: (other) => profileMisfit(classOf(imageSlots.head()) as ImageClass, other),
    storage,
    clock,
    start,
    restart,
    log,
  });
  // Outside safe mode, the drivers go on trying and warn for themselves.
  const warnings = [...systemWarnings(profile), ...(crashes.needSafeMode ? unparked : [])];
  for (const line of [crashes.warning(), ...warnings]) if (line) log(line);
  // While the heap is still in one piece.
  if (profile.audio && !crashes.needSafeMode) guarded(log, () => Decoder.reserve());
  // Next, because random bytes need the radio to be on.
  const wifi = new WiFi(clock, log);
  const settings = new Settings(storage, clock);
  const { token, warning } = establishSecrets(settings, config as BuiltSecrets, randomBytes);
  const { ssid, password = "" } = settings.secrets;
  wifi.station.stayOn(ssid ? { ssid, password } : undefined);
  const { hostName } = wifi;
  let fleet: Firmware["fleet"] | undefined;
  serial.serve(
    new ImprovService({
      settings,
      clock,
      radio: wifi,
      token,
      version: VERSION,
      deviceName: hostName,
      fleet: () => fleet,
      restart,
      maintenance,
    }),
    clock,
  );

  const chipStatus: Extension = ({ status }) => {
    addSystemStatus(status);
    wifi.addStatus(status);
    crashes.addStatus(status);
    for (const line of [warning, ...warnings]) if (line) status.warn(() => line);
    status.warn(() => serial.warning());
  };
  const firmware = await startFirmware({
    profile: crashes.needSafeMode ? safeModeProfile(profile) : profile,
    clock,
    io,
    I2S: ChipI2S,
    settings,
    http: httpClient,
    // In safe mode it would announce a board with no parts, and Home Assistant would drop them.
    mqtt: crashes.needSafeMode ? undefined : { ...xsMqtt, defaultName: hostName },
    Decoder,
    spareBytes,
    scanner,
    randomBytes,
    sha1Base64,
    sha256Base64,
    records,
    openJournalFlash: () => new Partition("journal"),
    timeOfDayMs,
    start,
    maintenance,
    freeHeap,
    hasRoom,
    keepsToolList: psramBytes() > 0 || !profile.audio,
    log,
    access: { token: () => token, hostNames: [`${hostName}.local`], origins: [] },
    extensions: [chipStatus, ...(crashes.needSafeMode ? [] : configuredExtensions())],
  });
  ({ fleet } = firmware);
  const button = profile.power_button;
  if (button) {
    const shutDown = (): Promise<void> => {
      log("switching off");
      return firmware.shutDown().finally(() => wifi.station.stayOn(undefined));
    };
    guarded(log, () =>
      watchPowerButton(button, { io, clock }, shutDown, () => powerDown(profile, button)),
    );
  }

  let port: number | undefined;
  let announcement: ReturnType<typeof advertise> | undefined;
  wifi.changed.add(() => {
    announcement?.close();
    announcement = undefined;
    const { address } = wifi;
    if (!address) return;
    if (port === undefined && profile.time_server)
      guarded(log, () => startTimeOfDay(profile.time_server));
    // Once open, the listener outlives the link.
    port ??= listen(PORT, (socket) => firmware.accept(socket), clock, log);
    fleet.connectNow();
    log(`serving ${wifi.url} as ${hostName}.local`);
    announcement = advertise(
      { host: hostName, address, port, txt: { path: "/mcp", board: profile.name } },
      clock,
      log,
    );
  });
  // The board may have joined while the firmware started.
  wifi.changed.notify();
}
