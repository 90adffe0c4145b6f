import type { MqttHost } from "../../../mcp/mqtt/host.js";
import { BrokerSocket } from "./broker-socket.js";
import { SdkClient } from "./sdk-client.js";

export const xsMqtt: MqttHost = {
  dial: (settings, wire) => new BrokerSocket(settings, wire),
  Client: SdkClient,
};
