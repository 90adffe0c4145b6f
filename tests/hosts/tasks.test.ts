/** The Tasks extension, over real HTTP. */
import { until } from "../cli/command.js";
import { startTarget } from "../support/target.js";
import { askStateless } from "./stateless.js";

const TASKS = "io.modelcontextprotocol/tasks";
const LONG_TONE = { frequency_hz: 440, duration_ms: 60_000 };

let target;
beforeAll(async () => void (target = await startTarget()));
afterAll(() => target.stop());

const ask = (method, params) =>
  askStateless(target, method, params, { extensions: { [TASKS]: {} } });
const call = async (name, args) => (await ask("tools/call", { name, arguments: args })).result;
const ended = ({ taskId }) =>
  until(async () => {
    const { result } = await ask("tasks/get", { taskId });
    return result.status !== "working" && result;
  });

test("discovery offers it", async () => {
  expect((await ask("server/discover")).result.capabilities.extensions).toEqual({ [TASKS]: {} });
});

test("wait: false gives a task, whose result is the action's", async () => {
  const task = await call("set_servo", { name: "arm", angle: 20, wait: false });
  expect(task).toMatchObject({
    resultType: "task",
    status: "working",
    ttlMs: null,
    pollIntervalMs: 250,
  });
  const done = await ended(task);
  expect(done).toMatchObject({
    resultType: "complete",
    status: "completed",
    createdAt: task.createdAt,
  });
  expect(Date.parse(done.lastUpdatedAt)).toBeGreaterThan(Date.parse(done.createdAt));
  expect(done.result.structuredContent).toMatchObject({ status: "confirmed", target: 20 });
  expect((await call("get_action", { action_id: task.taskId })).structuredContent).toEqual(
    done.result.structuredContent,
  );
});

test("a call that takes long becomes a task, plays on, and stops when the task is cancelled", async () => {
  const task = await call("play_tone", LONG_TONE);
  expect(task).toMatchObject({ resultType: "task", status: "working" });
  expect(await until(target.benchClient.isSounding)).toBe(true);
  for (const method of ["tasks/update", "tasks/cancel"]) {
    const { _meta, ...result } = (await ask(method, { taskId: task.taskId, inputResponses: {} }))
      .result;
    expect(result).toEqual({ resultType: "complete" });
  }
  const done = await ended(task);
  expect([done.status, done.result]).toEqual(["cancelled", undefined]);
  await until(async () => !(await target.benchClient.isSounding()));
});

test("a retry that gives up does not cancel the task that the first call became", async () => {
  const params = { name: "play_tone", arguments: { ...LONG_TONE, request_id: "tone" } };
  const { taskId } = (await ask("tools/call", params)).result;
  const retry = askStateless(target, "tools/call", params, {}, AbortSignal.timeout(200));
  await expect(retry).rejects.toMatchObject({ name: "TimeoutError" });
  await ask("tasks/cancel", { taskId });
  const { structuredContent } = await call("get_action", { action_id: taskId, wait: true });
  expect(structuredContent.error.message).toBe("the client cancelled the task");
});

test("an action that fails is a completed task with an error result, and stays so when cancelled", async () => {
  await target.benchClient.startFault("relay_stuck");
  const done = await ended(await call("set_relay", { name: "motor_up", on: true, wait: false }));
  await target.benchClient.endFault("relay_stuck");
  expect(done).toMatchObject({
    status: "completed",
    result: { isError: true, structuredContent: { status: "failed" } },
  });
  await ask("tasks/cancel", { taskId: done.taskId });
  expect(await ended(done)).toEqual(done);
});

test("a method of the experimental tasks is unknown, whatever its headers", async () => {
  expect((await ask("tasks/result", { taskId: "a", name: "b" })).error.code).toBe(-32601);
});

test("a call that is refused is no task", async () => {
  expect(await call("set_volume", { volume: 101, wait: false })).toMatchObject({
    resultType: "complete",
    isError: true,
  });
});

test("a client that does not declare it gets no task, and may not ask about one", async () => {
  const params = { name: "set_servo", arguments: { name: "arm", angle: 150, wait: false } };
  const { resultType, structuredContent } = (await askStateless(target, "tools/call", params))
    .result;
  expect([resultType, structuredContent.status]).toEqual(["complete", "accepted"]);
  for (const method of ["tasks/get", "tasks/update", "tasks/cancel"]) {
    expect(
      await askStateless(target, method, { taskId: structuredContent.action_id }),
    ).toMatchObject({
      status: 400,
      error: { code: -32021, data: { requiredCapabilities: { extensions: { [TASKS]: {} } } } },
    });
  }
});

test("a task from before a restart is an error that does not deny the action", async () => {
  const { taskId } = await call("set_volume", { volume: 30, wait: false });
  await target.benchClient.powerCycle();
  const { error } = await until(() => ask("tasks/get", { taskId }).catch(() => undefined));
  expect(error).toMatchObject({
    code: -32602,
    message: expect.stringContaining("no longer known"),
  });
});
