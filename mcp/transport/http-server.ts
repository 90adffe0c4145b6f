import { ConnectionPool, type PoolOptions } from "./connection-pool.js";
import { HttpConversation, type HttpService } from "./http-conversation.js";
import type { Socket } from "./socket.js";

/**
 * HTTP/1.1 on the sockets that it is given, within the limits of limits.ts.
 *
 * @example new HttpServer({ clock, log, handler: ({ path }) => ({ status: 200, body: path }) }).accept(socket);
 */
export class HttpServer {
  readonly #service: HttpService;
  readonly #pool: ConnectionPool;

  constructor(options: HttpService & PoolOptions) {
    this.#service = options;
    this.#pool = new ConnectionPool(options);
  }

  get connections(): number {
    return this.#pool.count;
  }

  accept(socket: Socket): void {
    this.#pool.accept(socket, (connection) => new HttpConversation(connection, this.#service));
  }

  /** Closes every connection. */
  close(): void {
    this.#pool.close();
  }
}
