/** The hub's own answers, in the shape of a board's envelope. They have no action's id. */
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../../drivers/core/outcome.js";

export function rejected(code: string, cause: string, advice = ""): CallToolResult {
  return envelope("rejected", code, cause, `Rejected, and nothing was touched: ${cause}.${advice}`);
}

export function outcomeUnknown(cause: string, request_id: unknown): CallToolResult {
  const advice =
    typeof request_id === "string"
      ? `Once the board is back, repeat the call with request_id ${JSON.stringify(request_id)}: ` +
        "that gives the real outcome, and acts only if this call never arrived."
      : "Check get_device_status before you repeat it.";
  const message = `Timeout: ${cause}, so the outcome is unknown. ${advice}`;
  return envelope("timeout", "answer_lost", cause, message, { request_id });
}

export function jsonResult(value: JsonObject): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

function envelope(
  status: string,
  code: string,
  cause: string,
  message: string,
  details?: JsonObject,
): CallToolResult {
  const nothingSeen = { action_id: null, target: null, actual: null, evidence: [] };
  const error = { code, message: cause };
  return {
    content: [{ type: "text", text: message }],
    structuredContent: { status, ...nothingSeen, error, ...details, message },
    isError: true,
  };
}
