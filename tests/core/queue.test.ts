import { DEADLINE_MS, TRAVEL_MS, useDials } from "./maker.js";

const start = useDials();
const range = (length) => Array.from({ length }, (_, index) => index + 1);

describe("the queue", () => {
  test("calls from several clients run one at a time, in order of arrival", async () => {
    const { bench, clock, device } = await start();
    const clients = [await device.connect(), await device.connect(), await device.connect()];
    const calls = [];
    for (const to of range(6)) {
      calls.push(clients[to % 3].send("turn", { to }));
      await clock.advance(0);
    }
    const results = await clock.until(Promise.all(calls));
    expect(bench.turns).toEqual(range(6));
    expect(results).toMatchObject(
      range(6).map((to) => ({ status: "confirmed", actual: to, queued_ms: (to - 1) * TRAVEL_MS })),
    );
  });

  test("sixteen may wait; the next is rejected untouched, and another resource goes on", async () => {
    const { bench, clock, turn } = await start();
    for (const to of range(17)) expect((await turn(to, { wait: false })).status).toBe("accepted");
    expect(await turn(99)).toMatchObject({
      status: "rejected",
      target: 99,
      error: { code: "queue_full" },
    });
    expect(await turn(50, { dial: "b" })).toMatchObject({
      status: "confirmed",
      elapsed_ms: TRAVEL_MS,
    });
    await clock.advance(17 * TRAVEL_MS);
    expect(bench.turns.filter((to) => to !== 50)).toEqual(range(17));
    expect((await turn(99)).status).toBe("confirmed");
  });
});

describe("the deadline", () => {
  test("is the duration plus the profile's allowance, and names what was awaited", async () => {
    const { bench, turn } = await start();
    bench.stuck = true;
    expect(await turn(5)).toMatchObject({
      status: "timeout",
      actual: 0,
      elapsed_ms: TRAVEL_MS + DEADLINE_MS,
      error: { message: expect.stringContaining("the dial to arrive") },
    });
  });

  test("does not count the time in the queue", async () => {
    const { turn } = await start();
    for (const to of range(10)) await turn(to, { wait: false });
    expect(await turn(50)).toMatchObject({ status: "confirmed", elapsed_ms: 11 * TRAVEL_MS });
  });

  test("ends a driver that awaits a promise of its own for ever", async () => {
    const { turn } = await start({
      change: ({ to }) => to === 1 && { run: () => new Promise(() => {}) },
    });
    expect((await turn(1)).status).toBe("timeout");
    expect((await turn(2)).status).toBe("confirmed");
  });

  test("late evidence confirms neither its own action nor the next", async () => {
    const { bench, clock, device, turn, getAction } = await start();
    bench.stuck = true;
    const late = await turn(5);
    expect(bench.listeners.size).toBe(0);
    const next = device.send("turn", { to: 6 });
    await clock.advance(10);
    bench.arrive("a", 5);
    expect(await clock.until(next)).toMatchObject({
      status: "failed",
      actual: 5,
      error: { code: "mismatch" },
    });
    expect(await getAction(late)).toEqual(late);
  });

  test("a driver that swallows its timeout is still not confirmed", async () => {
    const run = async (action) => {
      action.observed("position_feedback", "too early");
      await action.sleep(10_000).catch(() => {});
    };
    const { turn } = await start({ change: () => ({ run }) });
    expect((await turn(0)).status).toBe("timeout");
  });
});

describe("cancellation", () => {
  test("a waiting call never touches the hardware", async () => {
    const { bench, clock, device } = await start();
    const [first, second, third] = range(3).map((to) => device.send("turn", { to }));
    await clock.advance(10);
    second.cancel();
    await clock.until(Promise.all([first, third]));
    expect(bench.turns).toEqual([1, 3]);
  });

  test("a running call makes the hardware safe before the next one starts", async () => {
    const change = ({ to }, { turns }) =>
      to === 1 && { run: (action) => action.sleep(400).finally(() => turns.push("made safe")) };
    const { bench, clock, device } = await start({ change });
    const [first, second] = range(2).map((to) => device.send("turn", { to }));
    await clock.advance(10);
    first.cancel();
    expect(await clock.until(second)).toMatchObject({ status: "confirmed", queued_ms: 10 });
    expect(bench.turns).toEqual(["made safe", 2]);
  });

  test("a lost connection leaves the queue moving", async () => {
    const { bench, clock, device, turn } = await start();
    const client = await device.connect();
    for (const to of range(3)) void client.send("turn", { to });
    await clock.advance(10);
    client.close();
    expect(await turn(9)).toMatchObject({ status: "confirmed", actual: 9 });
    expect(bench.listeners.size).toBe(0);
  });

  test("cancelling get_action does not cancel the action", async () => {
    const { clock, device, turn, getAction } = await start();
    const receipt = await turn(5, { wait: false });
    const asking = device.send("get_action", { action_id: receipt.action_id });
    await clock.advance(10);
    asking.cancel();
    expect((await getAction(receipt)).status).toBe("confirmed");
  });
});

describe("wait: false and the history", () => {
  test("the receipt claims nothing, and get_action waits for the end unless told not to", async () => {
    const { turn, getAction } = await start();
    const receipt = await turn(5, { wait: false });
    expect(receipt).toMatchObject({ status: "accepted", target: 5, actual: null, evidence: [] });
    expect(await getAction(receipt, { wait: false })).toMatchObject({
      status: "accepted",
      actual: null,
    });
    const ended = await getAction(receipt);
    expect(ended).toMatchObject({ status: "confirmed", action_id: receipt.action_id, actual: 5 });
    expect(await getAction(receipt, { wait: false })).toEqual(ended);
  });

  test("with no journal an old id expires, but an outcome that nobody has seen outlasts the answered ones", async () => {
    const about = () => ({ title: "Dial", annotations: { idempotentHint: true } });
    const { turn, getAction, device } = await start({ tool: { about } });
    device.board.faults.start("storage_fail");
    // The first ones wait for the flash.
    for (const to of range(20)) await turn(to);
    const unseen = await turn(1, { wait: false });
    const answered = await turn(2);
    for (const to of range(40)) await turn(to);
    expect(await getAction(answered)).toMatchObject({
      status: "rejected",
      error: { code: "expired" },
    });
    expect(await getAction(unseen)).toMatchObject({ status: "confirmed", actual: 1 });
  });

  test("an id from before a restart names the same action, and one never given is unknown", async () => {
    const { device, turn, getAction } = await start();
    const before = await turn(1);
    await device.powerCycle();
    const after = await turn(2);
    expect(after.action_id).not.toBe(before.action_id);
    expect(await getAction(before)).toEqual(before);
    for (const action_id of [`${String(after.action_id)}0`, ""]) {
      expect(await getAction({ action_id })).toMatchObject({
        status: "rejected",
        error: { code: "unknown_action" },
      });
    }
  });
});
