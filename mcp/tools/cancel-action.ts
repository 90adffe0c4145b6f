import { whyForbidden, type Grant } from "../../drivers/core/rights.js";
import { Ring } from "../../drivers/journal/rings.js";
import type { PendingWork, Tool, ToolCall, ToolDescription, ToolResult } from "../protocol/tool.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import { WAIT, type Acting } from "./acting-tool.js";
import { envelopeResult, envelopeSchema } from "./envelope.js";
import { ACTION_ID } from "./get-action.js";
import { checkArguments, inputSchema, withoutMisfits } from "../../drivers/core/parameters.js";
import { asReplay, REQUEST_ID } from "./requests.js";
import { Follower } from "./waiting-call.js";

const PARAMETERS = { action_id: ACTION_ID, wait: WAIT, request_id: REQUEST_ID } as const;

export class CancelAction implements Tool {
  readonly name = "cancel_action";

  constructor(private readonly acting: Acting) {}

  describe(): ToolDescription {
    return {
      title: "Cancel an action",
      description:
        "Cancels an action that waits or runs, and gives its final outcome, with where it ended. One that has already " +
        "ended keeps its outcome and is not undone. A stop is never cancelled.",
      inputSchema: inputSchema(PARAMETERS),
      outputSchema: envelopeSchema(),
      annotations: {
        readOnlyHint: false,
        destructiveHint: false,
        idempotentHint: true,
        openWorldHint: false,
      },
    };
  }

  forbids(grant: Grant, args?: JsonObject): string | undefined {
    const id = args?.action_id;
    const part = typeof id === "string" ? this.acting.actions.lookUp(id).part : grant.parts?.[0];
    return whyForbidden(grant, part, true);
  }

  isStop(): boolean {
    return true;
  }

  call(given: JsonObject, call: ToolCall): PendingWork | undefined {
    const { actions, requests } = this.acting;
    const { grant } = call;
    const args = checkArguments(PARAMETERS, withoutMisfits(PARAMETERS, given).kept);
    if (typeof args === "string") return call.respond(this.refuse("bad_argument", args, grant));
    const { action_id } = args;
    const key =
      args.request_id === undefined ? undefined : requests.requestKey(call, this.name, args);
    const earlier = key === undefined ? undefined : requests.find(key);
    if (earlier?.isSame) return call.respond(envelopeResult(asReplay(actions.find(action_id))));
    const ticket = actions.ticket(action_id);
    const follower = ticket && args.wait && call.mayWait ? new Follower(call) : undefined;
    if (follower) {
      follower.ticket = ticket;
      ticket?.follow(follower);
    }
    ticket?.cancel("client_cancelled", "cancel_action cancelled it");
    if (!follower) call.respond(envelopeResult(actions.find(action_id)));
    this.noteLater(
      action_id,
      grant,
      earlier ? undefined : key,
      ticket !== undefined && !ticket.protected,
    );
    return follower;
  }

  refuse(code: string, message: string, grant: Grant): ToolResult {
    return envelopeResult(this.acting.actions.refuse(this.name, code, message, { grant }));
  }

  /** Later, because the cancelled action has yet to make its output safe. */
  private noteLater(
    id: string,
    grant: Grant,
    request: string | undefined,
    hadEffect: boolean,
  ): void {
    const { actions } = this.acting;
    const { journal } = actions;
    if (!hadEffect && !request) return;
    const { part } = actions.lookUp(id);
    if (!hadEffect && (part === undefined || !journal.admits("refusals", this.name))) return;
    const about = { part, request, caller: grant.name, later: true };
    journal.note(
      hadEffect ? Ring.actions : Ring.refusals,
      { type: "cancel", cancelled_action: id },
      about,
    );
  }
}
