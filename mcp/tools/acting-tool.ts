import type { Actions } from "../../drivers/core/actions.js";
import type { Change } from "../../drivers/core/change.js";
import { ActionError, type JsonObject } from "../../drivers/core/outcome.js";
import { LONG_MS, type ToolDefinition } from "../../drivers/core/tool-definition.js";
import { Ticket } from "../../drivers/core/ticket.js";
import { asActionError } from "../../drivers/core/verdict.js";
import { messageOf } from "../../drivers/core/errors.js";
import { textBytesOf } from "../../drivers/core/memory.js";
import type { PendingWork, Tool, ToolCall, ToolDescription, ToolResult } from "../protocol/tool.js";
import { AttachmentRequester } from "./attached-result.js";
import { envelopeResult, envelopeSchema } from "./envelope.js";
import {
  checkArguments,
  inputSchema,
  withoutMisfits,
  type Arguments,
  type Parameters,
} from "../../drivers/core/parameters.js";
import { partOf, whyForbidden, type Grant } from "../../drivers/core/rights.js";
import { choicesOf, narrowed, partUsed } from "./part-rights.js";
import { REQUEST_ID, REQUEST_KEY_BYTES, type Requests } from "./requests.js";
import { Requester } from "./waiting-call.js";

export const WAIT = {
  type: "boolean",
  default: true,
  description: "false answers at once",
} as const;

const NONE: readonly string[] = Object.freeze([]);

/** A call whose arguments have passed. */
interface Plan {
  readonly args: Arguments<Parameters>;
  readonly change: Change;
  readonly ignored: string | undefined;
}

/** What the acting tools of one device share. */
export interface Acting {
  readonly actions: Actions;
  readonly requests: Requests;
}

export class ActingTool implements Tool {
  readonly name: string;
  /** What a tool without a part argument acts on. Undefined if that is everything. */
  readonly part: string | undefined;
  readonly #definition: ToolDefinition;
  readonly #acting: Acting;
  /** The definition's, `wait` and `request_id`. */
  readonly #parameters: Parameters;
  readonly #names: readonly string[];
  /** The arguments that are free text, which stays on the heap. A choice is looked up and dropped. */
  declare private readonly textNames?: readonly string[];
  /** Its changes are unsafe to repeat, and do not record themselves. */
  declare private readonly recordsFirst?: true;

  constructor(
    definition: ToolDefinition,
    acting: Acting,
    part: string | undefined,
    isMakers = false,
  ) {
    this.name = definition.name;
    this.part = part;
    this.#definition = definition;
    this.#acting = acting;
    const { parameters } = definition;
    // A maker's own parameter of that name stays theirs.
    const request_id = parameters.request_id ?? REQUEST_ID;
    this.#parameters = { ...parameters, wait: WAIT, request_id };
    this.#names = Object.keys(this.#parameters);
    const textNames = Object.keys(parameters).filter((name) => "maxLength" in parameters[name]);
    if (textNames.length > 0) this.textNames = textNames;
    if ("wait" in parameters)
      throw new Error(`${this.name} has a parameter wait, which every tool gets`);
    const hints = isMakers ? (definition.about().annotations ?? {}) : undefined;
    if (hints && hints.idempotentHint !== true && hints.readOnlyHint !== true)
      this.recordsFirst = true;
  }

  /** The names that a token's list of parts may have for it. */
  get parts(): readonly string[] {
    const definition = this.#definition;
    return definition.partArgument
      ? choicesOf(definition).map(partOf)
      : this.part
        ? [this.part]
        : [];
  }

  forbids(grant: Grant, args?: JsonObject): string | undefined {
    // Waiting for a reading is the only action that a token may start without `control`.
    const acts = this.#definition.onlyWatches !== true;
    return whyForbidden(grant, this.partUsed(grant, args), acts);
  }

