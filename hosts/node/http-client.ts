import { readFileSync } from "node:fs";
import net, { type Socket } from "node:net";
import tls from "node:tls";
import {
  ChannelExchange,
  portOf,
  type Channel,
} from "../../drivers/audio/stream/channel-exchange.js";
import type { HttpClient } from "../../drivers/audio/stream/http-client.js";
import { orNull } from "../../drivers/core/errors.js";

export const httpClient: HttpClient = {
  get: (url, onChange, https) =>
    new ChannelExchange(
      url,
      onChange,
      (request, onReadable) =>
        new SocketChannel(connect(url, https?.authority), request, onReadable),
    ),
};

function connect(url: URL, authority: string | undefined): Socket {
  const target = { host: url.hostname.replace(/^\[|\]$/g, ""), port: portOf(url) };
  if (url.protocol === "http:") return net.connect(target);
  const servername = net.isIP(target.host) ? undefined : target.host;
  return tls.connect({ ...target, servername, ca: authority && authoritiesWith(authority) });
}

/** A list of one's own replaces all of Node's. */
function authoritiesWith(authority: string): string[] {
  const extra = orNull(() => readFileSync(process.env.NODE_EXTRA_CA_CERTS ?? "", "utf8"));
  return [...tls.rootCertificates, authority, ...(extra ? [extra] : [])];
}

class SocketChannel implements Channel {
  readonly #socket: Socket;
  /** Kept here, because a socket that breaks drops what it holds. */
  #unread: Buffer = Buffer.alloc(0);
  #end: "closed" | Error | undefined;

  constructor(socket: Socket, request: Uint8Array, onChange: () => void) {
    this.#socket = socket;
    const onEnd = (end: "closed" | Error): void => {
      this.#end ??= end;
      onChange();
    };
    socket.on("data", (bytes: Buffer) => {
      this.#unread = Buffer.concat([this.#unread, bytes]);
      socket.pause();
      onChange();
    });
    socket.on("end", () => onEnd("closed"));
    // When every address of a name refuses, the error has only a code.
    socket.on("error", ({ message, code }: NodeJS.ErrnoException) =>
      onEnd(new Error(message || code)),
    );
    socket.write(request);
  }

  get isClosed(): boolean {
    return this.#end === "closed" && this.#unread.length === 0;
  }

  read(maxBytes: number): Uint8Array | undefined {
    const bytes = this.#unread.subarray(0, maxBytes);
    this.#unread = this.#unread.subarray(bytes.length);
    if (this.#unread.length === 0) this.#socket.resume();
    if (bytes.length > 0) return bytes;
    if (this.#end instanceof Error) throw this.#end;
    return undefined;
  }

  close(): void {
    for (const event of ["data", "end", "error"]) this.#socket.removeAllListeners(event);
    this.#socket.on("error", () => {}).destroy();
  }
}
