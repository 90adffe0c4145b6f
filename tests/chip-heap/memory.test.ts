import { profileOf, times } from "../soak/boards.js";
import { LARGEST } from "../soak/largest.js";
import { LOST } from "../soak/link.js";
import { ordinaryCall } from "../soak/loads.js";
import { EIGHT_CLIENTS, soak } from "../soak/soak.js";
import { CHIP_HEAP } from "../support/target.js";
import { all, describeOnChipHeap, eventually, tally, withDevice } from "./rig.js";

const VIRTUAL = profileOf("virtual");
const CROWDED = profileOf("crowded");
const RELAYS = Object.keys(CROWDED.relays);
const SOAK_LIMIT_MS = 600_000;

const expectNoneLost = (answers) => expect(tally(answers)).not.toHaveProperty([LOST]);
const energized = async (bench) =>
  Object.values((await bench.state()).relays).filter((relay) => relay.energized).length;

describeOnChipHeap("the engine does not abort", () => {
  test("when 16 time limits fall due together", () =>
    withDevice({ board: CROWDED }, async ({ connect, bench }) => {
      const client = connect();
      const dueMs = performance.now() + 4000;
      for (const name of RELAYS) {
        await client.call("set_relay", {
          name,
          on: true,
          for_ms: Math.round(dueMs - performance.now()),
        });
      }
      expect(await energized(bench)).toBe(16);
      expect(await eventually(async () => (await energized(bench)) === 0)).toBe(true);
      expect((await client.call("set_relay", { name: RELAYS[0], on: false })).outcome).toBe(
        "confirmed",
      );
    }));

  test("when 16 relays are switched off together, and none is refused", () =>
    withDevice({ board: CROWDED }, async ({ connect, bench }) => {
      const client = connect();
      for (const name of RELAYS) await client.call("set_relay", { name, on: true });
      expect(await energized(bench)).toBe(16);
      const answers = await Promise.all(
        RELAYS.map((name) => client.call("set_relay", { name, on: false })),
      );
      expect(tally(answers)).toEqual({ confirmed: 2, unverified: 14 });
      expect(await energized(bench)).toBe(0);
    }));

  test("with an MP3, 32 moves with wait: false, and three clients that wait on 30 of them", () =>
    withDevice({}, async ({ connect, playMp3 }) => {
      const client = connect();
      await playMp3(client);
      const moves = await all(32, (index) =>
        client.call("set_servo", {
          name: index % 2 ? "arm" : "flag",
          angle: index % 4 < 2 ? 60 : 120,
          wait: false,
        }),
      );
      const ids = moves
        .filter(({ outcome }) => outcome === "accepted")
        .map(({ content }) => content.action_id);
      expect(ids).not.toEqual([]);
      const waits = await all(3, (nth) => {
        const waiter = connect();
        return all(10, (index) =>
          waiter.call("get_action", { action_id: ids.at(-1 - ((nth * 10 + index) % ids.length)) }),
        );
      });
      expectNoneLost([moves, ...waits]);
    }));

  test.each([
    ["2,000", "directly", "cjk"],
    ["2,000", "by a redirect", "cjk"],
    ["1,000", "directly", "halfCjk"],
    ["1,000", "by a redirect", "halfCjk"],
  ])("on a URL of %s CJK characters given %s, which is said to be too long", (_, how, name) =>
    withDevice({}, async ({ connect, serveAudio }) => {
      const { urls, redirectTo } = await serveAudio();
      const { content } = await connect().call("play_audio", {
        url: how === "directly" ? urls[name] : redirectTo(name),
      });
      expect(content.error.message).toMatch(/long/);
    }),
  );

  test("with 16 long URLs behind a self test, and a message of 16 KiB", () =>
    withDevice({}, async ({ connect, serveAudio }) => {
      const { urls } = await serveAudio();
      const [client, other] = [connect(), connect()];
      await other.open();
      const calls = [
        client.call("self_test"),
        ...times(16, () => client.call("play_audio", { url: urls.long })),
      ];
      await client.request("ping");
      expect((await other.send(...LARGEST["one string"](other))).outcome).toMatch(/^rejected/);
      expectNoneLost(await Promise.all(calls));
    }));

  test.each([
    ["virtual", 30_000],
    ["crowded", 10_000],
    ["virtual-house", 20_000],
  ])(
    "in a slice of the soak on %s, which finds nothing else either",
    async (board, calls) => {
      const { failures } = await soak({ simulator: CHIP_HEAP, board, calls, seed: 1 });
      expect(Object.fromEntries(failures)).toEqual({});
    },
    SOAK_LIMIT_MS,
  );
});

describeOnChipHeap("eight ordinary clients", () => {
  test.each([VIRTUAL, CROWDED, profileOf("virtual-house")])(
    "are all served on $name beside an MP3, with a fifth of the heap to spare",
    (board) =>
      withDevice({ board, heap: { collect_every: 200 } }, async ({ connect, bench, playMp3 }) => {
        const clients = EIGHT_CLIENTS.map(connect);
        await playMp3(clients[0]);
        await Promise.all(clients.slice(0, 2).map((client) => client.subscribe()));
        const answers = await Promise.all(
          clients.map(async (client, index) => {
            const own = [await client.request("tools/list")];
            for (let count = index; count < index + 60; count++) {
              own.push(
                await client.call(...ordinaryCall(board, count), { progressToken: count + 1 }),
              );
            }
            return own;
          }),
        );
        // An off that has waited 500 ms behind another client's on overtakes it, as it should.
        const {
          answered,
          confirmed,
          unverified,
          "cancelled, overtaken": overtaken = 0,
          ...others
        } = tally(answers);
        const { size, peak_slots, peak_chunk_bytes } = await bench.heap();
        expect(others).toEqual({});
        expect(answered + confirmed + unverified + overtaken).toBe(8 * 61);
        expect(peak_slots).toBeLessThanOrEqual(0.8 * size.slots);
        expect(peak_chunk_bytes).toBeLessThanOrEqual(0.8 * size.chunk_bytes);
      }),
    // The crowded board has the heap for one action at a time.
    SOAK_LIMIT_MS,
  );
});
