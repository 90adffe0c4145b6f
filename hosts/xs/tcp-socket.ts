import TCP from "embedded:io/socket/tcp";
import type { Clock } from "../../drivers/clock.js";
import type { Socket } from "../../mcp/transport/socket.js";
import { guarded, type Log } from "../../drivers/errors.js";

const MAX_LINGERING = 3;
const LINGER_STEP_MS = 20;
const LINGER_STEPS = 50;
const DISCARD_BYTES = 512;

interface Shared {
  readonly clock: Clock;
  readonly log: Log;
  lingering: number;
}

/** An ECMA-419 TCP socket throws when asked for more than it last announced, so this keeps both counts. */
export class TcpSocket implements Socket {
  readonly remoteAddress: string;
  onReadable?: () => void;
  onWritable?: () => void;
  onClosed?: () => void;
  readonly #shared: Shared;
  #tcp: TCP | undefined;
  #unreadBytes = 0;
  #roomBytes = 0;
  #closing = false;
  #peerIsSending = false;

  /** Undefined if the peer has already gone. */
  static adopt(accepted: TCP | undefined, shared: Shared): TcpSocket | undefined {
    try {
      return accepted && new TcpSocket(accepted, shared);
    } catch {
      accepted?.close();
      return undefined;
    }
  }

  static #onReadable(this: TCP, unreadBytes: number): void {
    const socket = ownerOf(this);
    socket.#unreadBytes = unreadBytes;
    guarded(socket.#shared.log, () => (socket.#closing ? socket.discard() : socket.onReadable?.()));
  }

  static #onWritable(this: TCP, roomBytes: number): void {
    const socket = ownerOf(this);
    socket.#roomBytes = roomBytes;
    guarded(socket.#shared.log, () => socket.onWritable?.());
  }

  static #onError(this: TCP): void {
    const socket = ownerOf(this);
    socket.release();
    guarded(socket.#shared.log, () => socket.onClosed?.());
  }

  private constructor(accepted: TCP, shared: Shared) {
    this.#shared = shared;
    this.#tcp = new TCP({
      from: accepted,
      nodelay: true,
      // Shared callbacks and a target, because three closures would cost each connection fifty slots.
      target: this,
      // oxlint-disable unbound-method -- the SDK calls each with its socket as `this`
      onReadable: TcpSocket.#onReadable,
      onWritable: TcpSocket.#onWritable,
      onError: TcpSocket.#onError,
      // oxlint-enable unbound-method
    });
    // Only here: after a reset, lwIP's getter reads through a null pointer.
    this.remoteAddress = this.#tcp.remoteAddress ?? "";
  }

  read(maxBytes: number): Uint8Array | undefined {
    const count = Math.min(maxBytes, this.#unreadBytes);
    if (count <= 0) return undefined;
    this.#unreadBytes -= count;
    const buffer = this.#tcp?.read(count) as ArrayBuffer | undefined;
    return buffer && new Uint8Array(buffer);
  }

  write(bytes: Uint8Array): number {
    const count = Math.min(bytes.length, this.#roomBytes);
    if (count === 0 || !this.#tcp) return 0;
    try {
      // The SDK's typings say void. It is the room left, or undefined if the connection broke and `onError` follows.
      const roomBytes: unknown = this.#tcp.write(bytes.subarray(0, count));
      this.#roomBytes = typeof roomBytes === "number" ? roomBytes : 0;
      return count;
    } catch {
      // The room had shrunk or the connection had broken; `onWritable` or `onError` follows.
      this.#roomBytes = 0;
      return 0;
    }
  }

  /** Closing over unread bytes sends a reset, which drops the reply that says why. So wait until the peer is quiet. */
  close(): void {
    if (this.#closing) return;
    this.#closing = true;
    this.onReadable = this.onWritable = this.onClosed = undefined;
    this.discard();
    if (this.#shared.lingering === MAX_LINGERING) return this.release();
    this.#shared.lingering++;
    this.#peerIsSending = true;
    this.linger(LINGER_STEPS);
  }

  private linger(steps: number): void {
    if (this.#tcp && this.#peerIsSending && steps > 0) {
      this.#peerIsSending = false;
      this.#shared.clock.after(LINGER_STEP_MS, () => this.linger(steps - 1));
    } else {
      this.#shared.lingering--;
      this.release();
    }
  }

  private discard(): void {
    while (this.read(DISCARD_BYTES)) this.#peerIsSending = true;
  }

  private release(): void {
    this.#tcp?.close();
    this.#tcp = undefined;
  }
}

function ownerOf(tcp: TCP): TcpSocket {
  return (tcp as TCP & { target: TcpSocket }).target;
}
