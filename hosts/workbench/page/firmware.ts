import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { WebSocketClientTransport } from "@modelcontextprotocol/sdk/client/websocket.js";
import {
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { useEffect, useState } from "preact/hooks";
import {
  RETRY_EVERY_MS,
  RETRY_FOR_MS,
  retryMeta,
  takesRequestId,
  withRequestId,
} from "../../cli/retry.js";
import type { Endpoint } from "../views.js";
import { repeat } from "./bench.js";

const STATUS_PERIOD_MS = 250;
const STATUS_TIMEOUT_MS = 3000;
/** The firmware has its own deadlines, and a clip may be long. */
const CALL_TIMEOUT_MS = 3_600_000;

export interface Reading<Value> {
  readonly target: Value | null;
  readonly actual: Value | null;
  readonly settled: boolean;
}

export interface DeviceStatus {
  readonly firmware: string;
  readonly volume?: Reading<number>;
  readonly muted?: Reading<boolean>;
  readonly playback?: { readonly state: string; readonly underruns: number };
  readonly relays?: Record<string, Reading<boolean>>;
  readonly servos?: Record<string, Reading<number>>;
  readonly warnings?: string[];
}

export interface Answer {
  readonly text: string;
  readonly isError: boolean;
  readonly content?: Record<string, unknown>;
}

export type Call = (tool: string, args: Record<string, unknown>) => Promise<Answer>;

export interface Firmware {
  /** Those that it last listed, so that forms keep their values across a power cut. */
  readonly tools: Tool[];
  /** Both are absent while the firmware is away. */
  readonly status?: DeviceStatus;
  readonly call?: Call;
}

/** An ordinary MCP client of the real endpoint, which reconnects by itself. */
export function useFirmware(endpoint?: Endpoint): Firmware {
  const [firmware, setFirmware] = useState<Firmware>({ tools: [] });
  useEffect(() => {
    if (!endpoint) return undefined;
    let client: Client | undefined;
    /** `client`, once it has answered. */
    let ready: Client | undefined;
    let tools: Tool[] = [];
    const drop = (): void => {
      const old = client;
      client = ready = undefined;
      void old?.close();
      setFirmware((last) => ({ tools: last.tools }));
    };
    const step = async (): Promise<void> => {
      if (!client) {
        client = new Client({ name: "readback-workbench", version: "1" });
        await client.connect(new WebSocketClientTransport(urlOf(endpoint)), {
          timeout: STATUS_TIMEOUT_MS,
        });
        // Not listTools: that compiles each output schema with eval, which the page's policy
        // forbids.
        ({ tools } = await client.request({ method: "tools/list" }, ListToolsResultSchema));
      }
      const connected = client;
      const status = await readStatus(connected);
      ready = connected;
      const callTool: Call = (name, args) =>
        takesRequestId(tools.find((tool) => tool.name === name)?.inputSchema)
          ? callAndRepeat(connected, () => ready, name, withRequestId(args))
          : call(connected, name, args);
      setFirmware({ tools, status, call: callTool });
    };
    const stop = repeat(STATUS_PERIOD_MS, step, drop);
    return () => {
      stop();
      drop();
    };
  }, [endpoint]);
  return firmware;
}

function urlOf({ ws, token }: Endpoint): URL {
  const url = new URL(ws);
  if (token) url.searchParams.set("token", token);
  return url;
}

/** As a resource, because each tool call is logged. */
async function readStatus(client: Client): Promise<DeviceStatus> {
  const { contents } = await client.readResource(
    { uri: "readback://status" },
    { timeout: STATUS_TIMEOUT_MS },
  );
  return JSON.parse((contents[0] as { text: string }).text);
}

/** If the connection is lost, it asks again on the next one that `ready` gives. */
async function callAndRepeat(
  first: Client,
  ready: () => Client | undefined,
  name: string,
  args: Record<string, unknown>,
): Promise<Answer> {
  const sentAtMs = performance.now();
  for (let client = first; ;) {
    try {
      return await call(client, name, args, client === first ? undefined : retryMeta(sentAtMs));
    } catch (thrown) {
      if (thrown instanceof McpError && thrown.code !== Number(ErrorCode.ConnectionClosed))
        throw thrown;
      const untilMs = performance.now() + RETRY_FOR_MS;
      while ((ready() ?? client) === client) {
        if (performance.now() > untilMs) throw thrown;
        await new Promise((wake) => setTimeout(wake, RETRY_EVERY_MS));
      }
      client = ready()!;
    }
  }
}

async function call(
  client: Client,
  name: string,
  args: Record<string, unknown>,
  _meta?: Record<string, unknown>,
): Promise<Answer> {
  const request = { method: "tools/call", params: { name, arguments: args, _meta } } as const;
  const result = await client.request(request, CallToolResultSchema, { timeout: CALL_TIMEOUT_MS });
  const text = result.content
    .flatMap((part) => (part.type === "text" ? [part.text] : []))
    .join(" ");
  return { text, isError: result.isError === true, content: result.structuredContent };
}
