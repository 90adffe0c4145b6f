import type { Actions } from "../../drivers/core/actions.js";
import { INTERRUPTED, type Found } from "../../drivers/core/history.js";
import { MAX_FOLLOWERS } from "../../drivers/core/limits.js";
import type { JsonObject, Outcome } from "../../drivers/core/outcome.js";
import type { Ticket } from "../../drivers/core/ticket.js";
import type { PendingWork, ToolCall } from "../protocol/tool.js";
import { envelopeResult } from "./envelope.js";
import { Requester } from "./waiting-call.js";

export const REQUEST_ID = {
  type: "string",
  maxLength: 64,
  optional: true,
  description: "New per action; reuse it in a retry, to act only once",
} as const;

/** In base64: 72 bits for the token and the id, and 48 for the tool and its arguments. */
const ID_CHARS = 12;
const CALL_CHARS = 8;
/** What a `requestKey` takes of the heap. */
export const REQUEST_KEY_BYTES = 48;
/** The clocks of a client and the device may differ by this share. */
const CLOCK_ERROR = 0.01;

/** An earlier call with the same token and id. */
export interface Earlier extends Partial<Found> {
  readonly ticket?: Ticket;
  /** Its tool and arguments were the same too. */
  readonly isSame: boolean;
}

/** Finds the first call of a `request_id`, and answers its retries. */
export class Requests {
  constructor(
    private readonly actions: Actions,
    private readonly sha256Base64: (text: string) => string,
  ) {}

  /** Stands for a call. It gives away neither the id nor an argument. */
  requestKey({ grant }: ToolCall, tool: string, args: JsonObject): string {
    const id = this.sha256Base64(`${grant.hash ?? ""} ${grant.name} ${args.request_id as string}`);
    const meant = JSON.stringify({ ...args, wait: undefined, request_id: undefined });
    return id.slice(0, ID_CHARS) + this.sha256Base64(tool + meant).slice(0, CALL_CHARS);
  }

  find(key: string): Earlier | undefined {
    const id = key.slice(0, ID_CHARS);
    const ticket = this.actions.live.find(({ request }) => request?.startsWith(id));
    const found = ticket
      ? { ticket, request: ticket.request }
      : this.actions.history.findRequest(id);
    return found && { ...found, isSame: found.request === key };
  }

  /** Answers a call whose id has been used. It touches nothing. */
  answer(
    { ticket, outcome, isSame }: Earlier,
    tool: string,
    call: ToolCall,
    waits: boolean,
  ): PendingWork | undefined {
    if (!isSame) {
      const id = ticket?.id ?? outcome?.envelope.action_id;
      const message = `this request_id was used for another call${id ? `, action ${id}` : ""}; take a new one for each new action`;
      const refusal = this.actions.refuse(tool, "request_id_reused", message, {
        grant: call.grant,
      });
      return call.respond(envelopeResult(refusal));
    }
    const known = ticket ? ticket.answer : outcome;
    if (!ticket || known) return call.respond(envelopeResult(asReplay(known!)));
    if (!waits || ticket.followerCount >= MAX_FOLLOWERS)
      return call.respond(envelopeResult(asReplay(ticket.pending())));
    const copy = new Copy(call);
    copy.ticket = ticket;
    ticket.follow(copy);
    return copy;
  }

  /**
   * For a retry whose id is not known. If its first copy was sent before this start, the device
   * may have lost the id with its memory, so it is not run.
   */
  answerIfFromBeforeStart(tool: string, call: ToolCall): boolean {
    const { sentMsAgo, grant } = call;
    if (sentMsAgo === undefined || sentMsAgo * (1 + CLOCK_ERROR) < this.actions.journal.uptimeMs)
      return false;
    const message =
      "the device has restarted since this call was first sent, and has no record of it";
    const refusal = { grant, status: "timeout" } as const;
    call.respond(envelopeResult(this.actions.refuse(tool, INTERRUPTED.code, message, refusal)));
    return true;
  }
}

export function asReplay(outcome: Outcome): Outcome {
  return { ...outcome, envelope: { ...outcome.envelope, replayed: true } };
}

/** A retry that arrives while the first call's action is under way. */
class Copy extends Requester {
  override get taskId(): undefined {
    return undefined;
  }

  override onOutcome(outcome: Outcome): void {
    super.onOutcome(asReplay(outcome));
  }
}
