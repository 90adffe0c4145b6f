import { EVIDENCE_KINDS, STATUSES, type Envelope, type Outcome } from "../../drivers/action/outcome.js";
import type { JsonObject, ToolResult } from "../protocol/tool.js";

export const INSTRUCTIONS =
  "This device answers only with what it observed on its hardware. " +
  "confirmed: the evidence named in the tool's description was seen. " +
  "unverified: the output was read back, but no sensor shows the effect, so do not report it as done. " +
  "accepted: not ended yet; ask get_action. " +
  "timeout: the outcome is unknown; a retry is safe. " +
  "failed: the hardware refused or contradicted the change. " +
  "rejected: nothing was touched. " +
  "cancelled: stopped or replaced. " +
  "actual is always read from the hardware. Targets are absolute, so repeating a call is safe.";

/** Covers every status, because some clients validate error results too. */
export function envelopeSchema(details: JsonObject = {}): JsonObject {
  const text = { type: "string" };
  const number = { type: "number" };
  const value = { anyOf: [number, { type: "boolean" }, text, { type: "null" }] };
  const evidence = {
    type: "object",
    properties: { kind: { type: "string", enum: [...EVIDENCE_KINDS] }, at_ms: number, detail: text },
  };
  return {
    type: "object",
    properties: {
      status: { type: "string", enum: [...STATUSES] },
      action_id: text,
      target: value,
      actual: value,
      elapsed_ms: number,
      queued_ms: number,
      evidence: { type: "array", items: evidence },
      error: { type: "object", properties: { code: text, message: text } },
      ...details,
    },
    required: ["status", "action_id", "target", "actual", "elapsed_ms", "evidence"],
  };
}

export function envelopeResult(outcome: Outcome): ToolResult {
  const { envelope } = outcome;
  return {
    content: [{ type: "text", text: sentence(outcome) }],
    structuredContent: envelope,
    isError: envelope.error !== undefined,
  };
}

/** Enough on its own for a model: what is now true, how that is known, and what to do next. */
function sentence({ envelope, state }: Outcome): string {
  const cause = envelope.error?.message;
  const reading = state ? `read from the hardware, ${state}` : "the hardware's state could not be read";
  switch (envelope.status) {
    case "confirmed":
      return `Confirmed as action ${envelope.action_id}: ${state} (${evidenceOf(envelope)}).`;
    case "unverified":
      return `Unverified: the output for ${targetOf(envelope)} was read back (${evidenceOf(envelope)}), but no sensor shows the effect, so do not report it as done.`;
    case "accepted":
      return `Accepted: the outcome is not known yet, so call get_action with action_id "${envelope.action_id}".`;
    case "timeout":
      return `Timeout: ${cause}, so the outcome is unknown and a retry is safe; ${reading}.`;
    case "failed":
      return `Failed: ${cause}; ${reading}; retry once the cause is fixed.`;
    case "rejected":
      return `Rejected, and nothing was touched: ${cause}.`;
    case "cancelled":
      return `Cancelled: ${cause}; ${reading}.`;
  }
}

function targetOf({ name, target }: Envelope): string {
  return typeof name === "string" ? `${name} = ${target}` : String(target);
}

function evidenceOf(envelope: Envelope): string {
  return envelope.evidence.map((piece) => piece.detail).join("; ");
}
