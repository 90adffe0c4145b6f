/** A hub in front of 500 virtual boards on Mosquitto, with the broker's default settings. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { until } from "../cli/command.js";
import { keeper, startBroker, startHub } from "../fleet/rig.js";
import { connectClient } from "../support/clients.js";
import { percentile, table } from "./figures.js";

const SIZES = [125, 250, 500];
const STARTED_AT_ONCE = 25;
const CALLED_BOARDS = 50;
const CALLS = 400;
const WARM_UP_CALLS = 100;
/** Two hubs of one fleet differ by up to 1 MiB of heap, so the steps are bounded and not compared. */
const TARGETS = { addedMs: 5, foundMs: 10_000, bytesPerBoard: 16 * 1024 };

export default async function fleet() {
  const keep = keeper();
  try {
    const broker = await keep(startBroker());
    const boards = fork(join(import.meta.dirname, "fleet/boards.ts"));
    await keep({ stop: () => boards.kill() });
    const urls = [];
    const sizes = [];
    for (const size of SIZES) {
      while (urls.length < size) {
        boards.send({ from: urls.length, count: STARTED_AT_ONCE, url: broker.url });
        urls.push(...(await once(boards, "message"))[0]);
      }
      await sizes.at(-1)?.hub.stop();
      sizes.push(await discover(broker, size, keep));
    }
    const rows = [];
    for (const sdk of ["1.x", "2.x"]) rows.push(await latency(sizes.at(-1).hub, urls, sdk, keep));
    return report(sizes, rows);
  } finally {
    await keep.stopAll();
  }
}

/** From the start of a new hub's process until it lists every board as online. */
async function discover(broker, size, keep) {
  const probe = join(import.meta.dirname, "fleet/report-heap.js");
  const env = { NODE_OPTIONS: `--expose-gc --import ${JSON.stringify(probe)}` };
  const startMs = performance.now();
  const hub = await keep(startHub(["--mqtt", broker.url], { env }));
  const host = await connectClient(hub, { sdk: "2.x", over: "http" });
  const onlineCount = async () =>
    (await host.call("list_devices")).devices.filter(({ online }) => online).length;
  await until(async () => (await onlineCount()) === size);
  const foundMs = performance.now() - startMs;
  const listBytes = JSON.stringify(await host.client.listTools()).length;
  await host.close();
  process.kill(hub.pid, "SIGUSR2");
  const [, heapBytes, rssBytes] = await until(() => /heap (\d+) (\d+)/.exec(hub.output.stderr));
  return {
    hub,
    size,
    foundMs,
    listBytes,
    heapBytes: Number(heapBytes),
    rssBytes: Number(rssBytes),
  };
}

/** Each call goes to another board, once directly and once through the hub. */
async function latency(hub, urls, sdk, keep) {
  const connect = (target) => keep(connectClient(target, { sdk, over: "http" }));
  const host = await connect(hub);
  const boards = [];
  for (let index = 0; index < urls.length; index += urls.length / CALLED_BOARDS)
    boards.push({ device: `board-${index}`, direct: await connect({ http: urls[index] }) });
  const times = { direct: [], hub: [] };
  for (let count = -WARM_UP_CALLS; count < CALLS; count++) {
    const [first, second] = [0, CALLED_BOARDS / 2].map(
      (ahead) => boards[(count + WARM_UP_CALLS + ahead) % CALLED_BOARDS],
    );
    const args = { name: "desk", brightness: 1 + Math.abs(count % 99) };
    const ways = {
      direct: () => first.direct.call("set_light", args),
      hub: () => host.call("set_light", { ...args, device: second.device }),
    };
    for (const [way, call] of Object.entries(ways)) {
      const startMs = performance.now();
      const { status, message } = await call();
      if (status !== "unverified") throw new Error(`${way}: ${message}`);
      if (count >= 0) times[way].push(performance.now() - startMs);
    }
  }
  const [direct, through] = [times.direct, times.hub].map((all) => percentile(all, 50));
  return { sdk, direct, through, p99: percentile(times.hub, 99) };
}

function report(sizes, rows) {
  const mib = (bytes) => (bytes / 2 ** 20).toFixed(1);
  const perBoard = (index) =>
    index > 0
      ? (sizes[index].heapBytes - sizes[index - 1].heapBytes) / (SIZES[index] - SIZES[index - 1])
      : undefined;
  const missed = [
    rows.some(({ direct, through }) => through - direct > TARGETS.addedMs) && "the added time",
    sizes.at(-1).foundMs > TARGETS.foundMs && "the time to find them",
    Math.max(perBoard(1), perBoard(2)) > TARGETS.bytesPerBoard && "memory in proportion",
  ].filter(Boolean);
  if (missed.length > 0) process.exitCode = 1;
  return [
    table(
      [
        "Boards",
        "All found, ms",
        "`tools/list`, bytes",
        "Heap, MiB",
        "A further board, KiB",
        "Process, MiB",
      ],
      sizes.map(({ size, foundMs, listBytes, heapBytes, rssBytes }, index) => [
        size,
        Math.round(foundMs),
        listBytes,
        mib(heapBytes),
        index > 0 ? (perBoard(index) / 1024).toFixed(1) : "",
        mib(rssBytes),
      ]),
    ),
    table(
      ["Client", "Direct p50, ms", "Hub p50, ms", "Added, ms", "Hub p99, ms"],
      rows.map(({ sdk, direct, through, p99 }) => [
        sdk,
        ...[direct, through, through - direct, p99].map((ms) => ms.toFixed(1)),
      ]),
    ),
    missed.length > 0 ? `MISSED: ${missed.join(", ")}.` : "Every target is met.",
  ].join("\n\n");
}
