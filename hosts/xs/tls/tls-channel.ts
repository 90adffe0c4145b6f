import Timer from "readback-mcp/timer";
import type { HttpsProfile } from "../../../drivers/audio/profile.js";
import type { Channel } from "../../../drivers/audio/stream/channel-exchange.js";
import { ActionError } from "../../../drivers/core/outcome.js";
import { TcpChannel } from "../socket/tcp-channel.js";

/** `rb_tls_state` of tls_session.h. */
const State = { busy: 0, wantsTurn: 1, wantsBytes: 2, open: 3, closed: 4, failed: 5 } as const;
const FEED_BYTES = 2048;
/** With its overhead, a record of this much fits the session's box. */
const RECORD_BYTES = 512;
/** How often the task that shakes hands is looked at. */
const POLL_MS = 4;

/**
 * TLS over a TCP connection, by Mbed TLS. The server's certificate must lead to a trusted authority,
 * be in date, and name the host.
 */
export class TlsChannel extends Native("xs_tls_destructor") implements Channel {
  readonly #tcp: TcpChannel;
  readonly #onChange: () => void;
  #unsent: Uint8Array | undefined;
  #timer: object | undefined;
  #isReleased = false;

  constructor(
    host: string,
    port: number,
    https: HttpsProfile | undefined,
    onChange: () => void,
    isDownload = true,
  ) {
    super();
    const authority = https?.authority ?? "";
    const refusal = native("xs_tls_open").call(this, host, authority) as string | undefined;
    if (refusal)
      throw new ActionError(refusal.includes("memory") ? "out_of_memory" : "unreachable", refusal);
    this.#onChange = onChange;
    try {
      this.#tcp = new TcpChannel(host, port, onChange, isDownload);
    } catch (thrown) {
      native("xs_tls_close").call(this);
      throw thrown;
    }
    this.#timer = Timer.set(this, 0);
  }

  /** Many servers close without TLS's own farewell, so that counts as in order too. */
  get isClosed(): boolean {
    return this.state === State.closed || (this.state === State.open && this.#tcp.isClosed);
  }

  private get state(): number {
    return native("xs_tls_state").call(this) as number;
  }

  /** Call it once. It is sent when the server has been authenticated. */
  send(bytes: Uint8Array): void {
    this.#unsent = bytes;
  }

  /** In place of `send`: takes what the socket has room for, and returns its count. */
  write(bytes: Uint8Array): number {
    let count = 0;
    if (this.#isReleased || !this.shakeHands()) return 0;
    while (count < bytes.length && this.state === State.open && !this.#tcp.isBehind) {
      const record = bytes.subarray(count, count + RECORD_BYTES);
      count += native("xs_tls_write").call(this, record) as number;
      this.flush();
    }
    return count;
  }

  /** It is also what moves the handshake on. */
  read(maxBytes: number): Uint8Array | undefined {
    if (this.#isReleased || !this.shakeHands()) return undefined;
    while (this.#unsent && this.state === State.open) {
      const count = native("xs_tls_write").call(this, this.#unsent) as number;
      this.#unsent = count < this.#unsent.length ? this.#unsent.subarray(count) : undefined;
      this.flush();
    }
    do {
      const buffer = native("xs_tls_read").call(this, maxBytes) as ArrayBuffer | undefined;
      if (buffer) return new Uint8Array(buffer);
      this.flush();
    } while (this.state === State.open && this.feed());
    return undefined;
  }

  close(): void {
    if (this.#isReleased) return;
    this.#isReleased = true;
    if (this.#timer) Timer.clear(this.#timer);
    this.#tcp.close();
    native("xs_tls_close").call(this);
  }

  /** Called by the timer. */
  fire(): void {
    this.#timer = undefined;
    this.#onChange();
  }

  /** False while it is not over. */
  private shakeHands(): boolean {
    const { state } = this;
    if (state !== State.busy) this.flush();
    if (state >= State.open) return true;
    if (state === State.wantsBytes && !this.feed()) {
      if (this.#tcp.isClosed) throw new Error("the connection closed during the TLS handshake");
      return false;
    }
    if (state !== State.busy) native("xs_tls_shake_hands").call(this);
    this.#timer ??= Timer.set(this, POLL_MS);
    return false;
  }

  private feed(): boolean {
    const bytes = this.#tcp.read(FEED_BYTES);
    if (bytes) native("xs_tls_feed").call(this, bytes);
    return bytes !== undefined;
  }

  /** Sends what the session has for the server, and throws if it has failed. */
  private flush(): void {
    const buffer = native("xs_tls_take_output").call(this) as ArrayBuffer | undefined;
    if (buffer) this.#tcp.send(new Uint8Array(buffer));
    if (this.state === State.failed) throw new Error(native("xs_tls_problem").call(this) as string);
  }
}
