import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  CallToolResultSchema,
  ListToolsResultSchema,
  type JSONRPCMessage,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import type { Answer, Args } from "./firmware.js";

export const PATIENCE_MS = 5000;
/** The firmware has its own deadlines, and the longest action lasts a day. */
const CALL_TIMEOUT_MS = 25 * 3_600_000;

/** The SDK's own WebSocket transport does not tell why a connection ended. */
class Socket implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  hasOpened = false;
  ending: CloseEvent | undefined;
  #socket: WebSocket | undefined;

  constructor(private readonly url: URL) {}

  start(): Promise<void> {
    const socket = (this.#socket = new WebSocket(this.url, "mcp"));
    socket.onmessage = ({ data }: MessageEvent<string>) => this.onmessage?.(JSON.parse(data));
    return new Promise((resolve, reject) => {
      setTimeout(() => this.hasOpened || socket.close(), 2 * PATIENCE_MS);
      socket.onopen = () => {
        this.hasOpened = true;
        resolve();
      };
      socket.onclose = (event) => {
        this.ending = event;
        reject(new Error("the connection did not open"));
        this.#tellClosed();
      };
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#socket?.send(JSON.stringify(message));
  }

  /** At once, because a peer that has gone never ends the closing handshake. */
  async close(): Promise<void> {
    this.#socket?.close();
    this.#tellClosed();
  }

  #tellClosed(): void {
    const { onclose } = this;
    this.onclose = undefined;
    onclose?.();
  }
}

/** One MCP connection, from its opening to its end. */
export class Session {
  tools: readonly Tool[] = [];
  resourceUris: readonly string[] = [];
  readonly socket: Socket;
  readonly #client = new Client({ name: "readback-workbench", version: "1" });

  constructor(url: URL) {
    this.socket = new Socket(url);
  }

  async open(): Promise<void> {
    // A relay may first have to wait for the device.
    const options = { timeout: 3 * PATIENCE_MS };
    const client = this.#client;
    await client.connect(this.socket, options);
    // Not listTools: that compiles each output schema with eval, which the page's policy forbids.
    ({ tools: this.tools } = await client.request(
      { method: "tools/list" },
      ListToolsResultSchema,
      options,
    ));
    this.resourceUris = (await client.listResources({}, options)).resources.map(({ uri }) => uri);
  }

  async read<Value>(uri: string): Promise<Value> {
    const { contents } = await this.#client.readResource({ uri }, { timeout: PATIENCE_MS });
    return JSON.parse((contents[0] as { text: string }).text) as Value;
  }

  async call(
    name: string,
    args: Args,
    { _meta, timeout = CALL_TIMEOUT_MS }: { _meta?: Args; timeout?: number } = {},
  ): Promise<Answer> {
    const request = { method: "tools/call", params: { name, arguments: args, _meta } } as const;
    const result = await this.#client.request(request, CallToolResultSchema, { timeout });
    const { content } = result;
    const audio = content.find((part) => part.type === "audio");
    return {
      text: content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join(" "),
      isError: result.isError === true,
      content: result.structuredContent,
      audioUrl: audio && `data:${audio.mimeType};base64,${audio.data}`,
    };
  }

  close(): void {
    void this.socket.close();
  }
}
