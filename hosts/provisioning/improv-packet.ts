/**
 * The wire format of Improv Wi-Fi over serial (improv-wifi.com/serial), for both the board and its
 * client.
 */

export const PACKET = { state: 1, error: 2, command: 3, result: 4 } as const;
export const STATE = { ready: 2, provisioning: 3, provisioned: 4 } as const;
export const ERROR = {
  none: 0,
  invalidPacket: 1,
  unknownCommand: 2,
  unableToConnect: 3,
  other: 0xff,
} as const;
/**
 * Those from 0xf0 are ours, far from the numbers that Improv assigns.
 */
export const COMMAND = {
  wifi: 1,
  state: 2,
  info: 3,
  scan: 4,
  networkState: 7,
  reset: 0xf0,
  profile: 0xf8,
  broker: 0xf1,
} as const;
/** The first string of a `broker` command. After `first` and `more` comes a piece of its JSON. */
export const BROKER_STEP = {
  first: "first",
  more: "more",
  store: "store",
  erase: "erase",
  state: "state",
} as const;
/**
 * Improv's errors are bare numbers, so the board writes the cause before each, as a line of its
 * log.
 */
export const CAUSE_PREFIX = "improv: ";

/** The last character is the protocol's version. */
const HEADER = "IMPROV\x01";
const TYPE_AT = HEADER.length;
const LENGTH_AT = TYPE_AT + 1;
const DATA_AT = LENGTH_AT + 1;
const MAX_DATA_BYTES = 255;
const LINE_FEED = 0x0a;
/**
 * Clients ask again after a second, and that request must not be taken for the rest of a packet
 * that broke off.
 */
const MAX_PAUSE_MS = 500;

export interface Packet {
  readonly type: number;
  /** Undefined if the checksum was wrong. */
  readonly data?: Uint8Array;
}

/** Between line feeds, because clients look for a packet only at the start of a line of the log. */
export function encodePacket(type: number, data: ArrayLike<number>): Uint8Array {
  if (data.length > MAX_DATA_BYTES)
    throw new RangeError(`${data.length} bytes do not fit in an Improv packet`);
  const line = new Uint8Array(DATA_AT + data.length + 3).fill(LINE_FEED);
  const packet = line.subarray(1, -1);
  packet.set(new TextEncoder().encode(HEADER));
  packet[TYPE_AT] = type;
  packet[LENGTH_AT] = data.length;
  packet.set(data, DATA_AT);
  packet[packet.length - 1] = checksum(packet.subarray(0, -1));
  return line;
}

/** A command or its result: both are the command's number and a list of strings. */
export function encodeRpc(type: number, command: number, strings: readonly string[]): Uint8Array {
  const fields = strings.map((text) => new TextEncoder().encode(text));
  const data = new Uint8Array(fields.reduce((total, field) => total + 1 + field.length, 2));
  data[0] = command;
  data[1] = data.length - 2;
  let at = 2;
  for (const field of fields) {
    data[at] = field.length;
    data.set(field, at + 1);
    at += 1 + field.length;
  }
  return encodePacket(type, data);
}

/**
 * The strings of a command or result, or undefined if its lengths do not add up or one is not
 * UTF-8.
 */
export function decodeStrings(data: Uint8Array): string[] | undefined {
  if (data[1] !== data.length - 2) return undefined;
  const strings: string[] = [];
  for (let at = 2; at < data.length; at += 1 + data[at]) {
    const field = data.subarray(at + 1, at + 1 + data[at]);
    if (field.length < data[at]) return undefined;
    try {
      strings.push(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(field));
    } catch {
      return undefined;
    }
  }
  return strings;
}

/** Picks packets out of a stream that also carries a log, typing and noise. */
export class PacketReader {
  readonly #bytes = new Uint8Array(DATA_AT + MAX_DATA_BYTES);
  readonly #onPacket: (packet: Packet) => void;
  #length = 0;
  #lastByteMs = 0;

  constructor(onPacket: (packet: Packet) => void) {
    this.#onPacket = onPacket;
  }

  push(bytes: Uint8Array, nowMs: number): void {
    if (bytes.length === 0) return;
    if (nowMs - this.#lastByteMs > MAX_PAUSE_MS) this.#length = 0;
    this.#lastByteMs = nowMs;
    for (let index = 0; index < bytes.length; index++) this.take(bytes[index]);
  }

  private take(byte: number): void {
    if (this.#length < HEADER.length && byte !== HEADER.charCodeAt(this.#length)) {
      this.#length = 0;
      if (byte !== HEADER.charCodeAt(0)) return;
    }
    if (this.#length < DATA_AT || this.#length < DATA_AT + this.#bytes[LENGTH_AT]) {
      this.#bytes[this.#length++] = byte;
      return;
    }
    const packet = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    this.#onPacket({
      type: packet[TYPE_AT],
      data: byte === checksum(packet) ? packet.slice(DATA_AT) : undefined,
    });
  }
}

function checksum(bytes: Uint8Array): number {
  return bytes.reduce((sum, byte) => sum + byte, 0) & 0xff;
}
