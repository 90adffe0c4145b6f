/**
 * Builds drivers, tools and server from what a host provides. The same file runs on the chip, in
 * the simulator and on Node.
 */
import type { Settings } from "./drivers/config/settings.js";
import { Actions, type EndedAction } from "./drivers/core/actions.js";
import type { Clock } from "./drivers/core/clock.js";
import { DeviceStatus } from "./drivers/core/device-status.js";
import type { Log } from "./drivers/core/errors.js";
import { hexOf } from "./drivers/core/hex.js";
import type { Driver } from "./drivers/core/kind.js";
import type { Cost } from "./drivers/core/limits.js";
import { Memory } from "./drivers/core/memory.js";
import { whatMoves } from "./drivers/core/moving.js";
import { Outputs } from "./drivers/core/outputs.js";
import { Readings } from "./drivers/core/readings.js";
import { shareOutHeap } from "./drivers/core/share-out-heap.js";
import { warnForGood } from "./drivers/core/warn-for-good.js";
import { Expanders } from "./drivers/io/expanders.js";
import type { IO } from "./drivers/io/io.js";
import { raisePowerPins } from "./drivers/io/power-pins.js";
import { Journal, type JournalHost } from "./drivers/journal/journal.js";
import { Ring } from "./drivers/journal/rings.js";
import { KINDS, type KindNeeds } from "./drivers/kinds.js";
import type { Profile } from "./drivers/profile.js";
import type { Maintenance } from "./mcp/admin/maintenance.js";
import { MaintenanceRoutes } from "./mcp/admin/maintenance-routes.js";
import { TokenRoutes } from "./mcp/admin/token-routes.js";
import { Tokens } from "./mcp/admin/tokens.js";
import { Fleet } from "./mcp/mqtt/fleet.js";
import type { MqttHost } from "./mcp/mqtt/host.js";
import { McpServer } from "./mcp/protocol/server.js";
import { Tasks } from "./mcp/protocol/tasks.js";
import type { Scanner } from "./mcp/scanner/scanner.js";
import { ActionTasks } from "./mcp/tools/action-tasks.js";
import type { Extension } from "./mcp/tools/api.js";
import { startExtension } from "./mcp/tools/extensions.js";
import { statusResource } from "./mcp/tools/get-device-status.js";
import { instructionsFor } from "./mcp/tools/instructions.js";
import { serveReadings } from "./mcp/tools/readings.js";
import { RunningActions } from "./mcp/tools/running-actions.js";
import { Toolbox } from "./mcp/tools/toolbox.js";
import type { Access } from "./mcp/transport/access.js";
import { Endpoint } from "./mcp/transport/endpoint.js";
import type { HttpRequest } from "./mcp/transport/http-conversation.js";
import type { Socket } from "./mcp/transport/socket.js";

export const VERSION = "0.1.0";

const BOOT_ID_BYTES = 4;

export interface Host extends KindNeeds, JournalHost {
  readonly profile: Profile;
  readonly clock: Clock;
  readonly io: IO;

  readonly settings: Settings;
  readonly access: Access;
  readonly extensions: readonly Extension[];
  readonly log: Log;
  readonly scanner: Scanner;
  /** Without it, the board can use no broker. */
  readonly mqtt?: MqttHost;
  /** For an engine whose heap cannot grow: what is free after a collection. */
  readonly freeHeap?: () => Cost | undefined;
  /** Whether the system's own heap, beside the engine's, can take one more action or connection. */
  readonly hasRoom?: () => boolean;
  /** False if the system has no memory to keep the text of `tools/list` in, about 14 KB. */
  readonly keepsToolList?: boolean;
  readonly randomBytes: (count: number) => Uint8Array;
  readonly sha1Base64: (text: string) => string;
  readonly sha256Base64: (text: string) => string;
  /** Why this run began, such as "power_on", and what a crash before it recorded. */
  readonly start: { readonly cause: string; readonly crash?: string };
  readonly maintenance: Maintenance;
}

export interface Firmware {
  readonly actions: Actions;
  readonly status: DeviceStatus;
  readonly fleet: Fleet;
  /** The host owns the listener and hands each connection over. */
  accept(socket: Socket): void;
  /** Cancels what is under way, stores the settings and makes the hardware safe and silent. */
  shutDown(): Promise<void>;
}

/**
 * Resolves when the stored settings have been applied. Hardware that is missing or broken becomes a
 * warning.
 */
