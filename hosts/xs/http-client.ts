import { ChannelExchange, portOf } from "../../drivers/audio/stream/channel-exchange.js";
import type { HttpClient } from "../../drivers/audio/stream/http-client.js";
import { TcpChannel } from "./socket/tcp-channel.js";
import { TlsChannel } from "./tls/tls-channel.js";

export const httpClient: HttpClient = {
  get: (url, onChange, https) =>
    new ChannelExchange(url, onChange, (request, onReadable) => {
      const [host, port] = [url.hostname, portOf(url)];
      const channel =
        url.protocol === "https:"
          ? new TlsChannel(host, port, https, onReadable)
          : new TcpChannel(host, port, onReadable);
      channel.send(request);
      return channel;
    }),
};
