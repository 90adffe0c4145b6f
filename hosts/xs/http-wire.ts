import TCP from "embedded:io/socket/tcp";
import type { ByteSource } from "./http-reply.js";

/** An outgoing TCP connection, in the shape that the SDK's TLS session expects: whoever reads lowers `readable`. */
export class Wire {
  readable = 0;
  writable = 0;
  /** Only after every byte that arrived has been read. */
  isClosed = false;
  readonly #onChange: () => void;
  #tcp: TCP | undefined;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  connect(address: string, port: number): void {
    this.#tcp = new TCP({
      address,
      port,
      onReadable: (unreadBytes) => {
        this.readable = unreadBytes;
        this.#onChange();
      },
      onWritable: (roomBytes) => {
        this.writable = roomBytes;
        this.#onChange();
      },
      onError: () => {
        this.close();
        this.#onChange();
      },
    });
  }

  read(into: Uint8Array): void {
    this.#tcp?.read(into);
  }

  write(bytes: Uint8Array): number {
    return (this.#tcp?.write(bytes) as number | undefined) ?? 0;
  }

  close(): void {
    this.#tcp?.close();
    this.#tcp = undefined;
    this.readable = this.writable = 0;
    this.isClosed = true;
  }
}

export interface Channel extends ByteSource {
  readonly isClosed: boolean;
  /** False until the connection is ready for it. */
  send(text: string): boolean;
}

export class PlainChannel implements Channel {
  readonly #wire: Wire;

  constructor(wire: Wire) {
    this.#wire = wire;
  }

  get isClosed(): boolean {
    return this.#wire.isClosed;
  }

  send(text: string): boolean {
    if (this.#wire.writable === 0) return false;
    this.#wire.write(new TextEncoder().encode(text));
    return true;
  }

  read(maxBytes: number): Uint8Array | undefined {
    if (this.#wire.readable === 0) return undefined;
    const bytes = new Uint8Array(Math.min(maxBytes, this.#wire.readable));
    this.#wire.readable -= bytes.length;
    this.#wire.read(bytes);
    return bytes;
  }
}

interface TlsSession {
  /** -1 while it is the server's turn. */
  readonly handshakeProcess: number;
  readonly alert?: object;
  initiateHandshake(): void;
  /** Takes one step. True once the handshake is over, as it also is after an alert. */
  handshake(wire: Wire): boolean;
  /** One record's plain text; null after an alert. */
  read(wire: Wire): Uint8Array | null | undefined;
  write(wire: Wire, bytes: Uint8Array): void;
}

export type TlsSessionClass = new (options: {
  serverName: string;
  protocolVersion: number;
  cache: boolean;
}) => TlsSession;

const TLS_1_2 = 0x303;

/** Drives the SDK's TLS session itself, because the SDK's TLS socket lets the session's errors escape from timers. */
export class SecureChannel implements Channel {
  readonly #wire: Wire;
  readonly #session: TlsSession;
  #record: Uint8Array | undefined;

  constructor(wire: Wire, Session: TlsSessionClass, serverName: string) {
    this.#wire = wire;
    this.#session = new Session({ serverName, protocolVersion: TLS_1_2, cache: false });
    this.#session.initiateHandshake();
  }

  get isClosed(): boolean {
    return this.#wire.isClosed || this.#session.alert !== undefined;
  }

  send(text: string): boolean {
    if (this.#wire.writable === 0 || !this.shakeHands()) return false;
    this.#session.write(this.#wire, new TextEncoder().encode(text));
    return true;
  }

  read(maxBytes: number): Uint8Array | undefined {
    while (!this.#record?.length) {
      this.#record = this.#session.read(this.#wire) ?? undefined;
      if (!this.#record) return undefined;
    }
    const bytes = this.#record.subarray(0, maxBytes);
    this.#record = this.#record.subarray(bytes.length);
    return bytes;
  }

  /** False while it waits for the server. */
  private shakeHands(): boolean {
    const session = this.#session;
    try {
      while (!session.handshake(this.#wire)) {
        if (session.handshakeProcess === -1 && this.#wire.readable === 0) return false;
      }
    } catch (cause) {
      throw new Error("the TLS 1.2 handshake failed", { cause });
    }
    return !session.alert;
  }
}
