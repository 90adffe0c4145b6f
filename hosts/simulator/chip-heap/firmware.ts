/**
 * Runs in the machine with the chip's heap, and starts the firmware as the chip does, less its
 * radio and serial ports.
 */
import type { EndedAction } from "../../../drivers/core/actions.js";
import { messageOf } from "../../../drivers/core/errors.js";
import type { IO } from "../../../drivers/io/io.js";
import type { Profile } from "../../../drivers/profile.js";
import { Settings } from "../../../drivers/config/settings.js";
import Decoder from "../../../drivers/audio/stream/xs/native-decoder.js";
import { startFirmware } from "../../../main.js";
import records from "../../../drivers/journal/xs/native-records.js";
import { Maintenance } from "../../../mcp/admin/maintenance.js";
import { StoredProfile } from "../../../mcp/admin/stored-profile.js";
import scanner from "../../../mcp/scanner/xs/native-scanner.js";
import { sha1Base64, sha256Base64 } from "../../xs/builtins.js";
import { createClock } from "../../xs/clock.js";
import { configuredExtensions } from "../../xs/extensions.js";
import { freeHeap } from "../../xs/heap.js";
import { httpClient } from "../../xs/http-client.js";
import { listen } from "../../xs/listen.js";
import { xsMqtt } from "../../xs/mqtt/mqtt.js";
import { randomBytes } from "../system.js";
import { BoardI2S, BoardPartition, BoardStorage, callBack, ioOf } from "./handles.js";
import { dispatch, toBoard, type BootOptions, type ToFirmware } from "./messages.js";

let builtIn: Profile;
let io: IO;

const receiver = Object.freeze<ToFirmware>({
  flash(flashed) {
    builtIn = flashed.profile;
    io = ioOf(flashed.io);
  },
  boot(options) {
    boot(options).catch((thrown: unknown) => toBoard("failed", messageOf(thrown)));
  },
  callBack,
});

export default function receive(name: string, ...values: unknown[]): unknown {
  return dispatch(receiver, name, values);
}

async function boot({ port, token, origins, cause = "power_on" }: BootOptions): Promise<void> {
  const clock = createClock(log);
  const openProfileFlash = (): BoardPartition => new BoardPartition("profile");
  const stored = new StoredProfile({ builtIn, openProfileFlash, sha256Base64 });
  const { profile } = stored;
  const [storage, start] = [new BoardStorage(), { cause }];
  const maintenance = new Maintenance({ stored, storage, clock, start, restart, log });
  const firmware = await startFirmware({
    profile,
    clock,
    io,
    I2S: BoardI2S,
    settings: new Settings(storage, clock),
    http: httpClient,
    mqtt: xsMqtt,
    Decoder,
    scanner,
    randomBytes,
    sha1Base64,
    sha256Base64,
    records,
    openJournalFlash: () => new BoardPartition("journal"),
    timeOfDayMs: Date.now,
    start,
    maintenance,
    freeHeap,
    keepsToolList: !profile.audio,
    log,
    access: { token: () => token, hostNames: [], origins },
    extensions: configuredExtensions(),
  });
  firmware.actions.ended.add(tellWorkbench);
  const openPort = listen(port, (socket) => firmware.accept(socket), clock, log);
  toBoard("serving", openPort);
}

function restart(): void {
  toBoard("restart");
}

function log(line: string): void {
  toBoard("log", line);
}

function tellWorkbench({ tool, calledAtMs, outcome }: EndedAction): void {
  toBoard("ended", tool, calledAtMs, outcome.envelope);
}
