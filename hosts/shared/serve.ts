import { isLoopback, NOT_LOOPBACK } from "../../mcp/transport/access.js";
import { textResponse } from "../../mcp/transport/http-response.js";
import { HttpServer } from "../../mcp/transport/http-server.js";
import type { Socket } from "../../mcp/transport/socket.js";
import { Bench, type BenchOptions } from "../virtual-board/bench/bench.js";
import type { VirtualBoard } from "../virtual-board/board.js";
import type { Endpoint, Launch } from "../workbench/views.js";
import { VirtualDevice, type VirtualDeviceOptions } from "./virtual-device.js";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost"];

/**
 * Starts to listen, and gives the authority at which clients reach it, such as "127.0.0.1:8080".
 */
export type Listen = (accept: (socket: Socket) => void) => Promise<string> | string;

export interface ServeOptions extends Omit<VirtualDeviceOptions, "access"> {
  readonly token?: string;
  readonly hostNames?: readonly string[];
  readonly workbenchPage: string | Uint8Array;
  readonly launch?: Launch;
  readonly listenForMcp: Listen;
  readonly listenForBench: Listen;
}

export interface Served {
  readonly http: string;
  readonly ws: string;
  readonly bench: string;
  close(): Promise<void>;
}

/**
 * A virtual device on one port and its bench on another. Resolves when it is ready for tool calls.
 */
export async function serve(options: ServeOptions): Promise<Served> {
  const { token, hostNames = [] } = options;
  const origins: string[] = [];
  const device = new VirtualDevice({
    ...options,
    access: { token: () => token, hostNames, origins },
  });
  // Before the ports open, so that a client which finds one open is served.
  await device.start();
  try {
    const authority = await options.listenForMcp((socket) => device.accept(socket));
    const urls = { http: `http://${authority}/mcp`, ws: `ws://${authority}/mcp` };
    const benchServer = benchServerFor(
      device,
      () => ({ ...urls, token, ...options.launch }),
      options,
    );
    const benchAuthority = await options.listenForBench((socket) => benchServer.accept(socket));
    origins.push(...benchOrigins(benchAuthority));
    const close = (): Promise<void> => device.shutDown().finally(() => benchServer.close());
    return { ...urls, bench: `http://${benchAuthority}`, close };
  } catch (thrown) {
    await device.shutDown();
    throw thrown;
  }
}

/** The firmware must allow these, because the workbench page calls the real endpoint. */
export function benchOrigins(benchAuthority: string): string[] {
  return LOOPBACK_NAMES.map((name) => `http://${name}:${benchAuthority.split(":").at(-1)}`);
}

export function benchServerFor(
  device: Pick<VirtualDevice, "board" | "ended" | "powerCycle" | "resizeRing">,
  endpoint: () => Endpoint,
  {
    clock,
    log,
    scanner,
    workbenchPage,
    routes,
  }: Pick<ServeOptions, "clock" | "log" | "scanner" | "workbenchPage"> &
    Pick<BenchOptions, "routes">,
): HttpServer {
  let made: { board: VirtualBoard; bench: Bench } | undefined;
  // A device that is given another profile has another board.
  const bench = (): Bench => {
    const { board } = device;
    if (made?.board === board) return made.bench;
    const powerCycle = (): Promise<void> => device.powerCycle();
    const restart: BenchOptions["restart"] = ({ dma }) => device.resizeRing(dma);
    made = {
      board,
      bench: new Bench({ board, page: workbenchPage, endpoint, routes, powerCycle, restart }),
    };
    return made.bench;
  };
  device.ended.add((action) => bench().actionEnded(action));
  return new HttpServer({
    clock,
    log,
    scanner,
    maxHeldBytes: Infinity,
    admit: ({ remoteAddress }) =>
      isLoopback(remoteAddress) ? undefined : textResponse(403, NOT_LOOPBACK),
    handler: (request) => bench().handle(request),
  });
}
