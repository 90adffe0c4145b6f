import { once } from "node:events";
import { createServer, isIP, type AddressInfo } from "node:net";
import type { Socket } from "../../mcp/transport/socket.js";
import { StreamSocket } from "./stream-socket.js";

export interface Listening {
  readonly port: number;
  close(): void;
}

export async function listen(
  host: string,
  port: number,
  accept: (socket: Socket) => void,
): Promise<Listening> {
  const server = createServer({ noDelay: true }, (connection) =>
    accept(new StreamSocket(connection, connection.remoteAddress ?? "")),
  );
  await once(server.listen(port, host), "listening");
  return { port: (server.address() as AddressInfo).port, close: () => server.close() };
}

/** As a URL names an address that is listened on. */
export function reachableAs(address: string): string {
  if (address === "0.0.0.0" || address === "::") return "127.0.0.1";
  return isIP(address) === 6 ? `[${address}]` : address;
}
