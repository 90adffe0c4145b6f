import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { pathToFileURL } from "node:url";
import { messageOf } from "../../drivers/core/errors.js";
import { isName } from "../../mcp/mqtt/topics.js";
import type { Extension } from "../../mcp/tools/api.js";
import { shellLine } from "../shared/host-config.js";
import { loadProfile } from "../node/load-profile.js";
import { startSim, type SimOptions } from "../node/sim.js";
import { brokerOf, OFF, type BrokerFlags } from "./broker-options.js";
import { ensureAddon } from "./build-addon.js";
import { parseToken } from "./endpoint.js";
import { EXIT, Failure } from "./failure.js";
import { explainListening, requireTokenBeyondLoopback } from "./listening.js";
import { interruption, print, table, warn } from "./terminal.js";

const DEFAULT_BENCH_PORT = 8081;

export interface SimFlags extends BrokerFlags {
  readonly name?: string;
  readonly port: number;
  readonly benchPort?: number;
  readonly host: string;
  readonly token?: string;
  readonly board?: string;
  readonly state?: string;
  readonly dma?: string;
  readonly extension?: readonly string[];
  readonly json?: boolean;
}

interface MakerModule {
  readonly default?: Extension;
  readonly wire?: SimOptions["wire"];
}

export async function sim(flags: SimFlags): Promise<void> {
  const { port, host, name, board, state, dma } = flags;
  const token = parseToken(flags.token);
  requireTokenBeyondLoopback(host, token);
  const broker = brokerOf(flags);
  if (name !== undefined && !isName(name))
    throw new Failure("A name is 1 to 40 letters, digits, _ or -.", EXIT.usage);
  checkBoard(flags);
  await ensureAddon();
  const modules = await Promise.all((flags.extension ?? []).map(loadModule));
  const interrupted = once(interruption(), "abort");
  const running = await startSim({
    port,
    benchPort: flags.benchPort ?? (await defaultBenchPort(port)),
    host,
    token,
    name,
    broker: broker === OFF ? undefined : broker,
    board,
    state,
    dma,
    extensions: modules.flatMap((module) => module.default ?? []),
    wire: (...twin) => modules.forEach((module) => module.wire?.(...twin)),
    // A log that nobody reads must not grow in memory.
    log: (line) => (process.stderr.writableNeedDrain ? undefined : warn(line)),
  }).catch((thrown: unknown) => Promise.reject(explainListening(thrown, flags)));

  const { http, ws, bench } = running;
  if (flags.json) console.log(JSON.stringify({ http, ws, bench }));
  else print(welcome(running, token !== undefined));
  await interrupted;
  await running.close();
  // A maker's module may have left a timer running.
  process.exit();
}

/** Ahead of a first build, which takes a while. */
function checkBoard({ board = "virtual", dma }: SimFlags): void {
  try {
    loadProfile(board, { dma });
  } catch (thrown) {
    throw new Failure((thrown as Error).message, EXIT.usage);
  }
}

async function loadModule(file: string): Promise<MakerModule> {
  if (!existsSync(file))
    throw new Failure(`There is no file ${file}. Check the path after --extension.`, EXIT.usage);
  const module = (await import(pathToFileURL(file).href).catch((thrown: unknown) => {
    throw new Failure(`${file} could not be loaded: ${messageOf(thrown)}`);
  })) as MakerModule;
  if (typeof (module.default ?? module.wire) === "function") return module;
  throw new Failure(
    `${file} must export a function: by default (device) => device.addTool(...), or as wire.`,
    EXIT.usage,
  );
}

async function defaultBenchPort(port: number): Promise<number> {
  if (port === 0 || port === DEFAULT_BENCH_PORT) return 0;
  const probe = createServer().listen(DEFAULT_BENCH_PORT, "127.0.0.1");
  try {
    await once(probe, "listening");
    await once(probe.close(), "close");
    return DEFAULT_BENCH_PORT;
  } catch {
    return 0;
  }
}

function welcome(
  { http, ws, bench }: { http: string; ws: string; bench: string },
  hasToken: boolean,
): string {
  // Under `npm start` or npx, `readback` is not on the user's PATH.
  const readback = process.env.npm_command ? ["npx", "readback"] : ["readback"];
  const line = (...words: string[]): string =>
    shellLine([...readback, ...words]) + (hasToken ? " --token TOKEN" : "");
  const rows = [
    ["Workbench", bench],
    ["MCP", `${http} and ${ws}`],
    [],
    ["List its tools", line("call", http)],
    ["Connect a host", line("config", "claude-code", http)],
  ];
  return `Readback is running on a virtual board. Ctrl-C stops it.\n\n${table(rows, "  ")}\n`;
}