  describe(grant?: Grant): ToolDescription {
    const { title, does, proves, doesNotProve, takes, mayBeLong, details, annotations } =
      this.#definition.about(grant);
    const advice = mayBeLong
      ? ` If that may pass ${LONG_MS / 1000} s, use wait: false, as hosts cancel long calls.`
      : "";
    return {
      title,
      description: `${does} Confirmed means: ${proves}. It does not prove ${doesNotProve}. On this board it takes ${takes}.${advice}`,
      inputSchema: inputSchema(narrowed(this.#parameters, this.#definition, grant)),
      outputSchema: envelopeSchema(details),
      annotations: {
        readOnlyHint: false,
        destructiveHint: true,
        idempotentHint: false,
        openWorldHint: false,
        ...annotations,
      },
    };
  }

  call(given: JsonObject, call: ToolCall): PendingWork | undefined {
    const { actions, requests } = this.#acting;
    const { grant } = call;
    const plan = this.plan(given, grant);
    if (plan instanceof ActionError) {
      const status = plan.status === "rejected" ? "rejected" : "failed";
      const refusal = { status, grant, part: this.partNamed(given) } as const;
      return call.respond(
        envelopeResult(actions.refuse(this.name, plan.code, messageOf(plan), refusal)),
      );
    }
    const { args, change } = plan;
    let { ignored } = plan;
    const waits = args.wait === true && call.mayWait;
    let request: string | undefined;
    if (args.request_id !== undefined && this.#parameters.request_id === REQUEST_ID) {
      request = requests.requestKey(call, this.name, args);
      const earlier = requests.find(request);
      if (change.stops === undefined) {
        if (earlier) return requests.answer(earlier, this.name, call, waits);
        if (requests.answerIfFromBeforeStart(this.name, call)) return undefined;
      } else if (earlier?.isSame === false) {
        request = undefined;
        ignored = ignored ? `${ignored}, request_id` : "request_id";
        // A stop that has not worked is tried again.
      } else if (earlier && !earlier.outcome?.envelope.error)
        return requests.answer(earlier, this.name, call, waits);
    }
    const { attachment } = change;
    let caller: Requester | undefined;
    if (waits)
      caller = attachment ? new AttachmentRequester(call, attachment) : new Requester(call);
    let textBytes = (ignored ? textBytesOf(ignored) : 0) + (request ? REQUEST_KEY_BYTES : 0);
    if (this.textNames) for (const name of this.textNames) textBytes += textBytesOf(args[name]);
    const { partArgument } = this.#definition;
    const named = partArgument ? args[partArgument] : undefined;
    const submission = actions.submit(this.name, change, {
      caller,
      alone: call.alone,
      textBytes,
      ignored,
      grant,
      part: typeof named === "string" ? partOf(named) : this.part,
      request,
      recordsFirst: this.recordsFirst,
    });
    const ticket = submission instanceof Ticket ? submission : undefined;
    if (!waits && request && ticket) ticket.leftToRun = true;
    if (caller) caller.ticket = ticket;
    else if (!ticket || !call.respondWithTask(ticket.id))
      call.respond(envelopeResult(submission.receipt));
    return caller;
  }

  changeFor(given: JsonObject): Change {
    const plan = this.plan(given);
    if (plan instanceof ActionError) throw plan;
    return plan.change;
  }

  isStop(given: JsonObject): boolean {
    const plan = this.plan(given);
    return !(plan instanceof ActionError) && plan.change.stops !== undefined;
  }

  refuse(code: string, message: string, grant: Grant, args?: JsonObject): ToolResult {
    const refusal = { grant, part: args && this.partNamed(args) };
    return envelopeResult(this.#acting.actions.refuse(this.name, code, message, refusal));
  }

  private partUsed(grant: Grant, args?: JsonObject): string | undefined {
    return this.#definition.partArgument ? partUsed(this.#definition, grant, args) : this.part;
  }

  /** For a call that is refused: never a name that the client has made up. */
  private partNamed(given: JsonObject): string | undefined {
    const { partArgument } = this.#definition;
    if (!partArgument) return this.part;
    const name = choicesOf(this.#definition).find((each) => each === given[partArgument]);
    return name && partOf(name);
  }

  /** A stop is not refused for an argument that it can do without. */
  private plan(given: JsonObject, grant?: Grant): Plan | ActionError {
    const parameters = grant?.parts
      ? narrowed(this.#parameters, this.#definition, grant)
      : this.#parameters;
    const args = checkArguments(parameters, given, this.#names);
    if (typeof args !== "string") return this.planWith(args, NONE);
    const { kept, dropped } = withoutMisfits(parameters, given);
    const fewer = checkArguments(parameters, kept);
    const plan = typeof fewer === "string" ? undefined : this.planWith(fewer, dropped);
    const isStop = plan && !(plan instanceof ActionError) && plan.change.stops !== undefined;
    return isStop ? plan : new ActionError("bad_argument", args, { status: "rejected" });
  }

  private planWith(args: Arguments<Parameters>, dropped: readonly string[]): Plan | ActionError {
    try {
      const change = this.#definition.change(args);
      // Only the built-in changes have plain details, and they need no check.
      if (
        !change?.hasPlainDetails &&
        (typeof change?.resource !== "string" || !Array.isArray(change.evidence))
      ) {
        throw new Error(
          "change() must return { resource, target, durationMs, evidence, run }, and not a promise",
        );
      }
      const unused = this.#definition.unused?.(args) ?? NONE;
      if (dropped.length + unused.length === 0) return { args, change, ignored: undefined };
      return { args, change, ignored: [...dropped, ...unused].join(", ") };
    } catch (thrown) {
      return asActionError(thrown);
    }
  }
}
