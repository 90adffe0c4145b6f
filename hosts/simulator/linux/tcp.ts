import { BROKEN, Descriptor, READABLE, WRITABLE } from "./descriptor.js";

/** lwIP's window and send buffer on the chip. */
const WINDOW_BYTES = 5744;

type Bytes = ArrayBufferLike | ArrayBufferView;

interface Options {
  from?: TCP;
  descriptor?: Descriptor;
  address?: string;
  port?: number;
  /** Always on here. */
  nodelay?: boolean;
  format?: "buffer" | "number";
  target?: unknown;
  onReadable?: (this: TCP, unreadBytes: number) => void;
  onWritable?: (this: TCP, roomBytes: number) => void;
  onError?: (this: TCP) => void;
}

/**
 * ECMA-419 TCP for the Linux simulator. The SDK's own looks at its sockets only every 20 ms, which is longer than a
 * whole volume change, and blocks the machine when a client stops reading.
 */
export default class TCP {
  format: "buffer" | "number";
  target: unknown;
  readonly #callbacks: Options;
  #descriptor: Descriptor | undefined;
  #unreadBytes = 0;
  #roomBytes = 0;
  /** The kernel would report the same unread bytes again, so wait for a read. */
  #paused = false;
  #broken = false;

  constructor(options: Options) {
    const { onReadable, onWritable, onError } = options;
    this.#callbacks = { onReadable, onWritable, onError };
    this.format = options.format ?? "buffer";
    this.target = options.target;
    const descriptor = (options.from ? options.from.handOver() : options.descriptor) ?? new Descriptor();
    if (options.address) descriptor.connect(options.address, options.port ?? 0);
    descriptor.owner = this;
    this.#descriptor = descriptor;
    this.watch();
  }

  get remoteAddress(): string | undefined {
    return this.#descriptor?.peerAddress;
  }

  read(wanted?: number | Bytes): number | ArrayBuffer | undefined {
    if (!this.#descriptor || this.#unreadBytes === 0) return undefined;
    const byteLength = this.format === "number" ? 1 : typeof wanted === "number" ? wanted : this.#unreadBytes;
    const into = typeof wanted === "object" ? wanted : new ArrayBuffer(byteLength);
    if (into.byteLength > this.#unreadBytes) throw new RangeError("more than is readable");
    if (this.#descriptor.receive(into) !== into.byteLength) this.#broken = true;
    this.#unreadBytes -= into.byteLength;
    this.#paused = false;
    this.watch();
    if (typeof wanted === "object") return into.byteLength;
    return this.format === "number" ? new Uint8Array(into as ArrayBuffer)[0] : (into as ArrayBuffer);
  }

  write(data: number | Bytes): number {
    const bytes = typeof data === "number" ? Uint8Array.of(data) : data;
    if (!this.#descriptor || bytes.byteLength > this.#roomBytes) throw new Error("would block");
    // A writable socket has a third of its buffer free, which is several windows, so a short send is a break.
    if (this.#descriptor.send(bytes) !== bytes.byteLength) this.#broken = true;
    this.#roomBytes -= bytes.byteLength;
    this.watch();
    return this.#roomBytes;
  }

  close(): void {
    this.handOver()?.close();
  }

  private handOver(): Descriptor | undefined {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    return descriptor;
  }

  private watch(): void {
    const conditions = (this.#paused ? 0 : READABLE) | (this.#roomBytes < WINDOW_BYTES ? WRITABLE : 0);
    this.#descriptor?.watch(conditions, this.#unreadBytes + 1);
  }

  /** For the descriptor. */
  onReady(descriptor: Descriptor, conditions: number): void {
    const unreadBytes = Math.min(WINDOW_BYTES, descriptor.unreadBytes);
    if (this.#broken || conditions & BROKEN || (conditions & READABLE && unreadBytes === 0)) {
      descriptor.watch(0, 1);
      return this.#callbacks.onError?.call(this);
    }
    if (conditions & WRITABLE) {
      this.#roomBytes = WINDOW_BYTES;
      this.#callbacks.onWritable?.call(this, WINDOW_BYTES);
    }
    if (conditions & READABLE && this.#descriptor) this.announce(descriptor);
    this.watch();
  }

  private announce(descriptor: Descriptor): void {
    const unreadBytes = Math.min(WINDOW_BYTES, descriptor.unreadBytes);
    this.#paused = unreadBytes > 0 && unreadBytes === this.#unreadBytes;
    if (unreadBytes === this.#unreadBytes) return;
    this.#unreadBytes = unreadBytes;
    this.#callbacks.onReadable?.call(this, unreadBytes);
  }
}
