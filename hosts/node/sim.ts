import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Log } from "../../drivers/core/errors.js";
import type { BrokerSettings } from "../../mcp/mqtt/settings.js";
import type { Extension } from "../../mcp/tools/api.js";
import { serve, type Listen, type Served } from "../shared/serve.js";
import type { Twin } from "../shared/virtual-device.js";
import { createClock } from "./clock.js";
import { FileFlash } from "./file-flash.js";
import { FileStorage } from "./file-storage.js";
import { listen, reachableAs, type Listening } from "./listen.js";
import { loadProfile } from "./load-profile.js";
import { nodeMqtt } from "./mqtt.js";
import { packageRoot } from "./package-root.js";
import { nodePlatform } from "./platform.js";
import { READBACK_COMMAND } from "./readback-command.js";

const LOOPBACK = "127.0.0.1";

export interface SimOptions {
  readonly port: number;
  readonly benchPort: number;
  readonly host?: string;
  readonly token?: string;
  readonly board?: string;
  /** In place of the profile's. */
  readonly name?: string;
  readonly broker?: BrokerSettings;
  /** A folder for the settings and the journal. Without one, nothing outlives the process. */
  readonly state?: string;
  readonly dma?: string;
  readonly extensions?: readonly Extension[];
  readonly wire?: Twin;
  readonly log: Log;
}

/** The firmware on a virtual board, on real time and real ports. */
export async function startSim(options: SimOptions): Promise<Served> {
  const {
    host = LOOPBACK,
    board = "virtual",
    dma,
    state,
    token,
    extensions = [],
    wire,
    log,
  } = options;
  const listeners: Listening[] = [];
  const stopListening = (): void => listeners.forEach((listener) => listener.close());
  const listenOn =
    (address: string, port: number): Listen =>
    async (accept) => {
      const listener = await listen(address, port, accept);
      listeners.push(listener);
      return `${reachableAs(address)}:${listener.port}`;
    };
  try {
    const profile = loadProfile(board, { dma });
    const served = await serve({
      ...nodePlatform(),
      profile: { ...profile, name: options.name ?? profile.name },
      mqtt: { ...nodeMqtt, preset: options.broker },
      clock: createClock(log),
      storage: state === undefined ? undefined : new FileStorage(state),
      backingOf: state === undefined ? undefined : (partition) => new FileFlash(state, partition),
      hostNames: [host, hostname(), `${hostname()}.local`],
      workbenchPage: readFileSync(join(packageRoot, "dist/workbench/workbench.html")),
      launch: { command: READBACK_COMMAND, has_free_port: options.benchPort === 0 },
      listenForMcp: listenOn(host, options.port),
      listenForBench: listenOn(LOOPBACK, options.benchPort),
      token,
      extensions,
      wire,
      log,
    });
    return { ...served, close: () => served.close().finally(stopListening) };
  } catch (thrown) {
    stopListening();
    throw thrown;
  }
}
