import type { Actions } from "../../drivers/core/actions.js";
import { whyForbidden, type Grant } from "../../drivers/core/rights.js";
import type { TaskSource, TaskState } from "../protocol/tasks.js";
import { envelopeResult, sentence } from "./envelope.js";

/** A task is an action under another name: its id is the `action_id`. */
export class ActionTasks implements TaskSource {
  constructor(private readonly actions: Actions) {}

  stateOf(taskId: string, grant?: Grant): TaskState | string {
    const { outcome, part } = this.actions.lookUp(taskId);
    const forbidden = grant && whyForbidden(grant, part, false);
    if (forbidden) return `forbidden: ${forbidden}`;
    const { status, error, elapsed_ms } = outcome.envelope;
    const message = sentence(outcome);
    if (error?.code === "expired" || error?.code === "unknown_action") return message;
    // As the journal rounds it, or the task's time would change when its action ends.
    const { startedAtMs } = this.actions.journal;
    const createdAtMs = startedAtMs + Math.round(outcome.calledAtMs - startedAtMs);
    return {
      // Any other end is a tool's result, even if it is an error.
      status:
        status === "accepted"
          ? "working"
          : error?.code === "client_cancelled"
            ? "cancelled"
            : "completed",
      message: status === "accepted" ? (outcome.state ?? "It has not ended yet.") : message,
      createdAtMs,
      updatedAtMs: status === "accepted" ? createdAtMs : createdAtMs + elapsed_ms,
      result: envelopeResult(outcome),
    };
  }

  cancel(taskId: string, grant: Grant): string | undefined {
    const forbidden = whyForbidden(grant, this.actions.lookUp(taskId).part, true);
    if (!forbidden)
      this.actions.ticket(taskId)?.cancel("client_cancelled", "the client cancelled the task");
    return forbidden;
  }
}
