import { setTimeout as sleep } from "node:timers/promises";
import {
  Client,
  ProtocolError,
  StreamableHTTPClientTransport,
  type CallToolRequest,
  type CallToolResult,
  type RequestOptions,
  type Tool,
} from "@modelcontextprotocol/client";
import { messageOf } from "../../drivers/core/errors.js";
import { RETRY_EVERY_MS, RETRY_FOR_MS, retryMeta, takesRequestId, withRequestId } from "./retry.js";
import { DeviceSocket, PATIENCE_MS } from "./device-socket.js";
import { authorization, explain, type Endpoint } from "./endpoint.js";
import { EXIT, Failure } from "./failure.js";
import { VERSION } from "./version.js";

/** The longest that a Node.js timer can wait: 24 days. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;
const MAX_LOST_ANSWERS = 5;
const CHECK = "get_device_status shows the hardware's state.";

type CallOptions = Pick<RequestOptions, "signal" | "onprogress">;

/** A device through the official client, with every failure turned into advice. */
export class Device {
  readonly tools: readonly Tool[];
  readonly #endpoint: Endpoint;
  #client: Client;

  /** Connects, lists the tools, and disconnects when `work` has ended. */
  static async use<T>(endpoint: Endpoint, work: (device: Device) => Promise<T>): Promise<T> {
    const fail = (thrown: unknown): Promise<never> => Promise.reject(explain(endpoint, thrown));
    const client = await connect(endpoint, PATIENCE_MS).catch(fail);
    let device: Device | undefined;
    try {
      const { tools } = await client.listTools(undefined, { timeout: PATIENCE_MS }).catch(fail);
      return await work((device = new Device(endpoint, client, tools)));
    } finally {
      await (device ? device.#client : client).close();
    }
  }

  private constructor(endpoint: Endpoint, client: Client, tools: readonly Tool[]) {
    this.#endpoint = endpoint;
    this.#client = client;
    this.tools = tools;
  }

  get revision(): string | undefined {
    return this.#client.getNegotiatedProtocolVersion();
  }

  has(tool: string): boolean {
    return this.tools.some(({ name }) => name === tool);
  }

  /** A call that acts gets a `request_id`, and is repeated with it if its answer is lost. */
  async call(
    name: string,
    args: Record<string, unknown> = {},
    options: CallOptions = {},
  ): Promise<CallToolResult> {
    const mayRepeat = takesRequestId(this.tools.find((tool) => tool.name === name)?.inputSchema);
    const params = { name, arguments: mayRepeat ? withRequestId(args) : args };
    const sentAtMs = performance.now();
    for (let lostCount = 0; ; lostCount++) {
      try {
        const _meta = lostCount > 0 ? retryMeta(sentAtMs) : undefined;
        return await this.#callOnce({ ...params, _meta }, options);
      } catch (thrown) {
        if (options.signal?.aborted)
          throw new Failure(`Asked the device to cancel ${name}. ${CHECK}`, EXIT.interrupted);
        if (thrown instanceof ProtocolError)
          throw new Failure(`The device refused ${name}: ${thrown.message}`);
        if (mayRepeat && lostCount < MAX_LOST_ANSWERS && (await this.#reconnect(options.signal)))
          continue;
        const again = mayRepeat
          ? ` To learn it once the device is back, call again with request_id=${params.arguments.request_id as string}.`
          : "";
        throw new Failure(
          `No answer to ${name} came (${messageOf(thrown)}), so its outcome is unknown. It was not repeated. ${CHECK}${again}`,
          EXIT.unreachable,
        );
      }
    }
  }

  /**
   * Waits for as long as the device shows signs of life: every action has its own deadline there.
   */
  async #callOnce(
    params: CallToolRequest["params"],
    { signal, onprogress = () => {} }: CallOptions,
  ): Promise<CallToolResult> {
    let heartbeat: NodeJS.Timeout | undefined;
    const lost = new Promise<never>((_resolve, reject) => {
      this.#client.onerror = reject;
      heartbeat = setInterval(() => void this.#knock().catch(reject), PATIENCE_MS);
    });
    try {
      const options = { signal, onprogress, timeout: NO_TIMEOUT_MS };
      return await Promise.race([this.#client.callTool(params, options), lost]);
    } finally {
      clearInterval(heartbeat);
    }
  }

  async #reconnect(signal: AbortSignal | undefined): Promise<boolean> {
    await this.#client.close();
    const untilMs = performance.now() + RETRY_FOR_MS;
    while (performance.now() < untilMs && !signal?.aborted) {
      try {
        this.#client = await connect(this.#endpoint, untilMs - performance.now());
        return true;
      } catch (thrown) {
        if (explain(this.#endpoint, thrown).exitCode === EXIT.refused) return false;
        await sleep(RETRY_EVERY_MS);
      }
    }
    return false;
  }

  /** Only HTTP needs it: the WebSocket has pings of its own. */
  async #knock(): Promise<void> {
    if (this.#client.transport instanceof DeviceSocket) return;
    const options = { timeout: PATIENCE_MS };
    await (this.#client.getProtocolEra() === "modern"
      ? this.#client.discover(options)
      : this.#client.ping(options));
  }
}

async function connect(endpoint: Endpoint, timeout: number): Promise<Client> {
  // In the stateless revision a dropped request is a cancellation, so no action outlives a killed
  // command.
  const client = new Client(
    { name: "readback", version: VERSION },
    { versionNegotiation: { mode: "auto" } },
  );
  const transport =
    endpoint.transport === "ws"
      ? new DeviceSocket(endpoint)
      : new StreamableHTTPClientTransport(new URL(endpoint.http), {
          requestInit: { headers: authorization(endpoint) },
        });
  try {
    await client.connect(transport, { timeout });
    return client;
  } catch (thrown) {
    await client.close();
    throw thrown;
  }
}
