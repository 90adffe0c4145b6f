import Net from "net";
import type { Channel } from "../../../drivers/audio/stream/channel-exchange.js";
import { TcpSocket } from "./socket.js";

/** An outgoing connection to a name or an address. */
export class TcpChannel implements Channel {
  #onChange: (() => void) | undefined;
  #socket: TcpSocket | undefined;
  #unsent: Uint8Array | undefined;
  #isConnected = false;
  #end: "closed" | Error | undefined;

  /** One that is no download takes in nothing ahead of its reader, and tells of room to `write`. */
  constructor(
    host: string,
    port: number,
    onChange: () => void,
    private readonly isDownload = true,
  ) {
    const name = host === "localhost" ? "127.0.0.1" : host;
    if (name.startsWith("[")) throw new Error("this device has no IPv6");
    this.#onChange = onChange;
    if (/^[\d.]+$/.test(name)) this.connect(name, port);
    else Net.resolve(name, this.onResolved.bind(this, port));
  }

  get isClosed(): boolean {
    return this.#end === "closed";
  }

  get isBehind(): boolean {
    return !this.#isConnected || this.#unsent !== undefined;
  }

  /** Takes what the socket has room for, and returns its count. */
  write(bytes: Uint8Array): number {
    if (this.#end instanceof Error) throw this.#end;
    return this.isBehind ? 0 : (this.#socket?.write(bytes) ?? 0);
  }

  /** What the socket has no room for is sent later. There is only one request, so that is bounded. */
  send(bytes: Uint8Array): void {
    const earlier = this.#unsent;
    this.#unsent = earlier ? new Uint8Array(earlier.length + bytes.length) : bytes;
    if (earlier) {
      this.#unsent.set(earlier);
      this.#unsent.set(bytes, earlier.length);
    }
    if (this.#isConnected) this.flush();
  }

  read(maxBytes: number): Uint8Array | undefined {
    if (this.#end instanceof Error) throw this.#end;
    return this.#socket?.read(maxBytes);
  }

  close(): void {
    this.#socket?.close();
    this.#socket = this.#unsent = this.#onChange = undefined;
  }

  private connect(address: string, port: number): void {
    const socket = (this.#socket = TcpSocket.connect(address, port, this.isDownload));
    socket.onReadable = this.#onChange;
    socket.onWritable = this.onWritable.bind(this);
    socket.onClosed = this.onClosed.bind(this);
  }

  private onResolved(port: number, _name: string, address: string | undefined): void {
    if (!this.#onChange) return;
    try {
      if (!address) throw new Error("its name has no IPv4 address in DNS");
      this.connect(address, port);
    } catch (thrown) {
      this.#end = thrown as Error;
      this.#onChange();
    }
  }

  private onWritable(): void {
    this.flush();
    if (!this.isDownload) this.#onChange?.();
  }

  private flush(): void {
    const unsent = this.#unsent;
    this.#isConnected = true;
    if (!unsent || !this.#socket) return;
    const count = this.#socket.write(unsent);
    this.#unsent = count < unsent.length ? unsent.subarray(count) : undefined;
  }

  /** It comes only after every byte that arrived has been read. */
  private onClosed(): void {
    const cause = this.#socket?.error;
    const what = this.#isConnected ? "the connection closed" : "the connection failed";
    this.#end = cause ? new Error(what, { cause }) : "closed";
    this.#onChange?.();
  }
}
