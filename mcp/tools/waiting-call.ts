import type { Outcome } from "../../drivers/core/outcome.js";
import type { Caller, Ticket } from "../../drivers/core/ticket.js";
import type { PendingWork, ToolCall } from "../protocol/tool.js";
import { writtenResult } from "./envelope.js";

/** A call that waits for an action's outcome. Cancelling it only ends the wait. */
export class Follower implements Caller, PendingWork {
  declare ticket: Ticket | undefined;

  constructor(protected readonly call: ToolCall) {}

  onOutcome(outcome: Outcome): void {
    this.call.respond(writtenResult(outcome));
  }

  onProgress(done: number, total?: number, message?: string): void {
    this.call.progress(done, total, message);
  }

  cancel(): void {}

  leave(): void {
    this.ticket?.leave(this);
  }
}

/** The call that asked for the action. */
export class Requester extends Follower {
  get wantsIt(): boolean {
    return true;
  }

  /**
   * A task ends with its action, which is too late for a call that is to be answered before that.
   */
  get taskId(): string | undefined {
    return this.ticket?.change.answersEarly ? undefined : this.ticket?.id;
  }

  onTask(): void {
    if (this.ticket?.request) this.ticket.leftToRun = true;
  }

  /** A client that retries may give up on its first copy afterwards. */
  override cancel(): void {
    if (this.ticket?.isWanted) return;
    this.ticket?.cancel("client_cancelled", "the client cancelled the call");
  }
}
