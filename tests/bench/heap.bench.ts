/** The firmware's XS heap, in a machine that aborts as the chip would when the heap runs out. */
import { join } from "node:path";
import { loadProfile } from "../../hosts/node/load-profile.js";
import { packageRoot } from "../../hosts/node/package-root.js";
import { connectClient } from "../support/clients.js";
import { buildSimulator, NO_SDK } from "../support/simulator.js";
import { startTarget } from "../support/target.js";
import { percentile, table } from "./figures.js";

const CHIP = { slots: 4928, chunkBytes: 78_848 };
/** At real speed the rate limit would stretch 100,000 calls over 17 minutes. */
const CLOCK_SPEED = 8;
const CALLS = Number(process.env.HEAP_CALLS ?? 100_000);

const WORK = [
  (n) => ["set_volume", { volume: n % 101 }],
  () => ["get_device_status", {}],
  (n) => ["set_relay", { name: "lamp", on: n % 3 === 0 }],
  (n) => ["set_mute", { muted: n % 5 === 0 }],
  (n) => ["set_volume", { [`unknown_${n}`]: n }],
  (n) => ["set_relay", { name: "motor_up", on: n % 3 === 0 }],
  () => ["play_tone", { frequency_hz: 440, duration_ms: 10, until: "started" }],
];

export default async function heap() {
  if (!process.env.MODDABLE) return `Skipped: ${NO_SDK}`;
  const simulator = buildSimulator(join(packageRoot, "tests/bench/heap/manifest.json"));
  const rows = [];
  for (const [clients, share, marks] of [
    [1, 0.6, [1000]],
    [4, 0.8, [1000, CALLS]],
    [8, 1, [1000]],
  ]) {
    await withDevice(simulator, share, clients, async (hosts) => {
      const statuses = {};
      let done = 0;
      for (const mark of marks) {
        await Promise.all(
          hosts.map(async (host) => {
            while (done < mark) {
              const n = done++;
              const { status = "status" } = await host.call(...WORK[n % WORK.length](n));
              statuses[status] = (statuses[status] ?? 0) + 1;
              if (n % 250 === 0) await host.client.listTools();
            }
          }),
        );
        const { slots, chunkBytes, stackSlots } = await settledHeap(hosts[0]);
        rows.push([clients, `${share * 100}%`, mark, statuses.confirmed, slots, chunkBytes, stackSlots]);
      }
    });
  }
  const heads = [
    "Clients",
    "Heap allowed",
    "Calls",
    "Confirmed",
    "Slots alive",
    "Chunk bytes alive",
    "Deepest stack, slots",
  ];
  return `${table(heads, rows)}

${await allocation(simulator)}

The heap is a share of ${CHIP.slots} slots and ${CHIP.chunkBytes} bytes, and cannot grow. Below 100% the guard that refuses work when memory is low is off, so all of it had to fit. Slots count one for one. Chunk bytes are not scaled up, although arrays and chunk headers are twice as large on a 64-bit host. The virtual board's own objects come on top. Clients call without pause. Of four, two use HTTP; eight all use WebSocket, since an HTTP client may open a second connection.`;
}

/** What one more call adds to the garbage between two readings, in a heap too large to need a collection. */
async function allocation(simulator) {
  const extra = [];
  await withDevice(simulator, 2.5, 1, async ([host]) => {
    const freed = async () => (await host.call("get_device_status")).heap;
    for (let volume = 0; volume < 50; volume++) {
      await freed();
      const idle = await freed();
      await host.call("set_volume", { volume });
      const busy = await freed();
      extra.push([busy.freedSlots - idle.freedSlots, busy.freedBytes - idle.freedBytes]);
    }
  });
  const [slots, bytes] = [0, 1].map((index) =>
    percentile(
      extra.map((pair) => pair[index]),
      50,
    ),
  );
  return `One set_volume over WebSocket allocates ${slots} slots and ${bytes} chunk bytes (median), the board's share included.`;
}

export async function withDevice(simulator, share, clients, use) {
  const allowed = { slots: Math.floor(CHIP.slots * share), chunkBytes: Math.floor(CHIP.chunkBytes * share) };
  process.env.READBACK_HEAP = JSON.stringify({
    ...allowed,
    guard: share === 1,
    speed: CLOCK_SPEED,
    profile: loadProfile("virtual"),
  });
  const target = await startTarget({ simulator });
  const hosts = [];
  try {
    for (let index = 0; index < clients; index++) {
      hosts.push(
        await connectClient(target, index % 2 && clients <= 4 ? { sdk: "2.x", over: "http" } : { over: "ws" }),
      );
    }
    await use(hosts, target);
  } finally {
    await Promise.allSettled(hosts.map((host) => host.close()));
    await target.stop();
  }
}

/** With the same outcomes in the action history each time, so that two readings compare. */
async function settledHeap(host) {
  for (let count = 0; count < 40; count++) await host.call("stop_audio");
  return (await host.call("get_device_status")).heap;
}
