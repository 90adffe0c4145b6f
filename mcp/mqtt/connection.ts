import type { Timer } from "../../drivers/core/clock.js";
import { orNull } from "../../drivers/core/errors.js";
import type { Socket } from "../transport/socket.js";
import { Backlog } from "./backlog.js";
import type { Board } from "./board.js";
import type { Login, MqttClient, Wire } from "./host.js";
import { PacketReader, type PacketListener } from "./packet-reader.js";
import type { BrokerSettings } from "./settings.js";

const CONNACK = 0x20;
const SUBACK = 0x90;
const REFUSED_FILTER = 0x80;
/** A virtual clock stands still, so a turn has both bounds. */
const TURN_MS = 1;
const STEPS_PER_TURN = 12;

export interface ConnectionListener extends Pick<PacketListener, "onMessage"> {
  onLoggedIn(): void;
  /** The first filter has been granted. */
  onSubscribed(): void;
  /** The long replies that are under way. */
  readonly replies: { readonly isCrowded: boolean; sendPart(): boolean };
  /** Sends something that can wait, if there is anything. */
  sendNews(): boolean;
  /** Once, in a task of its own, and not after `close`. */
  onEnded(cause: unknown): void;
}

/**
 * One connection to a broker, with back-pressure both ways and bounded work in each turn. No method
 * throws.
 */
export class Connection implements Wire, PacketListener {
  private readonly reader: PacketReader;
  private readonly backlog: Backlog;
  private socket: Socket | undefined;
  private client: MqttClient | undefined;
  private timer: Timer | undefined;
  private state: "open" | "paused" | "over" = "open";

  constructor(
    private readonly board: Board,
    private readonly listener: ConnectionListener,
  ) {
    this.reader = new PacketReader(board.scanner, this);
    this.backlog = new Backlog(board.scanner);
  }

  get isBehind(): boolean {
    return !this.backlog.isEmpty;
  }

  open(settings: BrokerSettings, login: Login): void {
    try {
      const { mqtt } = this.board;
      if (!mqtt) throw new Error("there is no MQTT in safe mode, or on this host");
      const socket = (this.socket = mqtt.dial(settings, this));
      socket.onReadable = socket.onWritable = this.work.bind(this);
      socket.onClosed = this.fail.bind(this, "the broker closed the connection");
      this.client = new mqtt.Client(login, this);
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  publish(topic: string, payload: string | Uint8Array, retain = false): void {
    if (this.state === "over") return;
    try {
      const bytes = typeof payload === "string" ? new TextEncoder().encode(payload) : payload;
      this.client!.publish(topic, bytes, retain);
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  /** The `passing` ones only bring their retained messages. */
  subscribe(lasting: readonly string[], passing: readonly string[]): void {
    try {
      this.client!.subscribe([...lasting, ...passing]);
      this.client!.unsubscribe(passing);
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  /** Whether to stop reading. */
  pause(paused: boolean): void {
    if (this.state === "over") return;
    this.state = paused ? "paused" : "open";
    this.wake();
  }

  /** There may be something to send. */
  wake(): void {
    if (this.state === "over") return;
    this.timer ??= this.board.context.clock.after(0, () => {
      this.timer = undefined;
      this.work();
    });
  }

  send(bytes: Uint8Array): void {
    try {
      if (this.state !== "over") this.backlog.send(this.socket!, bytes);
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  loggedIn(): void {
    if (this.state !== "over") this.listener.onLoggedIn();
  }

  /** The caller may be in the middle of a packet or an action, so the rest is left to a new task. */
  fail(cause: unknown): void {
    if (this.state === "over") return;
    this.state = "over";
    this.timer?.cancel();
    this.timer = this.board.context.clock.after(0, () => {
      this.close();
      this.listener.onEnded(cause);
    });
  }

  close(): void {
    this.state = "over";
    this.timer?.cancel();
    orNull(() => this.client?.close());
    this.socket?.close();
    this.reader.clear();
    this.backlog.clear();
  }

  onControl(packet: Uint8Array): void {
    if (packet[0] === CONNACK && packet[3]) throw new Error(refusalOf(packet[3]));
    if (packet[0] === SUBACK && packet[4] === REFUSED_FILTER)
      throw new Error("the broker refused the subscription to this board's requests");
    this.client!.receive(packet);
    if (packet[0] === SUBACK) this.listener.onSubscribed();
  }

  onMessage(topic: string, payload: Uint8Array | undefined, isRetained: boolean): void {
    this.listener.onMessage(topic, payload, isRetained);
  }

  private work(): void {
    if (this.state === "over") return;
    const { clock } = this.board.context;
    const untilMs = clock.nowMs() + TURN_MS;
    try {
      this.backlog.flush(this.socket!);
      for (let count = 1; this.step(); count++)
        if (count === STEPS_PER_TURN || clock.nowMs() >= untilMs) return this.wake();
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  private step(): boolean {
    const { listener, state } = this;
    if (state === "over" || this.isBehind) return false;
    const mayRead = state === "open" && !listener.replies.isCrowded;
    const hasRead = mayRead && this.reader.step(this.socket!);
    return listener.replies.sendPart() || hasRead || listener.sendNews();
  }
}

function refusalOf(code: number): string {
  if (code === 4 || code === 5) return "the broker refused the user and password";
  return `the broker refused the connection with code ${code}`;
}
