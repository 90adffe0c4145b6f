import { MAX_THRESHOLD } from "../../drivers/config/confirm.js";
import type { Action, Change } from "../../drivers/core/change.js";
import {
  conditionInWords,
  conditionProblem,
  holds,
  type Condition,
} from "../../drivers/core/condition.js";
import type { DriverContext } from "../../drivers/core/context.js";
import { MAX_WATCHES, WATCH, type ActionCost } from "../../drivers/core/limits.js";
import { ActionError, refuseArguments } from "../../drivers/core/outcome.js";
import {
  sampleInWords,
  shownValue,
  type Reading,
  type Sample,
} from "../../drivers/core/readings.js";
import { Scripted, type Script } from "../../drivers/core/scripted.js";
import { defineTool, type ToolDefinition } from "../../drivers/core/tool-definition.js";

const POLL_MS = 50;
const PROGRESS_EVERY_MS = 1000;
const LIMIT = {
  type: "number",
  minimum: -MAX_THRESHOLD,
  maximum: MAX_THRESHOLD,
  optional: true,
} as const;
const CONDITION = {
  is: { type: "boolean", optional: true, description: "For a reading that is true or false" },
  above: { ...LIMIT, description: "For a number" },
  below: { ...LIMIT, description: "For a number" },
  timeout_ms: {
    type: "integer",
    minimum: 1,
    maximum: 3_600_000,
    default: 20_000,
    description: "How long to wait",
  },
} as const;

/** The waits that are under way on one device. */
interface Watches {
  readonly context: DriverContext;
  running: readonly Watch[];
  /** Each has a queue of its own, so that none waits for another. */
  serial: number;
}

export function waitFor(context: DriverContext): ToolDefinition {
  const { readings } = context;
  const watches: Watches = { context, running: [], serial: 0 };
  // A press may be over before the next poll.
  readings.changed.add(() => {
    for (const watch of watches.running) watch.look();
  });
  const names = readings.list.map(({ name }) => name);
  return defineTool({
    name: "wait_for",
    parameters: { reading: { type: "string", enum: names, description: "Which" }, ...CONDITION },
    partArgument: "reading",
    onlyWatches: true,
    about: () => ({
      title: "Wait for a reading",
      does: "Waits until a reading is as given, and moves nothing. It ends as timeout if it never is.",
      proves: "a sample taken after the call showed that",
      doesNotProve: "what caused it, or that it lasts",
      takes: "up to timeout_ms",
      mayBeLong: true,
      details: { name: { type: "string" } },
      annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true },
    }),
    change({ reading: name, is, above, below, timeout_ms }) {
      const reading = readings.get(name);
      const condition = { is, above, below };
      refuseArguments(conditionProblem(condition, name, reading.unit === null));
      return new Watch(watches, reading, condition, timeout_ms);
    },
  });
}

class Watch extends Scripted implements Change<number | boolean> {
  readonly resource: string;
  /** The sample that met the condition. */
  declare private seen?: Sample;

  constructor(
    private readonly watches: Watches,
    private readonly reading: Reading,
    private readonly condition: Condition,
    private readonly timeoutMs: number,
  ) {
    super();
    this.resource = `wait ${++watches.serial}`;
  }

  get context(): DriverContext {
    return this.watches.context;
  }

  get target(): number | boolean {
    return (this.condition.is ?? this.condition.above ?? this.condition.below)!;
  }

  get durationMs(): number {
    return this.timeoutMs + this.reading.delayMs;
  }

  get evidence(): Change["evidence"] {
    return ["sensor_reading"];
  }

  override get cost(): ActionCost {
    return WATCH;
  }

  look(): void {
    const sample = this.reading.unit === null ? this.reading.latest() : undefined;
    if (holds(this.condition, sample)) this.seen ??= sample;
    this.stepper.wakeBy(this.nowMs);
  }

  leave(): void {
    this.watches.running = this.watches.running.filter((other) => other !== this);
  }

  read(): number | boolean | null {
    return shownValue(this.reading, this.seen ?? this.reading.latest());
  }

  matches(): boolean {
    return holds(this.condition, this.seen) === true;
  }

  describe(): string {
    return sampleInWords(this.reading, this.seen ?? this.reading.latest());
  }

  details(): { name: string } {
    return { name: this.reading.name };
  }

  protected *steps(action: Action): Script {
    const { watches, reading, condition, timeoutMs } = this;
    if (watches.running.length >= MAX_WATCHES)
      action.reject("queue_full", `${MAX_WATCHES} calls of wait_for are already waiting`);
    watches.running = [...watches.running, this];
    const startMs = this.nowMs;
    this.awaited = `${reading.name} to be ${conditionInWords(condition, reading)}`;
    for (let toldMs = 0; ;) {
      const sample = this.seen ?? reading.since(startMs - reading.windowMs);
      if (sample && holds(condition, sample))
        return action.observed("sensor_reading", sampleInWords(reading, (this.seen = sample)));
      const waitedMs = this.nowMs - startMs;
      if (sample && waitedMs >= timeoutMs) throw this.timeUp(sample);
      if (waitedMs >= toldMs + PROGRESS_EVERY_MS)
        action.progress((toldMs = Math.round(waitedMs)), timeoutMs);
      yield this.nowMs + (waitedMs < timeoutMs ? Math.min(POLL_MS, timeoutMs - waitedMs) : POLL_MS);
    }
  }

  private timeUp(sample: Sample): ActionError {
    const cause = sample.value === null ? `, and ${sampleInWords(this.reading, sample)}` : "";
    const message = `waited ${this.timeoutMs} ms for ${this.awaited}${cause}`;
    return new ActionError("deadline", message, { status: "timeout" });
  }
}
