import type { Change } from "./change.js";
import type { Json, JsonObject, Value } from "./outcome.js";
import type { Arguments, Parameters } from "./parameters.js";
import type { Grant } from "./rights.js";

/** What the model is told, each in a sentence or two. */
export interface About {
  readonly title: string;
  readonly does: string;
  /** Completes "Confirmed means: …". */
  readonly proves: string;
  /** Completes "It does not prove …". */
  readonly doesNotProve: string;
  /** Completes "On this board it takes …". */
  readonly takes: string;
  /** Set if it can take `LONG_MS`. The description then points to `wait: false`. */
  readonly mayBeLong?: boolean;
  /** Schemas of the fields that `Change.details` adds to the envelope. */
  readonly details?: JsonObject;
  /**
   * Replaces the default hints, which are the cautious ones: not safe to repeat, destructive,
   * closed world.
   */
  readonly annotations?: JsonObject;
}

/**
 * A tool that changes hardware. Queue, deadline, statuses, `wait` and the envelope come with it.
 */
export interface ToolDefinition<P extends Parameters = Parameters, V extends Value = Value> {
  readonly name: string;
  /** A constant at the top of a preloaded module costs the chip no heap. */
  readonly parameters: P;
  /**
   * The argument that names the part which a call uses, for a token's list of parts and for the
   * journal. Without one, the tool is a part of its own, under the tool's name.
   */
  readonly partArgument?: string;
  /** Set if it only waits for something, so that a `read` token may call it. */
  readonly onlyWatches?: boolean;
  /**
   * A function, so that the text takes heap only while tools are listed. `grant` is given for a
   * caller who has only some parts.
   */
  about(grant?: Grant): About;
  /**
   * Describes the change and touches nothing. To refuse the call, use `action.reject` at the start
   * of `run`.
   */
  change(args: Arguments<P>): Change<V>;
  /**
   * The names of the optional arguments that were given, and that mean nothing beside the others.
   */
  unused?(args: Arguments<P>): readonly string[] | undefined;
}

/** A tool that changes nothing. It answers at once, and waits in no queue. */
export interface ReadOnlyToolDefinition<P extends Parameters = Parameters> {
  readonly name: string;
  readonly parameters: P;
  readonly partArgument?: string;
  about(grant?: Grant): { readonly title: string; readonly does: string };
  /** Reads the hardware now. The object is the result. An exception makes the call `failed`. */
  read(args: Arguments<P>, grant: Grant): Readonly<Record<string, Json | undefined>>;
}

/** The device's tools. Each `add` returns the function that removes the tool again. */
export interface Tools {
  add(definition: ToolDefinition): () => void;
  addReadOnly(definition: ReadOnlyToolDefinition): () => void;
  /** The change that a call of this tool would make. Throws where the call would be refused. */
  changeFor(tool: string, args: JsonObject): Change;
}

/** Some hosts cancel a call at 60 s, which stops its action. */
export const LONG_MS = 50_000;

/** Gives `change` its argument types. */
export function defineTool<const P extends Parameters, V extends Value>(
  tool: ToolDefinition<P, V>,
): ToolDefinition {
  return tool as ToolDefinition<Parameters, V>;
}
