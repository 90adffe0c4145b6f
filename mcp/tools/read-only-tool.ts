import type { DriverContext } from "../../drivers/core/context.js";
import { messageOf } from "../../drivers/core/errors.js";
import { boundedJson, type JsonObject } from "../../drivers/core/outcome.js";
import { checkArguments, inputSchema } from "../../drivers/core/parameters.js";
import { whyForbidden, type Grant } from "../../drivers/core/rights.js";
import type { ReadOnlyToolDefinition } from "../../drivers/core/tool-definition.js";
import { asActionError } from "../../drivers/core/verdict.js";
import type { JsonResult, Tool, ToolCall, ToolDescription, ToolResult } from "../protocol/tool.js";
import { envelopeResult } from "./envelope.js";
import { narrowed, partUsed } from "./part-rights.js";

export class ReadOnlyTool implements Tool {
  constructor(
    private readonly definition: ReadOnlyToolDefinition,
    private readonly context: Pick<DriverContext, "actions" | "log">,
  ) {}

  get name(): string {
    return this.definition.name;
  }

  get immediate(): boolean {
    return true;
  }

  /** The readings' parts are those of `wait_for`. */
  get parts(): readonly string[] {
    return this.definition.partArgument ? [] : [this.name];
  }

  forbids(grant: Grant, args?: JsonObject): string | undefined {
    const { definition, name } = this;
    return whyForbidden(
      grant,
      definition.partArgument ? partUsed(definition, grant, args) : name,
      false,
    );
  }

  describe(grant?: Grant): ToolDescription {
    const { definition } = this;
    const { title, does } = definition.about(grant);
    return {
      title,
      description: does,
      inputSchema: inputSchema(narrowed(definition.parameters, definition, grant)),
      annotations: { readOnlyHint: true, openWorldHint: false },
    };
  }

  call(given: JsonObject, call: ToolCall): undefined {
    return call.respond(this.resultOf(given, call.grant));
  }

  refuse(code: string, message: string, grant: Grant): ToolResult {
    return envelopeResult(this.context.actions.refuse(this.name, code, message, { grant }));
  }

  private resultOf(given: JsonObject, grant: Grant): ToolResult | JsonResult {
    const { definition } = this;
    const args = checkArguments(narrowed(definition.parameters, definition, grant), given);
    if (typeof args === "string") return this.refuse("bad_argument", args, grant);
    try {
      const reading = definition.read(args, grant);
      // Its rejection would reach the engine.
      if (reading instanceof Promise) reading.catch(() => {});
      const json = reading instanceof Promise ? undefined : boundedJson(reading);
      if (!json?.startsWith("{"))
        throw new Error("read() must return an object, and not a promise");
      this.context.log(`${this.name}: read`);
      return { json };
    } catch (thrown) {
      const error = asActionError(thrown);
      const refusal = { grant, status: "failed" } as const;
      return envelopeResult(
        this.context.actions.refuse(this.name, error.code, messageOf(error), refusal),
      );
    }
  }
}
