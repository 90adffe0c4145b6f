import type { Clock } from "../../drivers/core/clock.js";
import type { Grant } from "../../drivers/core/rights.js";
import { INVALID_PARAMS, isObject, MISSING_CAPABILITY, RpcError } from "./json-rpc.js";
import { extensionsOf } from "./revisions.js";
import type { ToolResult } from "./tool.js";
import type { JsonObject } from "../../drivers/core/outcome.js";

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
/** A call that takes longer is answered with a task, if its client has the extension. */
export const TASK_AFTER_MS = 1000;
const POLL_INTERVAL_MS = 250;

/** A task's work as it stands. Its times are by the firmware's clock. */
export interface TaskState {
  readonly status: "working" | "completed" | "cancelled";
  readonly message: string;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
  readonly result: ToolResult;
}

/** The work that tasks stand for. It keeps the state, so a task costs no memory of its own. */
export interface TaskSource {
  /** Or why there is no such task. */
  stateOf(taskId: string, grant?: Grant): TaskState | string;
  /** Returns why the caller may not, if so. */
  cancel(taskId: string, grant: Grant): string | undefined;
}

export function declaresTasks(params: JsonObject): boolean {
  return isObject(extensionsOf(params)?.[TASKS_EXTENSION]);
}

/** Throws an `RpcError` unless the request declares the extension. */
export function requireTasks(params: JsonObject): void {
  if (declaresTasks(params)) return;
  const data = { requiredCapabilities: { extensions: { [TASKS_EXTENSION]: {} } } };
  throw new RpcError(MISSING_CAPABILITY, "Missing required client capability", {
    fault: "bad_request",
    data,
  });
}

/** The Tasks extension: a handle in place of a result, for the client to poll. */
export class Tasks {
  readonly #source: TaskSource;
  readonly #clock: Clock;
  readonly #timeOfDayMs: () => number;
  /** The time of day at which the firmware's clock read 0. Until that is known, it is 1970. */
  #epochMs = 0;

  constructor(source: TaskSource, clock: Clock, timeOfDayMs: () => number) {
    this.#source = source;
    this.#clock = clock;
    this.#timeOfDayMs = timeOfDayMs;
  }

  /** The fields of a `CreateTaskResult`. Throws an `RpcError` if there is no such work. */
  create(taskId: string): JsonObject {
    return { resultType: "task", ...this.fieldsOf(taskId, this.stateOf(taskId)) };
  }

  /** Throws an `RpcError`. No task ever asks for input, so an update has nothing to do. */
  run(method: string, params: JsonObject, grant: Grant): JsonObject {
    requireTasks(params);
    const { taskId } = params;
    if (typeof taskId !== "string")
      throw new RpcError(INVALID_PARAMS, "params.taskId must be a string");
    const state = this.stateOf(taskId, grant);
    const forbidden = method === "tasks/cancel" && this.#source.cancel(taskId, grant);
    if (forbidden) throw new RpcError(INVALID_PARAMS, `forbidden: ${forbidden}`);
    if (method !== "tasks/get") return {};
    const result =
      state.status === "completed" ? { ...state.result, resultType: "complete" } : undefined;
    return { ...this.fieldsOf(taskId, state), result };
  }

  private stateOf(taskId: string, grant?: Grant): TaskState {
    const state = this.#source.stateOf(taskId, grant);
    if (typeof state === "string") throw new RpcError(INVALID_PARAMS, state);
    return state;
  }

  private fieldsOf(
    taskId: string,
    { status, message, createdAtMs, updatedAtMs }: TaskState,
  ): JsonObject {
    return {
      taskId,
      status,
      statusMessage: message,
      createdAt: this.dateOf(createdAtMs),
      lastUpdatedAt: this.dateOf(updatedAtMs),
      // Outcomes are dropped by their number, never by their age.
      ttlMs: null,
      pollIntervalMs: POLL_INTERVAL_MS,
    };
  }

  private dateOf(atMs: number): string {
    const timeMs = this.#epochMs === 0 && this.#timeOfDayMs();
    if (timeMs) this.#epochMs = Math.round(timeMs - this.#clock.nowMs());
    // oxlint-disable-next-line no-restricted-globals -- the extension demands dates; nothing is timed by them
    return new Date(this.#epochMs + Math.round(atMs)).toISOString();
  }
}
