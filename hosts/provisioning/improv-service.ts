import type { Clock } from "../../drivers/core/clock.js";
import { messageOf } from "../../drivers/core/errors.js";
import type { Settings } from "../../drivers/config/settings.js";
import type { Maintenance } from "../../mcp/admin/maintenance.js";
import type { Fleet } from "../../mcp/mqtt/fleet.js";
import { BrokerCommands } from "./broker-commands.js";
import {
  CAUSE_PREFIX,
  COMMAND,
  decodeStrings,
  encodePacket,
  encodeRpc,
  ERROR,
  PACKET,
  PacketReader,
  STATE,
} from "./improv-packet.js";
import { serveProfileStep, TEXT_CHARS } from "./improv-profile.js";
import { wifiProblem } from "./secrets.js";

const MAX_NETWORKS = 20;
/** Long enough for the answer to leave the serial port. */
const RESTART_DELAY_MS = 250;
const NETWORK_FLAGS = { online: 1, hasWifi: 2 } as const;

export interface Network {
  readonly ssid: string;
  readonly rssi: number;
  readonly secure: boolean;
}

/** Both promises must settle within 25 s, since clients give up after 30. */
export interface Radio {
  /** The MCP endpoint, with no token, for as long as the board has an address. */
  readonly url: string | undefined;
  /**
   * Resolves once the board has an address on that network. Otherwise returns to the old one and
   * rejects.
   */
  connect(ssid: string, password: string): Promise<void>;
  scan(): Promise<readonly Network[]>;
}

export interface ImprovHost {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly radio: Radio;
  readonly token: string;
  readonly version: string;
  readonly deviceName: string;
  readonly maintenance: Maintenance;
  /** Undefined until the firmware has started. */
  readonly fleet?: () => Fleet | undefined;
  /** Restarts the chip, which also drops every client that holds the old token. */
  restart(): void;
}

type Write = (bytes: Uint8Array) => void;
type Work = "joining a network" | "scanning" | "restarting";

/** The board's side of Improv. It is the only way in which the token leaves the board. */
export class ImprovService {
  readonly #host: ImprovHost;
  #busyWith?: Work;
  declare private broker?: BrokerCommands;

  constructor(host: ImprovHost) {
    this.#host = host;
  }

  /**
   * Serves one serial port, whose `write` must not throw. Returns the function that takes its
   * incoming bytes.
   */
  attach(write: Write): (bytes: Uint8Array) => void {
    const reader = new PacketReader(({ type, data }) => {
      if (type !== PACKET.command) return;
      this.run(data, write).catch((thrown: unknown) => fail(write, ERROR.other, messageOf(thrown)));
    });
    return (bytes) => reader.push(bytes, this.#host.clock.nowMs());
  }

  private async run(data: Uint8Array | undefined, write: Write): Promise<void> {
    if (!data || data[1] !== data.length - 2)
      return fail(write, ERROR.invalidPacket, "the packet arrived damaged");
    write(encodePacket(PACKET.error, [ERROR.none]));
    const { radio, version, deviceName } = this.#host;
    const answer = (...strings: string[]): void =>
      write(encodeRpc(PACKET.result, data[0], strings));
    switch (data[0]) {
      case COMMAND.state:
        if (this.sendState(write) === STATE.provisioned) answer(...this.urls());
        return;
      case COMMAND.info:
        return answer("Readback", version, "ESP32-S3", deviceName);
      case COMMAND.networkState:
        return answer(
          String(NETWORK_FLAGS.hasWifi | (radio.url ? NETWORK_FLAGS.online : 0)),
          ...this.urls(),
        );
      case COMMAND.wifi:
        if (await this.join(decodeStrings(data), write)) answer(...this.urls());
        return;
      case COMMAND.scan:
        for (const { ssid, rssi, secure } of await this.#scan())
          answer(ssid, String(rssi), secure ? "YES" : "NO");
        return answer();
      case COMMAND.broker:
        this.broker ??= new BrokerCommands();
        return answer(...this.broker.run(this.#host.fleet?.(), decodeStrings(data) ?? []));
      case COMMAND.reset:
        this.reset();
        return answer();
      case COMMAND.profile: {
        const json = serveProfileStep(this.#host.maintenance, decodeStrings(data) ?? []);
        for (let at = 0; at < json.length; at += TEXT_CHARS)
          answer(json.slice(at, at + TEXT_CHARS));
        return answer();
      }
      default:
        return fail(write, ERROR.unknownCommand, `there is no command ${data[0]}`);
    }
  }

  private urls(): string[] {
    const { radio, token } = this.#host;
    return radio.url ? [`${radio.url}?token=${encodeURIComponent(token)}`] : [];
  }

  private sendState(write: Write): number {
    let state: number = this.#host.radio.url ? STATE.provisioned : STATE.ready;
    if (this.#busyWith === "joining a network") state = STATE.provisioning;
    if (this.#busyWith === "restarting") state = STATE.ready;
    write(encodePacket(PACKET.state, [state]));
    return state;
  }

  /**
   * Credentials are stored only once they have worked, and success is answered only once they are
   * stored.
   */
  private async join(fields: string[] | undefined, write: Write): Promise<boolean> {
    const [ssid = "", password = ""] = fields ?? [];
    const problem =
      fields?.length === 2
        ? wifiProblem(ssid, password)
        : "expected a name and a password, in UTF-8";
    if (problem) {
      fail(write, ERROR.invalidPacket, problem);
      return false;
    }
    const { radio, settings } = this.#host;
    this.begin("joining a network");
    this.sendState(write);
    try {
      await radio.connect(ssid, password);
    } catch (thrown) {
      fail(write, ERROR.unableToConnect, `could not join the network: ${messageOf(thrown)}`);
      // Never `provisioned`, even back on the old network: a client would take that for success.
      write(encodePacket(PACKET.state, [STATE.ready]));
      return false;
    } finally {
      this.#busyWith = undefined;
    }
    if (settings.keepSecrets({ ssid, password }, { overwrite: true })) {
      write(encodePacket(PACKET.state, [STATE.provisioned]));
      return true;
    }
    fail(write, ERROR.other, `joined the network. ${settings.warning()}`);
    write(encodePacket(PACKET.state, [STATE.ready]));
    return false;
  }

  /** The strongest access point of each named network. */
  async #scan(): Promise<Network[]> {
    this.begin("scanning");
    try {
      const found = (await this.#host.radio.scan()).toSorted((a, b) => b.rssi - a.rssi);
      const isFirst = ({ ssid }: Network, index: number): boolean =>
        ssid !== "" && found.findIndex((other) => other.ssid === ssid) === index;
      return found.filter(isFirst).slice(0, MAX_NETWORKS);
    } finally {
      this.#busyWith = undefined;
    }
  }

  private reset(): void {
    const host = this.#host;
    this.begin("restarting");
    try {
      host.settings.erase();
    } catch (cause) {
      this.#busyWith = undefined;
      throw new Error("could not erase the settings", { cause });
    }
    host.clock.after(RESTART_DELAY_MS, () => host.restart());
  }

  private begin(work: Work): void {
    if (this.#busyWith) throw new Error(`the board is still ${this.#busyWith}; try again`);
    this.#busyWith = work;
  }
}

function fail(write: Write, code: number, cause: string): void {
  write(new TextEncoder().encode(`\n${CAUSE_PREFIX}${cause}\n`));
  write(encodePacket(PACKET.error, [code]));
}
