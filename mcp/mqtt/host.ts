import type { Socket } from "../transport/socket.js";
import type { BrokerSettings } from "./settings.js";

/** Silence for one and a half of these ends a connection, on either side. */
export const KEEP_ALIVE_MS = 10_000;

export interface Login {
  readonly id: string;
  readonly user: string | undefined;
  readonly password: string | undefined;
  /** Retained. */
  readonly will: { readonly topic: string; readonly message: string };
}

/** What a host's socket and client call. No method throws. */
export interface Wire {
  /** It keeps no reference to the bytes. */
  send(bytes: Uint8Array): void;
  /** The broker has accepted the login. */
  loggedIn(): void;
  fail(cause: unknown): void;
}

/**
 * A host's MQTT 3.1.1 library, for one connection with a clean session. Everything has QoS 0, so no
 * broker keeps or repeats a command. Any method may throw.
 */
export interface MqttClient {
  /** One whole packet that is no PUBLISH. */
  receive(packet: Uint8Array): void;
  /** The payload is lent until the task's end at the latest. */
  publish(topic: string, payload: Uint8Array, retain: boolean): void;
  subscribe(filters: readonly string[]): void;
  unsubscribe(filters: readonly string[]): void;
  /** Without a DISCONNECT, so that the broker publishes the will. */
  close(): void;
}

export interface MqttHost {
  /** The socket may take no bytes until it is connected. May throw. */
  dial(settings: BrokerSettings, wire: Wire): Socket;
  readonly Client: new (login: Login, wire: Wire) => MqttClient;
  /** For settings that have no name. Without it, the profile's name is taken. */
  readonly defaultName?: string;
  /** Used at each start, whatever is stored. */
  readonly preset?: BrokerSettings;
}
