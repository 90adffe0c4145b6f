/** Checks what a board says of itself, so that one bad board spoils no list of the others. */
import { isSpecType, type Tool } from "@modelcontextprotocol/server";
import { orNull } from "../../../drivers/core/errors.js";
import { ABOUT_FORMAT, type About } from "../../../mcp/mqtt/topics.js";
import { isObject } from "../../../mcp/protocol/json-rpc.js";

const MAX_TEXT_CHARS = 32_768;
const MAX_TOOLS = 128;

export function parseJson(text: string): unknown {
  return orNull<unknown>(() => JSON.parse(text));
}

export function parseAbout(text: string): About | undefined {
  const about = text.length <= MAX_TEXT_CHARS ? parseJson(text) : undefined;
  if (!isObject(about) || about.format !== ABOUT_FORMAT) return undefined;
  const { name, board, description, firmware, notes, parts, tools, tokens } = about;
  const isToken = (token: unknown): boolean =>
    isObject(token) && isTexts([token.hash]) && isTexts(token.only ?? []);
  const isSound =
    isTexts([name, board, description, firmware, notes]) &&
    isTexts(parts) &&
    isTexts(tools) &&
    tools.length <= MAX_TOOLS &&
    Array.isArray(tokens) &&
    tokens.every(isToken);
  return isSound ? (about as About) : undefined;
}

/** Keeps one copy of each tool, for as long as a board has it. */
export class ToolStore {
  readonly #byText = new Map<string, WeakRef<Tool>>();
  readonly #registry = new FinalizationRegistry<string>((text) => {
    if (!this.#byText.get(text)?.deref()) this.#byText.delete(text);
  });

  parse(text: string): Tool | undefined {
    const known = this.#byText.get(text)?.deref();
    if (known) return known;
    const value = text.length <= MAX_TEXT_CHARS ? parseJson(text) : undefined;
    if (!isSpecType.Tool(value)) return undefined;
    const tool = value as Tool;
    const properties = Object.values(tool.inputSchema.properties ?? {});
    if (!/^[\w-]{1,64}$/.test(tool.name) || !properties.every(isObject)) return undefined;
    this.#byText.set(text, new WeakRef(tool));
    this.#registry.register(tool, text);
    return tool;
  }

  /** From a result of `tools/list`. */
  parseAll(tools: unknown): Tool[] {
    const listed: unknown[] = Array.isArray(tools) ? tools.slice(0, MAX_TOOLS) : [];
    return listed.flatMap((tool) => this.parse(JSON.stringify(tool)) ?? []);
  }
}

function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((each) => typeof each === "string");
}
