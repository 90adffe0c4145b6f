import LimitTable from "../../../drivers/io/xs/native-limit-table.js";
import scanner from "../../../mcp/scanner/xs/native-scanner.js";
import { benchOrigins, benchServerFor } from "../../shared/serve.js";
import { json } from "../../virtual-board/bench/http.js";
import { VirtualBoard } from "../../virtual-board/board.js";
import { listen } from "../../xs/listen.js";
import { launch } from "../launch.js";
import { ChipHeapDevice } from "./device.js";
import { chipSizes, type HeapOptions } from "./machine.js";

/**
 * The entry point of a build with `--chip-heap`. This machine grows, and has the board and the
 * bench.
 */
export default function start(): void {
  launch(async ({ options, profile, wire, workbenchPage, clock, log }) => {
    const { token } = options;
    const heap = { ...(await chipSizes()), ...(options as { heap?: Partial<HeapOptions> }).heap };
    const origins: string[] = [];
    const device = new ChipHeapDevice({
      profile,
      wired(wiring, previous) {
        const memories = previous?.memories;
        const board = new VirtualBoard({ profile: wiring, clock, LimitTable, memories, previous });
        wire(board, clock);
        return board;
      },
      heap,
      port: Number(options.port),
      token,
      origins,
      clock,
      log,
    });
    const urls = (): { http: string; ws: string } => ({
      http: `http://127.0.0.1:${device.port}/mcp`,
      ws: `ws://127.0.0.1:${device.port}/mcp`,
    });
    const bench = benchServerFor(device, () => ({ ...urls(), token }), {
      clock,
      log,
      scanner,
      workbenchPage,
      routes: [{ method: "GET", path: "/heap", handle: () => json(device.readHeap()) }],
    });
    const benchAuthority = `127.0.0.1:${listen(Number(options.bench_port), (socket) => bench.accept(socket), clock, log)}`;
    origins.push(...benchOrigins(benchAuthority));
    await device.start();
    return { ...urls(), bench: `http://${benchAuthority}` };
  });
}
