import type { Actions } from "../../drivers/action/actions.js";
import type { Change } from "../../drivers/action/change.js";
import type { Outcome, Value } from "../../drivers/action/outcome.js";
import type { Caller } from "../../drivers/action/running-action.js";
import { asActionError } from "../../drivers/action/verdict.js";
import { messageOf } from "../../drivers/errors.js";
import type { JsonObject, Tool, ToolCall, ToolDescription, ToolResult } from "../protocol/tool.js";
import { envelopeResult, envelopeSchema } from "./envelope.js";
import { checkArguments, inputSchema, type Arguments, type Parameters } from "./parameters.js";

/** What the model is told, each in a sentence or two. */
export interface About {
  readonly title: string;
  readonly does: string;
  /** Completes "Confirmed means: …". */
  readonly proves: string;
  /** Completes "It does not prove …". */
  readonly doesNotProve: string;
  /** Completes "On this board it takes …". */
  readonly takes: string;
  /** Schemas of the fields that `Change.details` adds to the envelope. */
  readonly details?: JsonObject;
  /** Replaces the default hints: idempotent, not destructive, closed world. */
  readonly annotations?: JsonObject;
}

/** A tool that changes hardware. Queue, deadline, statuses, `wait` and the envelope come with it. */
export interface ToolDefinition<P extends Parameters = Parameters, V extends Value = Value> {
  readonly name: string;
  /** A constant at the top of a preloaded module costs the chip no heap. */
  readonly parameters: P;
  /** A function, so that the text takes heap only while tools are listed. */
  about(): About;
  /** Describes the change and touches nothing. To refuse the call, use `action.reject` at the start of `run`. */
  change(args: Arguments<P>): Change<V>;
}

export const WAIT = {
  type: "boolean",
  default: true,
  description: "false answers at once with an action_id for get_action",
} as const;

/** Gives `change` its argument types. */
export function defineTool<const P extends Parameters, V extends Value>(tool: ToolDefinition<P, V>): ToolDefinition {
  return tool as ToolDefinition<Parameters, V>;
}

class WaitingCaller implements Caller {
  readonly #call: ToolCall;

  constructor(call: ToolCall) {
    this.#call = call;
  }

  onOutcome(outcome: Outcome): void {
    this.#call.respond(envelopeResult(outcome));
  }

  onProgress(done: number, total?: number, message?: string): void {
    this.#call.progress(done, total, message);
  }
}

export class ActingTool implements Tool {
  readonly name: string;
  readonly #definition: ToolDefinition;
  readonly #actions: Actions;

  constructor(definition: ToolDefinition, actions: Actions) {
    this.name = definition.name;
    this.#definition = definition;
    this.#actions = actions;
    if (!/^[\w-]{1,64}$/.test(this.name)) throw new Error("a tool's name is 1 to 64 letters, digits, _ or -");
    if ("wait" in definition.parameters) throw new Error(`${this.name} has a parameter wait, which every tool gets`);
    // A description that throws must fail now, not in the middle of every listing.
    JSON.stringify(this.describe());
  }

  describe(): ToolDescription {
    const { title, does, proves, doesNotProve, takes, details, annotations } = this.#definition.about();
    return {
      title,
      description: `${does} Confirmed means: ${proves}. It does not prove ${doesNotProve}. On this board it takes ${takes}.`,
      inputSchema: inputSchema(this.parameters()),
      outputSchema: envelopeSchema(details),
      annotations: {
        readOnlyHint: false,
        destructiveHint: false,
        idempotentHint: true,
        openWorldHint: false,
        ...annotations,
      },
    };
  }

  call(given: JsonObject, call: ToolCall): (() => void) | undefined {
    const args = checkArguments(this.parameters(), given);
    if (typeof args === "string") {
      call.respond(this.refuse("bad_argument", args));
      return undefined;
    }
    const change = this.changeFor(args);
    if ("envelope" in change) call.respond(envelopeResult(change));
    else if (args.wait) return this.#actions.submit(this.name, change, { caller: new WaitingCaller(call) }).cancel;
    else call.respond(envelopeResult(this.#actions.submit(this.name, change).receipt));
    return undefined;
  }

  refuse(code: string, message: string): ToolResult {
    return envelopeResult(this.#actions.refuse(this.name, code, message));
  }

  private parameters(): Parameters {
    return { ...this.#definition.parameters, wait: WAIT };
  }

  private changeFor(args: Arguments<Parameters>): Change | Outcome {
    try {
      const change = this.#definition.change(args);
      if (typeof change?.resource === "string" && Array.isArray(change.evidence)) return change;
      throw new Error("change() must return { resource, target, durationMs, evidence, run }, and not a promise");
    } catch (thrown) {
      const error = asActionError(thrown);
      const status = error.status === "rejected" ? "rejected" : "failed";
      return this.#actions.refuse(this.name, error.code, messageOf(error), { status });
    }
  }
}
