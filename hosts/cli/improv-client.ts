import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { SerialPort } from "serialport";
import { messageOf } from "../../drivers/core/errors.js";
import { Listeners } from "../../drivers/core/listeners.js";
import {
  BROKER_STEP,
  CAUSE_PREFIX,
  COMMAND,
  decodeStrings,
  encodeRpc,
  ERROR,
  PACKET,
  type Packet,
  PacketReader,
  STATE,
} from "../provisioning/improv-packet.js";
import type { Network } from "../provisioning/improv-service.js";
import { OFF } from "./broker-options.js";
import { EXIT, Failure } from "./failure.js";
import type { BrokerChannel } from "./set-broker.js";

const BAUD_RATE = 115_200;
const ANSWER_MS = 30_000;
const STEP_MS = 3000;
const RETRY_MS = 1000;
const LOG_TAIL_CHARS = 1024;
/** Characters of up to four bytes each, in one packet. */
const PIECES = /.{1,60}/gsu;

class Silence extends Failure {}

/** The terminal's side of Improv. Ask one thing at a time. */
export class ImprovClient {
  readonly #port: SerialPort;
  readonly #events = new Listeners<Packet | Failure>();
  #logTail = "";

  static async open(path: string): Promise<ImprovClient> {
    const port = new SerialPort({ path, baudRate: BAUD_RATE, autoOpen: false });
    try {
      await promisify(port.open.bind(port))();
    } catch (thrown) {
      throw new Failure(
        `Cannot open ${path}: ${messageOf(thrown).replace(/^Error:? /, "")}\nCheck the cable, close any serial ` +
          "monitor or debugger, and on Linux join the group that owns the port (often dialout).",
        EXIT.unreachable,
      );
    }
    return new ImprovClient(port);
  }

  private constructor(port: SerialPort) {
    this.#port = port;
    const reader = new PacketReader((packet) => this.#events.notify(packet));
    port.on("data", (bytes: Buffer) => {
      this.#logTail = (this.#logTail + bytes.toString()).slice(-LOG_TAIL_CHARS);
      reader.push(bytes, performance.now());
    });
    const lost = (): void =>
      this.#events.notify(new Failure(`Lost the board on ${port.path}.`, EXIT.unreachable));
    port.on("close", lost).on("error", lost);
  }

  /** Asks until the board answers, since opening a port restarts many boards. */
  async identify(waitMs: number): Promise<{ firmware: string; version: string; name: string }> {
    const endMs = performance.now() + waitMs;
    do {
      try {
        const [firmware, version, , name] = await this.#result(COMMAND.info, [], RETRY_MS);
        return { firmware, version, name };
      } catch (thrown) {
        if (!(thrown instanceof Silence)) throw thrown;
      }
    } while (performance.now() < endMs);
    throw new Failure(
      `Nothing on ${this.#port.path} answers Improv. Flash the board with readback flash, press its reset button, ` +
        "or try its other USB socket.",
      EXIT.unreachable,
    );
  }

  /** The URL with the token, or undefined if the board does not come online in time. */
  async url(waitMs: number): Promise<string | undefined> {
    const endMs = performance.now() + waitMs;
    for (;;) {
      const [url] = await this.#request(COMMAND.state, [], ANSWER_MS, (type, data) =>
        type === PACKET.state && data[0] !== STATE.provisioned
          ? []
          : resultOf(COMMAND.state, type, data),
      );
      if (url || performance.now() >= endMs) return url;
      await sleep(RETRY_MS);
    }
  }

