import { messageOf } from "../../../drivers/core/errors.js";
import type { Wire } from "../../../mcp/mqtt/host.js";
import { addressOf, type BrokerSettings } from "../../../mcp/mqtt/settings.js";
import type { Socket } from "../../../mcp/transport/socket.js";
import { TcpChannel } from "../socket/tcp-channel.js";
import { TlsChannel } from "../tls/tls-channel.js";

/** A connection to a broker. It tells the wire of its end, with the cause. */
export class BrokerSocket implements Socket {
  declare onReadable?: () => void;
  private readonly channel: TcpChannel | TlsChannel;

  constructor(
    settings: BrokerSettings,
    private readonly wire: Wire,
  ) {
    const { host, port, tls } = addressOf(settings);
    const { authority } = settings;
    const onChange = this.onChange.bind(this);
    try {
      this.channel = tls
        ? new TlsChannel(host, port, { authority }, onChange, false)
        : new TcpChannel(host, port, onChange, false);
    } catch (thrown) {
      throw new Error(causeOf(thrown));
    }
  }

  get remoteAddress(): string {
    return "";
  }

  read(maxBytes: number): Uint8Array | undefined {
    try {
      const bytes = this.channel.read(maxBytes);
      if (!bytes) this.checkOpen();
      return bytes;
    } catch (thrown) {
      this.wire.fail(causeOf(thrown));
      return undefined;
    }
  }

  write(bytes: Uint8Array): number {
    try {
      this.checkOpen();
      return this.channel.write(bytes);
    } catch (thrown) {
      this.wire.fail(causeOf(thrown));
      return 0;
    }
  }

  close(): void {
    this.channel.close();
  }

  private checkOpen(): void {
    if (this.channel.isClosed) throw new Error("the broker closed the connection");
  }

  /** The connection both writes and reads when it hears of either. */
  private onChange(): void {
    this.onReadable?.();
  }
}

/** The channels' words are those for a download. */
function causeOf(thrown: unknown): string {
  const [cause] = messageOf(thrown).split("; use an http");
  return cause.replace("HTTPS", "TLS").replace("audio.https.authority of the profile", "--mqtt-ca");
}