export async function startFirmware(host: Host): Promise<Firmware> {
  const { profile, clock, io, settings, log, access, randomBytes, sha1Base64, scanner, hasRoom } =
    host;
  const { sha256Base64, maintenance } = host;
  const memory = new Memory(scanner.utf8BytesOf);
  const journal = new Journal(host, hexOf(randomBytes(BOOT_ID_BYTES)), clock, memory);
  const actions = new Actions(journal, profile.deadline_ms, memory, hasRoom);
  const tokens = new Tokens({
    storage: settings.storage,
    clock,
    memory,
    randomBytes,
    sha256Base64,
  });
  const status = new DeviceStatus();
  const drivers: Driver[] = [];
  const services = { clock, actions, journal, outputs: new Outputs(), status, log };
  const tools = new Toolbox(services, drivers, sha256Base64);
  const expanders = new Expanders(io, profile.i2c);
  const context = { ...services, profile, io, expanders, readings: new Readings(), tools };

  let endpoint: Endpoint | undefined;
  status.add("board", () => profile.name);
  status.add("firmware", () => VERSION);
  status.add("uptime_ms", () => journal.uptimeMs);
  status.add("connections", () => endpoint?.connections ?? 0);
  status.warn(() =>
    [settings.warning(), tokens.warning(), journal.warning(), maintenance.warning()].filter(
      (line) => line !== undefined,
    ),
  );
  actions.ended.add((ended) => {
    log(logLine(ended, journal));
    if (ended.outcome.envelope.status !== "rejected") status.changed.notify();
  });

  const powerPins = raisePowerPins(context);
  for (const kind of KINDS) {
    tools.owner = status.owner = kind.part ?? "";
    try {
      const driver = kind.start(context, host, drivers);
      if (driver) drivers.push(driver);
    } catch (thrown) {
      warnForGood(context, `${kind.title} could not start`, thrown);
    }
  }
  status.owner = undefined;
  serveReadings(context);
  // After the kinds, so that no output floats while the flash is written.
  actions.history.endInterrupted();
  journal.note(Ring.actions, { type: "start", ...host.start, firmware: VERSION });
  for (const driver of drivers) if (driver.setUp) await driver.setUp();
  const driversTools = [...tools.list];
  tools.owner = undefined;
  status.owner = "";
  for (const extension of host.extensions) {
    try {
      drivers.push(await startExtension(extension, context, settings.values));
    } catch (thrown) {
      warnForGood(context, "An extension could not start", thrown);
    }
  }
  // A maker's description may depend on state, so it is asked for at each listing.
  const makersTools = tools.list.filter((tool) => !driversTools.includes(tool));
  tools.addCommon();

  const server = new McpServer({
    info: { name: profile.name, title: `${profile.name} (Readback)`, version: VERSION },
    instructions: (grant) => instructionsFor(profile, drivers, grant),
    tasks: new Tasks(new ActionTasks(actions), clock, host.timeOfDayMs),
    scanner,
    memory,
    tools: tools.list,
    fixedTools:
      host.keepsToolList === false ? [] : tools.list.filter((tool) => !makersTools.includes(tool)),
    resources: [statusResource(status), new RunningActions(actions)],
    pages: access.origins,
    clock,
    log,
  });
  const fleet = new Fleet({
    context,
    server,
    tokens,
    memory,
    scanner,
    storage: settings.storage,
    mqtt: host.mqtt,
    randomBytes,
    version: VERSION,
  });
  endpoint = new Endpoint({
    server,
    clock,
    access,
    tokens,
    mayHaveNewTools: maintenance.followsChange,
    admin: {
      device: new MaintenanceRoutes(maintenance),
      fleet,
      tokens: new TokenRoutes(tokens, {
        actions,
        access,
        parts: () => tools.parts,
        disconnect: (grant, request) => endpoint?.disconnect(grant, request),
      }),
    },
    onRefused: noteRefusal.bind(undefined, journal),
    log,
    randomBytes,
    sha1Base64,
    scanner,
    memory,
    hasRoom,
  });
  shareOutHeap(memory, host.freeHeap, context, drivers);
  fleet.start();

  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    actions.shutDown();
    // All begin at once, and none is left running because another has failed.
    await Promise.allSettled(drivers.map(async (driver) => driver.shutDown()));
    expanders.close();
    for (const pin of powerPins) pin.close();
    if (maintenance.isRestarting) endpoint.announceNewTools();
    endpoint.close();
    fleet.close();
    journal.close();
    settings.flush();
    settings.close();
  };
  const shutDown = (): Promise<void> => (closed ??= close());
  maintenance.started({
    journal,
    status,
    memory,
    moving: () => whatMoves(actions, drivers),
    shutDown,
  });
  return { actions, status, fleet, accept: (socket) => endpoint.accept(socket), shutDown };
}

function noteRefusal(journal: Journal, request: HttpRequest, http_status: number): void {
  const { remoteAddress: address, grant } = request;
  if (journal.admits("refusals", address))
    journal.note(
      Ring.refusals,
      { type: "access_refused", address, http_status },
      { caller: grant?.name },
    );
}

/** Without the error's message, which may repeat what a client sent. */
function logLine({ tool, outcome: { envelope } }: EndedAction, { cells }: Journal): string {
  const { action_id, target, status, error, actual, elapsed_ms } = envelope;
  const outcome = error ? `${status} (${error.code})` : status;
  // As JSON, so that text cannot end the line.
  return `${action_id} ${tool} ${cells(target)}: ${outcome}, actual ${cells(actual)}, ${elapsed_ms} ms`;
}
