import { profileOf, times } from "../soak/boards.js";
import { STATELESS } from "../soak/link.js";
import { all, describeOnChipHeap, eventually, tally, withDevice } from "./rig.js";

const [ON, OFF] = [true, false].map((on) => ({ name: "motor_up", on }));

/** Sends so many long moves, and resolves once the device has read them. */
async function fillWithMoves(client, count) {
  for (let index = 0; index < count; index++) {
    void client.call("set_servo", {
      name: index % 2 ? "arm" : "flag",
      angle: index % 4 < 2 ? 0 : 180,
    });
  }
  await client.request("resources/list");
}

async function switchOn(client) {
  expect((await client.call("set_relay", ON)).outcome).toBe("confirmed");
}

const STOPPED = { outcome: "confirmed", energized: false };

/** The answer to an off call, and what the bench then shows. */
async function stop({ isEnergized }, client, args = OFF) {
  const { outcome, result } = await client.call("set_relay", args);
  return { outcome, energized: await isEnergized(args.name), text: result?.content[0].text };
}

const LOADS = {
  "behind 24 servo calls on its connection": (_, client) => fillWithMoves(client, 24),
  async "beside 16 servo calls each on two other connections, and one of its own"(
    { connect },
    client,
  ) {
    await all(2, () => fillWithMoves(connect(), 16));
    await fillWithMoves(client, 1);
  },
  async "behind calls left by clients that have gone"({ connect }) {
    for (let count = 0; count < 16; count++) {
      const gone = connect();
      if (count < 2) await fillWithMoves(gone, 16);
      else await Promise.race([gone.call("self_test"), gone.request("ping")]);
      gone.drop();
    }
  },
  "behind 17 toggles with wait: false"(_, client) {
    // Not awaited, or the queue would have moved on.
    void all(17, (index) => client.call("set_relay", { ...ON, on: index % 2 > 0, wait: false }));
  },
};

describeOnChipHeap("a stop works", () => {
  test.each(Object.entries(LOADS))("%s", (_, load) =>
    withDevice({}, async (device) => {
      const client = device.connect();
      await switchOn(client);
      await load(device, client);
      expect(await stop(device, client)).toMatchObject(STOPPED);
    }),
  );

  test("beside a status poller with no session on the same address", () =>
    withDevice({}, async (device) => {
      const [owner, poller, stopper] = ["ws", "http", "http"].map((over) =>
        device.connect({ over }),
      );
      const polled = [];
      const state = { isOver: false };
      const polling = (async () => {
        while (!state.isOver) polled.push((await poller.call("get_device_status")).outcome);
      })();
      try {
        expect(await eventually(() => polled.includes("rejected, rate_limit"))).toBe(true);
        for (let count = 0; count < 20; count++) {
          await switchOn(owner);
          expect(await stop(device, stopper)).toMatchObject(STOPPED);
        }
      } finally {
        state.isOver = true;
        await polling;
      }
    }));

  test.each(["ws", "http"])("over %s, beside eight subscribed WebSockets", (over) =>
    withDevice({}, async (device) => {
      const subscribers = times(8, () => device.connect({ revision: "2025-11-25" }));
      for (const subscriber of subscribers)
        expect((await subscriber.subscribe()).outcome).toBe("answered");
      await switchOn(subscribers[0]);
      expect(await stop(device, device.connect({ over }))).toMatchObject(STOPPED);
    }),
  );

  test("when its stateless client goes while it is queued", () =>
    withDevice({}, async ({ connect, isEnergized }) => {
      const [owner, leaver] = [connect(), connect({ revision: STATELESS })];
      await leaver.open();
      await switchOn(owner);
      const ahead = await all(12, () => owner.call("set_relay", { ...ON, wait: false }));
      expect(tally(ahead)).toEqual({ accepted: 12 });
      void leaver.call("set_relay", OFF);
      await leaver.request("resources/list");
      leaver.drop();
      expect(await eventually(async () => !(await isEnergized("motor_up")))).toBe(true);
    }));

  // Null is the same as absent, so there is nothing to say of it.
  test.each([
    [5000, /for_ms.*ignored|ignored.*for_ms/is],
    [null, /is off/],
  ])("with for_ms %p left over", (for_ms, said) =>
    withDevice({}, async (device) => {
      const client = device.connect();
      await switchOn(client);
      const stopped = await stop(device, client, { ...OFF, for_ms });
      expect(stopped).toMatchObject({ ...STOPPED, text: expect.stringMatching(said) });
    }),
  );

  test("beside seven other clients that each make one call at a time, all on different servos", () =>
    withDevice({ board: profileOf("crowded") }, async (device) => {
      const [owner, ...others] = times(8, () => device.connect());
      await device.playMp3(owner);
      const state = { isOver: false };
      const busy = others.map(async (client, index) => {
        for (let count = 0; !state.isOver; count++) {
          await client.call("set_servo", { name: `servo_${index}`, angle: count % 2 ? 70 : 110 });
        }
      });
      try {
        // This board has the heap for one move at a time, so each on waits for seven of them.
        for (let count = 0; count < 15; count++) {
          await owner.call("set_relay", { name: "relay_0", on: true });
          expect(await stop(device, owner, { name: "relay_0", on: false })).toMatchObject(STOPPED);
        }
      } finally {
        state.isOver = true;
        await Promise.all(busy);
      }
    }));

  test("stop_audio does not wait for 12 queued self tests, but cancels them", () =>
    withDevice({}, async ({ connect }) => {
      const client = connect();
      const selfTests = times(12, () => client.call("self_test"));
      expect((await client.call("stop_audio")).outcome).toBe("confirmed");
      const outcomes = (await Promise.all(selfTests)).map(({ content }) => content?.status);
      // One takes more than half a second, which is as long as a stop waits.
      expect(outcomes.slice(2)).toEqual(times(10, () => "cancelled"));
    }));
});