  /** Resolves with the URL once the board has joined and has stored the credentials. */
  async join(ssid: string, password: string): Promise<string | undefined> {
    return (await this.#result(COMMAND.wifi, [ssid, password])).at(0);
  }

  scan(): Promise<Network[]> {
    const networks: Network[] = [];
    return this.#request(COMMAND.scan, [], ANSWER_MS, (type, data) => {
      const fields = resultOf(COMMAND.scan, type, data);
      if (fields?.length)
        networks.push({ ssid: fields[0], rssi: Number(fields[1]), secure: fields[2] !== "NO" });
      return fields?.length === 0 ? networks : undefined;
    });
  }

  get isOpen(): boolean {
    return this.#port.isOpen;
  }

  /** Resolves with the JSON of the answer. A board that is restarting gives none. */
  profileStep(words: string[]): Promise<string> {
    let json = "";
    return this.#request(COMMAND.profile, words, STEP_MS, (type, data) => {
      const fields = resultOf(COMMAND.profile, type, data);
      json += fields?.[0] ?? "";
      return fields?.length === 0 && json ? json : undefined;
    });
  }

  async reset(): Promise<void> {
    await this.#result(COMMAND.reset, []);
  }

  get broker(): BrokerChannel {
    const ask = (...strings: string[]): Promise<string[]> => this.#result(COMMAND.broker, strings);
    return {
      async store(settings) {
        if (settings === OFF) return ask(BROKER_STEP.erase);
        for (const [index, piece] of JSON.stringify(settings).match(PIECES)!.entries())
          await ask(index === 0 ? BROKER_STEP.first : BROKER_STEP.more, piece);
        return ask(BROKER_STEP.store);
      },
      async state() {
        const [name, connected, problem] = await ask(BROKER_STEP.state);
        return name ? { name, connected: connected === "YES", problem } : undefined;
      },
    };
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.#port.close(() => resolve()));
  }

  #result(command: number, strings: string[], limitMs = ANSWER_MS): Promise<string[]> {
    return this.#request(command, strings, limitMs, (type, data) => resultOf(command, type, data));
  }

  /** Passes each packet to `read` until that returns the answer. */
  async #request<Answer>(
    command: number,
    strings: string[],
    limitMs: number,
    read: (type: number, data: Uint8Array) => Answer | undefined,
  ): Promise<Answer> {
    const silence = new Silence(
      `The board did not answer within ${limitMs / 1000} s.`,
      EXIT.unreachable,
    );
    const timer = setTimeout(() => this.#events.notify(silence), limitMs);
    let stopListening = (): void => {};
    this.#logTail = "";
    try {
      return await new Promise<Answer>((resolve, reject) => {
        stopListening = this.#events.add((event) => {
          if (event instanceof Failure) return reject(event);
          if (!event.data) return;
          if (event.type === PACKET.error && event.data[0] !== ERROR.none)
            return reject(this.#refusal(event.data[0]));
          const answer = read(event.type, event.data);
          if (answer !== undefined) resolve(answer);
        });
        this.#port.write(encodeRpc(PACKET.command, command, strings));
      });
    } finally {
      clearTimeout(timer);
      stopListening();
    }
  }

  #refusal(code: number): Failure {
    const line = this.#logTail.split(/\r?\n/).findLast((text) => text.startsWith(CAUSE_PREFIX));
    const advice =
      code === ERROR.unableToConnect
        ? "\nCheck the name and password. The network must be 2.4 GHz."
        : "";
    return new Failure(
      `The board says: ${line?.slice(CAUSE_PREFIX.length) ?? `Improv error ${code}`}${advice}`,
    );
  }
}

/** The port of the only USB serial device. */
export async function onlyUsbPort(): Promise<string> {
  // Listing needs udevadm on Linux; without it, the user can still name the port.
  const ports = await SerialPort.list().catch(() => []);
  const paths = ports.filter((port) => port.vendorId).map((port) => port.path);
  if (paths.length === 1) return paths[0];
  if (paths.length > 1)
    throw new Failure(`Choose a port with --port: ${paths.join(", ")}`, EXIT.usage);
  throw new Failure(
    "Found no USB serial port. Plug the board in with a data cable, or give --port.",
    EXIT.unreachable,
  );
}

function resultOf(command: number, type: number, data: Uint8Array): string[] | undefined {
  return type === PACKET.result && data[0] === command ? decodeStrings(data) : undefined;
}
