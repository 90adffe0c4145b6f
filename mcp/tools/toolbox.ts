import type { Change } from "../../drivers/core/change.js";
import type { DriverContext } from "../../drivers/core/context.js";
import type { Driver } from "../../drivers/core/kind.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import type {
  ReadOnlyToolDefinition,
  ToolDefinition,
  Tools,
} from "../../drivers/core/tool-definition.js";
import type { Tool } from "../protocol/tool.js";
import { ActingTool, type Acting } from "./acting-tool.js";
import { CancelAction } from "./cancel-action.js";
import { GetAction } from "./get-action.js";
import { GetDeviceStatus } from "./get-device-status.js";
import { GetHistory } from "./get-history.js";
import { ReadOnlyTool } from "./read-only-tool.js";
import { Requests } from "./requests.js";
import { stopAll } from "./stop-all.js";

type Context = Pick<DriverContext, "actions" | "clock" | "log" | "outputs" | "status">;

/** The tools of one device: those of its hardware and extensions, then those that all have. */
export class Toolbox implements Tools, Acting {
  readonly list: Tool[];
  readonly requests: Requests;
  /**
   * The part that the tools added next act on, unless an argument names it. While it is undefined,
   * they are a maker's, and each is a part of its own.
   */
  owner: string | undefined;
  readonly #context: Context;
  #addedCount = 0;

  /** `drivers` may still grow. */
  constructor(
    context: Context,
    drivers: readonly Driver[],
    sha256Base64: (text: string) => string,
  ) {
    const { actions, clock, log } = context;
    this.#context = context;
    this.requests = new Requests(actions, sha256Base64);
    this.list = [new GetAction(actions, clock, log), new GetDeviceStatus(context, drivers)];
  }

  get actions(): Context["actions"] {
    return this.#context.actions;
  }

  /** Every name that a token's list of parts may have. */
  get parts(): string[] {
    const withParts = this.list.filter(
      (tool) => tool instanceof ActingTool || tool instanceof ReadOnlyTool,
    );
    return [...new Set(withParts.flatMap((tool) => tool.parts))];
  }

  add(definition: ToolDefinition): () => void {
    const { owner } = this;
    const part = (owner ?? definition.name) || undefined;
    return this.insert(new ActingTool(definition, this, part, owner === undefined));
  }

  addReadOnly(definition: ReadOnlyToolDefinition): () => void {
    return this.insert(new ReadOnlyTool(definition, this.#context));
  }

  changeFor(name: string, args: JsonObject): Change {
    const acting = this.list.filter((tool) => tool instanceof ActingTool);
    const tool = acting.find((each) => each.name === name);
    if (tool) return tool.changeFor(args);
    const names = acting.map((each) => each.name).join(", ") || "none";
    throw new Error(`this board has no tool ${name} that acts; it has ${names}`);
  }

  /** Once all other tools are there. A maker's own tool of the same name keeps its place. */
  addCommon(): void {
    const { actions, outputs } = this.#context;
    this.owner = "";
    if (!this.has("stop_all") && outputs.stops().length > 0) this.add(stopAll(actions, outputs));
    if (!this.has("cancel_action")) this.list.splice(this.#addedCount, 0, new CancelAction(this));
    if (!this.has("get_history")) this.list.push(new GetHistory(actions));
    this.owner = undefined;
  }

  private insert(tool: Tool): () => void {
    if (!/^[\w-]{1,64}$/.test(tool.name))
      throw new Error("a tool's name is 1 to 64 letters, digits, _ or -");
    if (this.has(tool.name)) throw new Error(`there already is a tool named ${tool.name}`);
    // A description that throws must fail now, not in the middle of every listing.
    JSON.stringify(tool.describe());
    this.list.splice(this.#addedCount++, 0, tool);
    return () => {
      this.list.splice(this.list.indexOf(tool), 1);
      this.#addedCount--;
    };
  }

  private has(name: string): boolean {
    return this.list.some((tool) => tool.name === name);
  }
}
