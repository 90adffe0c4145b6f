import { connect as connectPlainly, isIP, type Socket } from "node:net";
import { Duplex } from "node:stream";
import { connect as connectSecurely } from "node:tls";
import { MqttClient as Library } from "mqtt";
import {
  KEEP_ALIVE_MS,
  type Login,
  type MqttClient,
  type MqttHost,
  type Wire,
} from "../../mcp/mqtt/host.js";
import { addressOf, type BrokerSettings } from "../../mcp/mqtt/settings.js";
import { StreamSocket } from "./stream-socket.js";

/** With an `authority`, only that one is trusted. */
export function connectToBroker(settings: BrokerSettings): Socket {
  const { port, tls, host: inUrl } = addressOf(settings);
  const host = inUrl.replace(/^\[|]$/g, "");
  const servername = isIP(host) ? undefined : host;
  const socket = tls
    ? connectSecurely({ host, port, servername, ca: settings.authority })
    : connectPlainly({ host, port });
  return socket.setNoDelay();
}

class NodeClient implements MqttClient {
  readonly #stream: Duplex;
  readonly #library: Library;

  constructor({ id, user, password, will }: Login, wire: Wire) {
    this.#stream = new Duplex({
      read() {},
      writev(chunks, done) {
        wire.send(Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer)));
        done();
      },
    });
    this.#library = new Library(() => this.#stream, {
      protocolVersion: 4,
      clientId: id,
      username: user,
      password,
      will: { topic: will.topic, payload: Buffer.from(will.message), retain: true, qos: 0 },
      keepalive: KEEP_ALIVE_MS / 1000,
      // Otherwise a board that keeps publishing would never find that nothing comes back.
      reschedulePings: false,
      reconnectPeriod: 0,
      writeCache: false,
    });
    this.#library.on("connect", () => wire.loggedIn()).on("error", (error) => wire.fail(error));
  }

  receive(packet: Uint8Array): void {
    this.#stream.push(packet);
  }

  publish(topic: string, payload: Uint8Array, retain: boolean): void {
    this.#library.publish(topic, Buffer.from(payload), { retain });
  }

  subscribe(filters: readonly string[]): void {
    this.#library.subscribe([...filters]);
  }

  unsubscribe(filters: readonly string[]): void {
    this.#library.unsubscribe([...filters]);
  }

  close(): void {
    this.#library.end(true);
  }
}

export const nodeMqtt: MqttHost = {
  dial(settings, wire) {
    const socket = connectToBroker(settings).on("error", (error) => wire.fail(error));
    return new StreamSocket(socket, settings.url);
  },
  Client: NodeClient,
};
