/**
 * `readback-mcp/testing`: the firmware on a virtual board and a virtual clock, for tests that need
 * no sleeping.
 */
import type { Duplex } from "node:stream";
import type { Firmware } from "../../main.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import { VirtualDevice, type VirtualDeviceOptions } from "../shared/virtual-device.js";
import type { VirtualBoard } from "../virtual-board/board.js";
import { loadProfile } from "./load-profile.js";
import { MemoryClient, type Pending } from "./memory-client.js";
import { memoryLink } from "./memory-link.js";
import { nodePlatform } from "./platform.js";
import { StreamSocket } from "./stream-socket.js";
import { VirtualClock } from "./virtual-clock.js";

export type { Twin } from "../shared/virtual-device.js";
export type { MemoryClient, VirtualBoard, VirtualClock };

export interface TestOptions extends Partial<
  Omit<VirtualDeviceOptions, "profile" | "clock" | "access">
> {
  /** A shipped profile's name, a file, or a profile itself. */
  readonly board?: Parameters<typeof loadProfile>[0];
  /** Such as "1000x8". */
  readonly dma?: string;
  readonly token?: string;
  /** For what must share the device's time before it starts. */
  readonly clock?: VirtualClock;
}

/**
 * @example
 * const device = await startVirtualDevice({ extensions: [valve], wire });
 * expect(await device.call("set_valve", { open: true })).toMatchObject({ status: "confirmed" });
 */
export async function startVirtualDevice(options: TestOptions = {}): Promise<TestDevice> {
  const { board = "virtual", dma, token, clock = new VirtualClock() } = options;
  const epochMs = Date.now() - clock.nowMs();
  const device = new VirtualDevice({
    ...nodePlatform(),
    timeOfDayMs: () => Math.round(epochMs + clock.nowMs()),
    extensions: [],
    log: () => {},
    ...options,
    profile: loadProfile(board, { dma }),
    clock,
    access: { token: () => token, hostNames: [], origins: [] },
  });
  return new TestDevice(device, clock, token).afterStart(device.start());
}

class TestDevice {
  readonly clock: VirtualClock;
  /** The connection that `call` and `send` use. A restart replaces it. */
  client!: MemoryClient;
  readonly #device: VirtualDevice;
  readonly #token: string | undefined;

  constructor(device: VirtualDevice, clock: VirtualClock, token: string | undefined) {
    this.clock = clock;
    this.#device = device;
    this.#token = token;
  }

  /** Another one once the device has started with another profile. */
  get board(): VirtualBoard {
    return this.#device.board;
  }

  get firmware(): Firmware | undefined {
    return this.#device.firmware;
  }

  /** Calls a tool, moves time to the instant of the answer, and returns its `structuredContent`. */
  readonly call = (tool: string, args?: JsonObject): Promise<JsonObject> =>
    this.clock.until(this.send(tool, args));

  /** Calls a tool without moving time. */
  readonly send = (tool: string, args?: JsonObject): Pending<JsonObject> =>
    this.client.send(tool, args);

  /** A further MCP client, by default with the owner's token. */
  readonly connect = (token = this.#token): Promise<MemoryClient> =>
    this.clock.until(MemoryClient.connect(this.openSocket(), token));

  /** A bare connection, as from that address. */
  readonly openSocket = (fromAddress = "127.0.0.1"): Duplex => {
    const [near, far] = memoryLink();
    this.#device.accept(new StreamSocket(far, fromAddress));
    return near;
  };

  readonly powerCycle = (): Promise<this> => this.afterStart(this.#device.powerCycle());

  readonly restartMcu = (): Promise<this> => this.afterStart(this.#device.restartMcu());

  /** An orderly shut-down. A device that is simply dropped holds nothing open. */
  readonly close = (): Promise<void> => this.clock.until(this.#device.shutDown());

  async afterStart(started: Promise<void>): Promise<this> {
    await this.clock.until(started);
    this.client = await this.connect();
    return this;
  }
}

export type { TestDevice };
