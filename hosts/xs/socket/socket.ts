import { messageOf, type Log } from "../../../drivers/core/errors.js";
import type { Socket } from "../../../mcp/transport/socket.js";

/** `rb_event` of net.h. */
const READABLE = 0;
const WRITABLE = 1;

/** Before the connections that are open have their turn again. */
const ACCEPTS_A_TURN = 4;

/** An open one is never collected. It closes when its machine is deleted. */
abstract class NativeSocket extends Native("xs_socket_destructor") {
  close(): void {
    native("xs_socket_close").call(this);
  }

  /** Called from C, which an exception must not reach. */
  onSocketEvent(event: number, log: Log | undefined): void {
    try {
      this.handle(event);
    } catch (thrown) {
      (log ?? trace)(`internal error on a socket: ${messageOf(thrown)}`);
    }
  }

  protected abstract handle(event: number): void;
}

/** It costs two slots, and one more for each handler that is set. */
export class TcpSocket extends NativeSocket implements Socket {
  declare onReadable?: () => void;
  declare onWritable?: () => void;
  declare onClosed?: () => void;

  /**
   * `onWritable` follows once it is connected. `onClosed` waits until every byte has been read. May
   * throw.
   */
  static connect(address: string, port: number, isDownload = true): TcpSocket {
    const socket = new TcpSocket();
    native("xs_socket_connect").call(socket, address, port, isDownload);
    return socket;
  }

  get remoteAddress(): string {
    return native("xs_socket_remote_address").call(this) as string;
  }

  /** After `onClosed`: why the connection broke, or undefined if the peer closed it in order. */
  get error(): string | undefined {
    return native("xs_socket_error").call(this) as string | undefined;
  }

  read(maxBytes: number): Uint8Array | undefined {
    const buffer = native("xs_socket_read").call(this, maxBytes) as ArrayBuffer | undefined;
    return buffer && new Uint8Array(buffer);
  }

  write(bytes: Uint8Array): number {
    return native("xs_socket_write").call(this, bytes) as number;
  }

  protected handle(event: number): void {
    if (event === READABLE) this.onReadable?.();
    else if (event === WRITABLE) this.onWritable?.();
    else this.onClosed?.();
  }
}

/**
 * On every interface of the chip, and on loopback alone in the simulator. Closing it leaves its
 * connections open.
 */
export class Listener extends NativeSocket {
  readonly #accept: (socket: Socket) => void;

  /**
   * With `port` 0 the system picks one. `log` gets what any handler of this machine's sockets
   * throws.
   */
  constructor(port: number, accept: (socket: Socket) => void, log: Log) {
    super();
    this.#accept = accept;
    native("xs_socket_set_log").call(undefined, log);
    native("xs_socket_listen").call(this, port);
  }

  get port(): number {
    return native("xs_socket_port").call(this) as number;
  }

  protected handle(): void {
    for (let count = 0; count < ACCEPTS_A_TURN; count++) {
      const socket = new TcpSocket();
      if (!native("xs_socket_accept").call(socket, this)) return;
      try {
        this.#accept(socket);
      } catch (thrown) {
        socket.close();
        throw thrown;
      }
    }
  }
}

export interface Datagram {
  readonly buffer: ArrayBuffer;
  readonly address: string;
  readonly port: number;
}

/** UDP in a multicast group, on the interface whose address is `local`. */
export class MulticastSocket extends NativeSocket {
  readonly #onDatagram: (datagram: Datagram) => void;

  constructor(
    group: string,
    local: string,
    port: number,
    onDatagram: (datagram: Datagram) => void,
  ) {
    super();
    this.#onDatagram = onDatagram;
    native("xs_socket_join").call(this, group, local, port);
  }

  send(bytes: Uint8Array, address: string, port: number): void {
    native("xs_socket_send").call(this, bytes, address, port);
  }

  protected handle(): void {
    const datagram = native("xs_socket_receive").call(this) as Datagram | undefined;
    if (datagram) this.#onDatagram(datagram);
  }
}
