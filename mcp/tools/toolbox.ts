import type { Actions } from "../../drivers/action/actions.js";
import type { DeviceStatus } from "../../drivers/device-status.js";
import type { Log } from "../../drivers/errors.js";
import type { Tool } from "../protocol/tool.js";
import { ActingTool, type ToolDefinition } from "./acting-tool.js";
import { getAction } from "./get-action.js";
import { getDeviceStatus } from "./get-device-status.js";

/** The tools of one device: those that its hardware and its extensions add, then the two that every device has. */
export class Toolbox {
  readonly tools: Tool[];
  readonly #actions: Actions;
  #addedCount = 0;

  constructor(actions: Actions, status: DeviceStatus, log: Log) {
    this.#actions = actions;
    this.tools = [getAction(actions, log), getDeviceStatus(status, actions, log)];
  }

  add(definition: ToolDefinition): void {
    if (this.tools.some((tool) => tool.name === definition.name)) {
      throw new Error(`there already is a tool named ${definition.name}`);
    }
    this.tools.splice(this.#addedCount, 0, new ActingTool(definition, this.#actions));
    this.#addedCount++;
  }
}
