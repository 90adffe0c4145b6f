import type { Actions } from "../../drivers/core/actions.js";
import type { Outcome, JsonObject } from "../../drivers/core/outcome.js";
import type { Clock } from "../../drivers/core/clock.js";
import type { Log } from "../../drivers/core/errors.js";
import { MAX_FOLLOWERS } from "../../drivers/core/limits.js";
import { whyForbidden, type Grant } from "../../drivers/core/rights.js";
import type { PendingWork, Tool, ToolCall, ToolDescription, ToolResult } from "../protocol/tool.js";
import { WAIT } from "./acting-tool.js";
import { envelopeResult, envelopeSchema } from "./envelope.js";
import { checkArguments, inputSchema } from "../../drivers/core/parameters.js";
import { Follower } from "./waiting-call.js";

export const ACTION_ID = {
  type: "string",
  maxLength: 40,
  description: "From an earlier result",
} as const;
const PARAMETERS = {
  action_id: ACTION_ID,
  wait: WAIT,
} as const;
/** Under the 30 s after which the least patient host gives up on a call. */
const ENDLESS_WAIT_MS = 20_000;

export class GetAction implements Tool {
  readonly name = "get_action";

  constructor(
    private readonly actions: Actions,
    readonly clock: Clock,
    private readonly log: Log,
  ) {}

  describe(): ToolDescription {
    return {
      title: "Get an action's outcome",
      description:
        "Waits for an earlier action to end, and gives its outcome. One with no end in sight is waited " +
        `for ${ENDLESS_WAIT_MS / 1000} s, and is then reported as accepted, with how far it is. It does not prove that ` +
        "the outcome still holds.",
      inputSchema: inputSchema(PARAMETERS),
      outputSchema: envelopeSchema(),
      annotations: { readOnlyHint: true, openWorldHint: false },
    };
  }

  forbids(grant: Grant, args?: JsonObject): string | undefined {
    const id = args?.action_id;
    if (!grant.parts || typeof id !== "string") return undefined;
    const { outcome, part } = this.actions.lookUp(id);
    const isUnknown = ["expired", "unknown_action"].includes(outcome.envelope.error?.code ?? "");
    return isUnknown && part === undefined ? undefined : whyForbidden(grant, part, false);
  }

  call(given: JsonObject, call: ToolCall): PendingWork | undefined {
    const args = checkArguments(PARAMETERS, given);
    if (typeof args === "string")
      return call.respond(this.refuse("bad_argument", args, call.grant));
    const id = args.action_id;
    const ticket = args.wait ? this.actions.ticket(id) : undefined;
    if (!ticket) return this.answer(call, this.actions.find(id));
    if (ticket.followerCount >= MAX_FOLLOWERS) {
      const crowded = `${MAX_FOLLOWERS} calls are already waiting for this action; ask with wait: false`;
      return this.answer(call, this.actions.rejection(id, "too_many_waiting", crowded));
    }
    const follower = new PatientFollower(call, this);
    follower.ticket = ticket;
    ticket.follow(follower);
    return follower;
  }

  answer(call: ToolCall, outcome: Outcome): undefined {
    call.respond(envelopeResult(outcome));
    this.log(`${this.name}: ${outcome.envelope.status}`);
  }

  refuse(code: string, message: string, grant: Grant): ToolResult {
    return envelopeResult(this.actions.refuse(this.name, code, message, { grant }));
  }
}

/**
 * Needs no timer: an action with no known end reports progress without a total, or else runs into
 * its deadline.
 */
class PatientFollower extends Follower {
  private readonly untilMs: number;

  constructor(
    call: ToolCall,
    private readonly tool: GetAction,
  ) {
    super(call);
    this.untilMs = tool.clock.nowMs() + ENDLESS_WAIT_MS;
  }

  override onOutcome(outcome: Outcome): void {
    this.tool.answer(this.call, outcome);
  }

  override onProgress(done: number, total?: number, message?: string): void {
    if (total !== undefined || this.tool.clock.nowMs() < this.untilMs)
      return super.onProgress(done, total, message);
    this.leave();
    this.onOutcome(this.ticket!.pending());
  }
}
