import type { DriverContext } from "../../drivers/core/context.js";
import type { DeviceStatus } from "../../drivers/core/device-status.js";
import type { Driver } from "../../drivers/core/kind.js";
import type { Grant } from "../../drivers/core/rights.js";
import type { Resource } from "../protocol/resources.js";
import type { Tool, ToolCall, ToolDescription, ToolResult } from "../protocol/tool.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import { envelopeResult } from "./envelope.js";
import { checkArguments, inputSchema } from "../../drivers/core/parameters.js";

export class GetDeviceStatus implements Tool {
  readonly name = "get_device_status";
  readonly immediate = true;

  constructor(
    private readonly context: Pick<DriverContext, "actions" | "log" | "status">,
    private readonly drivers: readonly Driver[],
  ) {}

  describe(grant?: Grant): ToolDescription {
    const notes = this.drivers.map(({ statusNote }) =>
      statusNote && !grant ? ` ${statusNote}` : "",
    );
    return {
      title: "Get the device's status",
      description:
        "Reads the hardware now, without waiting in any queue. target is what was last asked for, actual is what " +
        "the hardware reads (null if it cannot be read), and settled says that they agree and nothing is under " +
        `way. warnings lists what is wrong.${notes.join("")}`,
      inputSchema: inputSchema({}),
      // Nothing is required, because a refused call answers with an envelope instead.
      outputSchema: {
        type: "object",
        properties: { board: { type: "string" }, warnings: { type: "array" } },
      },
      annotations: { readOnlyHint: true, openWorldHint: false },
    };
  }

  call(given: JsonObject, call: ToolCall): undefined {
    const args = checkArguments({}, given);
    if (typeof args === "string")
      return call.respond(this.refuse("bad_argument", args, call.grant));
    const { json, warningCount } = this.context.status.read(call.grant);
    call.respond({ json });
    this.context.log(`${this.name}: ${warningCount} warnings`);
  }

  refuse(code: string, message: string, grant: Grant): ToolResult {
    return envelopeResult(this.context.actions.refuse(this.name, code, message, { grant }));
  }
}

export function statusResource(status: DeviceStatus): Resource {
  return {
    uri: "readback://status",
    name: "status",
    title: "Device status",
    description:
      "What get_device_status returns. Subscribe to hear of actions, button presses and drift.",
    mimeType: "application/json",
    read: (grant) => status.read(grant).json,
    changed: status.changed,
  };
}
