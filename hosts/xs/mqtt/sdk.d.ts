/** The SDK's ECMA-419 MQTT client. Its own manifest would bring every module of `io` with it. */
declare module "mqttclient" {
  export default class MQTTClient {
    static readonly CONNACK: number;
    static readonly SUBSCRIBE: number;
    static readonly UNSUBSCRIBE: number;
    constructor(options: object);
    write(data: Uint8Array | null, options: object): number;
    close(): void;
  }
}
