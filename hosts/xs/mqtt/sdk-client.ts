import MQTTClient from "mqttclient";
import { KEEP_ALIVE_MS, type Login, type MqttClient, type Wire } from "../../../mcp/mqtt/host.js";
import { joinBytes } from "../../../mcp/transport/outbox.js";

/** The wire takes everything, and does the bounding. */
const ROOM_BYTES = 1 << 24;
/** A longer payload is not copied just to share a write with its header. */
const MAX_JOINED_BYTES = 1024;

interface SocketOptions {
  readonly owner: SdkClient;
  readonly onReadable: (count: number) => void;
  readonly onWritable: (count: number) => void;
}

/** The SDK's client on our wire. */
export class SdkClient implements MqttClient {
  /** The constructor of the socket sets it. */
  declare socket: WireSocket;
  private readonly client: MQTTClient;

  constructor(
    { id, user, password, will }: Login,
    readonly wire: Wire,
  ) {
    this.client = new MQTTClient({
      host: "wire",
      id,
      user,
      password,
      will: { ...will, retain: true },
      keepAlive: KEEP_ALIVE_MS,
      target: wire,
      dns: { io: NoResolver },
      socket: { io: WireSocket, owner: this },
      onControl,
      onError,
    });
    this.socket.onWritable!(ROOM_BYTES);
    this.socket.onWritable = undefined;
  }

  receive(packet: Uint8Array): void {
    const { socket } = this;
    socket.unread = [...packet];
    socket.onReadable(packet.length);
  }

  publish(topic: string, payload: Uint8Array, retain: boolean): void {
    this.client.write(payload, { topic, retain, id: 0 });
  }

  subscribe(filters: readonly string[]): void {
    this.request(MQTTClient.SUBSCRIBE, filters);
  }

  unsubscribe(filters: readonly string[]): void {
    this.request(MQTTClient.UNSUBSCRIBE, filters);
  }

  close(): void {
    this.client.close();
  }

  private request(operation: number, filters: readonly string[]): void {
    this.client.write(null, { operation, items: filters.map((topic) => ({ topic })) });
  }
}

function onControl(this: { target: Wire }, { operation }: { operation: number }): void {
  if (operation === MQTTClient.CONNACK) this.target.loggedIn();
}

/** The SDK gives no cause. A refused login never reaches it, which leaves these. */
function onError(this: { target: Wire }): void {
  this.target.fail("the broker fell silent, or broke the protocol");
}

class NoResolver {
  resolve({ onResolved }: { onResolved: () => void }): void {
    onResolved();
  }
}

/** As much of an ECMA-419 TCP socket as the client uses. */
class WireSocket {
  readonly onReadable: SocketOptions["onReadable"];
  onWritable: SocketOptions["onWritable"] | undefined;
  unread: number[] | undefined;
  private readonly wire: Wire;
  /** The start of the packet that is being written. */
  private head: Uint8Array | undefined;

  constructor({ owner, onReadable, onWritable }: SocketOptions) {
    owner.socket = this;
    this.wire = owner.wire;
    this.onReadable = onReadable;
    this.onWritable = onWritable;
  }

  read(): number | undefined {
    return this.unread?.shift();
  }

  write(bytes: Uint8Array, options?: { more?: boolean }): number {
    const { head } = this;
    const isLong = bytes.length > MAX_JOINED_BYTES;
    if (head && isLong) this.wire.send(head);
    const joined = head && !isLong ? joinBytes(head, bytes) : bytes;
    this.head = options?.more ? joined : undefined;
    if (!this.head) this.wire.send(joined);
    return ROOM_BYTES;
  }

  close(): void {}
}
