export type JsonObject = { readonly [key: string]: unknown };

export interface ToolDescription {
  readonly title: string;
  readonly description: string;
  readonly inputSchema: JsonObject;
  readonly outputSchema?: JsonObject;
  readonly annotations?: JsonObject;
}

export interface ToolResult {
  readonly content: readonly JsonObject[];
  readonly structuredContent?: JsonObject;
  readonly isError?: boolean;
}

/** One call in progress. Neither method throws. */
export interface ToolCall {
  /** Exactly once, possibly before `Tool.call` returns. Ignored after a cancellation. */
  respond(result: ToolResult): void;
  /** Ignored unless the client asked for progress. */
  progress(done: number, total?: number, message?: string): void;
}

/** A tool as the protocol sees it. Callbacks, because a promise costs XS some twenty slots for each waiting call. */
export interface Tool {
  readonly name: string;
  /** Built for each listing and then dropped: all descriptions together would fill a third of the chip's heap. */
  describe(): ToolDescription;
  /** Starts at once, so calls keep their order of arrival. May return the function that cancels the call. */
  call(args: JsonObject, call: ToolCall): (() => void) | undefined;
  /** The result of a call that the server does not pass on, such as one past the rate limit. */
  refuse(code: string, message: string): ToolResult;
}

/**
 * An argument that no input schema lists arrives under this key, with its name as the value.
 * XS never frees a property name, so a client must not be able to make new ones.
 */
export const UNKNOWN_ARGUMENT = "";
