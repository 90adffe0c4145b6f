import { MAX_MESSAGE_BYTES, SMALL_MESSAGE_BYTES } from "../../drivers/core/limits.js";
import type { Scanner } from "../scanner/scanner.js";
import type { Socket } from "../transport/socket.js";
import { MAX_PACKET_BYTES, MAX_TOPIC_BYTES } from "./limits.js";

const PUBLISH = 3;
const RETAIN = 0x01;
const QOS_AND_DUPLICATE = 0x0e;
/** Longer than any acknowledgement of what this client sends. */
const MAX_CONTROL_BYTES = 16;
const MAX_LENGTH_BYTES = 4;

export interface PacketListener {
  /** A packet that is no PUBLISH, with its two bytes of header. */
  onControl(packet: Uint8Array): void;
  /** The payload is lent until this returns. It is undefined if it was too large to be kept. */
  onMessage(topic: string, payload: Uint8Array | undefined, isRetained: boolean): void;
}

/**
 * Splits what a broker sends into packets, and bounds each before it is buffered. The libraries do
 * not: Node's keeps a packet of any size, and the SDK's a topic of any size. The SDK's also hides
 * the retain flag, and loses its place at an empty message.
 */
export class PacketReader {
  /** The first byte of the packet that is being read, or -1. */
  private first = -1;
  private length = 0;
  /** -1 once the length is whole. */
  private lengthBytes = 0;
  private readCount = 0;
  /** For a packet that comes in pieces: as much of it as is kept. */
  private borrowed: Uint8Array | undefined;

  constructor(
    private readonly scanner: Scanner,
    private readonly listener: PacketListener,
  ) {}

  /** Reads at most one packet, and never beyond its end. False if the socket has no more. */
  step(socket: Socket): boolean {
    while (this.lengthBytes >= 0) {
      const bytes = socket.read(1);
      if (!bytes) return false;
      this.takeHeader(bytes[0]);
    }
    const missing = this.length - this.readCount;
    const bytes =
      missing > 0 ? socket.read(Math.min(missing, SMALL_MESSAGE_BYTES)) : new Uint8Array(0);
    if (!bytes) return false;
    const body = bytes.length === this.length ? bytes : this.keep(bytes);
    this.readCount += bytes.length;
    if (this.readCount < this.length) return true;
    try {
      if (this.first >> 4 === PUBLISH) this.deliver(body);
      else this.listener.onControl(Uint8Array.of(this.first, this.length, ...body));
    } finally {
      this.clear();
    }
    return true;
  }

  clear(): void {
    if (this.borrowed) this.scanner.giveBack(this.borrowed);
    this.borrowed = undefined;
    this.first = -1;
    this.length = this.lengthBytes = this.readCount = 0;
  }

  private takeHeader(byte: number): void {
    if (this.first < 0) {
      this.first = byte;
      return;
    }
    this.length += (byte & 0x7f) << (7 * this.lengthBytes++);
    if (byte < 0x80) this.lengthBytes = -1;
    const isTooLong = this.first >> 4 !== PUBLISH && this.length > MAX_CONTROL_BYTES;
    if (isTooLong || this.lengthBytes === MAX_LENGTH_BYTES)
      throw new Error("what answers there does not speak MQTT");
  }

  private keep(bytes: Uint8Array): Uint8Array {
    const { scanner, length, readCount } = this;
    const kept = (this.borrowed ??=
      (length <= MAX_PACKET_BYTES ? scanner.borrow(length) : undefined) ??
      scanner.borrow(Math.min(length, 2 + MAX_TOPIC_BYTES)));
    if (!kept) throw new Error("there was no memory for a message");
    if (readCount < kept.length) kept.set(bytes.subarray(0, kept.length - readCount), readCount);
    return kept;
  }

  private deliver(body: Uint8Array): void {
    const { first, length } = this;
    if (first & QOS_AND_DUPLICATE) throw new Error("the broker used a QoS that was not asked for");
    const topicEnd = 2 + ((body[0] << 8) | body[1]);
    if (topicEnd > body.length || topicEnd > 2 + MAX_TOPIC_BYTES) return;
    const topic = new TextDecoder().decode(body.subarray(2, topicEnd));
    const isWhole = body.length === length && length - topicEnd <= MAX_MESSAGE_BYTES;
    const payload = isWhole ? body.subarray(topicEnd) : undefined;
    this.listener.onMessage(topic, payload, (first & RETAIN) !== 0);
  }
}
