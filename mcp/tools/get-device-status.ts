import type { Actions } from "../../drivers/action/actions.js";
import type { DeviceStatus } from "../../drivers/device-status.js";
import type { Log } from "../../drivers/errors.js";
import type { Resource } from "../protocol/resources.js";
import type { JsonObject, Tool, ToolResult } from "../protocol/tool.js";
import { envelopeResult } from "./envelope.js";
import { checkArguments, inputSchema } from "./parameters.js";

const NAME = "get_device_status";

export function getDeviceStatus(status: DeviceStatus, actions: Actions, log: Log): Tool {
  const refuse = (code: string, message: string): ToolResult => envelopeResult(actions.refuse(NAME, code, message));
  return {
    name: NAME,
    refuse,
    describe: () => ({
      title: "Get the device's status",
      description:
        "Reads the hardware now, without waiting in any queue. target is what was last asked for, actual is what " +
        "the hardware reads (null if it cannot be read), and settled says that they agree and nothing is under " +
        "way. warnings lists what is wrong. It does not prove that sound is heard.",
      inputSchema: inputSchema({}),
      outputSchema: statusSchema(),
      annotations: { readOnlyHint: true, openWorldHint: false },
    }),
    call(given, call) {
      const args = checkArguments({}, given);
      call.respond(typeof args === "string" ? refuse("bad_argument", args) : statusResult(status.read(), log));
      return undefined;
    },
  };
}

function statusResult(structuredContent: JsonObject, log: Log): ToolResult {
  log(`${NAME}: ${(structuredContent.warnings as string[]).length} warnings`);
  return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent, isError: false };
}

/** Nothing is required, because a refused call answers with an envelope instead. */
function statusSchema(): JsonObject {
  const text = { type: "string" };
  const section = { type: "object" };
  return {
    type: "object",
    properties: {
      board: text,
      firmware: text,
      uptime_ms: { type: "number" },
      connections: { type: "integer" },
      volume: section,
      muted: section,
      playback: section,
      relays: section,
      servos: section,
      warnings: { type: "array", items: text },
    },
  };
}

export function statusResource(status: DeviceStatus): Resource {
  return {
    uri: "readback://status",
    name: "status",
    title: "Device status",
    description: "What get_device_status returns. Subscribe to hear of actions, button presses and drift.",
    mimeType: "application/json",
    read: () => JSON.stringify(status.read()),
    changed: status.changed,
  };
}
