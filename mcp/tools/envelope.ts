import type { Envelope, Outcome, JsonObject } from "../../drivers/core/outcome.js";
import type { ToolResult, WrittenResult } from "../protocol/tool.js";

/**
 * Covers every status, because some clients validate error results too. No host shows it to the
 * model, and each tool repeats it, so it spells out little.
 */
export function envelopeSchema(details: JsonObject = {}): JsonObject {
  return {
    type: "object",
    properties: { status: { type: "string" }, ...details },
    required: ["status"],
  };
}

export function envelopeResult(outcome: Outcome): ToolResult {
  const { envelope } = outcome;
  const message = sentence(outcome);
  return {
    content: [{ type: "text", text: message }],
    // Some hosts show the model only this, so it has the sentence too.
    structuredContent: { ...envelope, message },
    isError: envelope.error !== undefined,
  };
}

export const CONTENT_START = '"content":[';

/** The same as text, for the answer that most calls get. */
export function writtenResult(outcome: Outcome): WrittenResult<string> {
  const { envelope } = outcome;
  const message = JSON.stringify(sentence(outcome));
  const fields = JSON.stringify(envelope).slice(1);
  return {
    members: `"content":[{"type":"text","text":${message}}],"structuredContent":{"message":${message},${fields},"isError":${envelope.error !== undefined}`,
  };
}

/** Enough on its own for a model: what is now true, how that is known, and what to do next. */
export function sentence(outcome: Outcome): string {
  const { ignored, replayed } = outcome.envelope;
  let text = aboutStatus(outcome);
  if (typeof ignored === "string") text += ` Ignored, as a stop needs none: ${ignored}.`;
  return replayed
    ? `${text} That is the outcome of the first call with this request_id; this call touched nothing.`
    : text;
}

function aboutStatus({ envelope, state }: Outcome): string {
  const { action_id, error } = envelope;
  const cause = error && withoutRegisters(error.message);
  const reading = error && readingOf(state);
  switch (envelope.status) {
    case "confirmed":
      return `Confirmed by ${sourcesOf(envelope)}: ${state} (action ${action_id}).`;
    case "unverified":
      if (envelope.held_before === true)
        return `Unverified: ${state}, which proves nothing, so say only that (action ${action_id}).`;
      return `Unverified: ${state ?? `the output was set to ${targetOf(envelope)}`}; no sensor checks it, so say only that (action ${action_id}).`;
    case "accepted":
      return `Accepted: ${state ? `${state}, and ` : ""}the outcome is not known yet, so call get_action with action_id "${action_id}".`;
    case "timeout":
      return `Timeout: ${cause}, so the outcome is unknown; ${reading}; check get_device_status before you repeat it.`;
    case "failed":
      return `Failed: ${cause}; ${reading}; retry once the cause is fixed.`;
    case "rejected":
      return aboutRejection(error);
    case "cancelled":
      return `Cancelled: ${cause}; ${reading}.`;
  }
}

function readingOf(state: string | undefined): string {
  return state ? `read from the hardware, ${state}` : "the hardware's state could not be read";
}

/** A question about an action may be turned down although that action ran. */
function aboutRejection(error: Envelope["error"]): string {
  if (error?.code === "expired" || error?.code === "unknown_action") {
    return `The outcome is no longer known: ${error.message}. The action may have run, so call get_device_status for what is true now.`;
  }
  if (error?.code === "too_many_waiting")
    return `The action has not ended yet, and ${error.message}.`;
  return `Rejected, and nothing was touched: ${error?.message}.`;
}

/**
 * Addresses and register values help whoever reads `error.message`. A model would only read them
 * out.
 */
function withoutRegisters(cause: string): string {
  if (!cause.includes("0x")) return cause;
  return cause
    .replace(/register 0x\w+ reads 0x\w+, not 0x\w+/g, "a register reads back wrong")
    .replace(/register 0x\w+/g, "a register")
    .replace(/address 0x\w+/g, "its address")
    .replace(/ at 0x\w+/g, "");
}

function targetOf({ name, target }: Envelope): string {
  return typeof name === "string" ? `${target} for ${name}` : String(target);
}

/** The kinds of evidence in words. Their figures stay in the envelope. */
function sourcesOf({ evidence }: Envelope): string {
  let words = "";
  for (const { kind } of evidence) {
    const source = kind === "dma_drain" ? "DMA drain" : kind.replaceAll("_", " ");
    if (!words.includes(source)) words += words ? ` and ${source}` : source;
  }
  return words;
}
