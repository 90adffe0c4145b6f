import Listener from "embedded:io/socket/listener";
import type { Clock } from "../../drivers/clock.js";
import type { Socket } from "../../mcp/transport/socket.js";
import { guarded, type Log } from "../../drivers/errors.js";
import { TcpSocket } from "./tcp-socket.js";

/** Listens for as long as the machine runs. Returns the port, which the system picks if `port` is 0. */
export function listen(port: number, accept: (socket: Socket) => void, clock: Clock, log: Log): number {
  const shared = { clock, log, lingering: 0 };
  const acceptOne = (): void => {
    const socket = TcpSocket.adopt(listener.read(), shared);
    if (socket) accept(socket);
  };
  const listener: Listener = new Listener({
    port,
    // On the chip, a read with no connection pending leaks a socket.
    onReadable: (pending) => {
      for (let index = 0; index < pending; index++) guarded(log, acceptOne);
    },
  });
  return listener.port;
}
