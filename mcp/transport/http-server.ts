import { Memory } from "../../drivers/core/memory.js";
import type { Grant } from "../../drivers/core/rights.js";
import { ConnectionPool, type PoolOptions } from "./connection-pool.js";
import { HttpConversation, type HttpRequest, type HttpService } from "./http-conversation.js";
import type { Socket } from "./socket.js";

export type HttpServerOptions = HttpService &
  Omit<PoolOptions, "memory"> & { readonly memory?: Memory };

/**
 * HTTP/1.1 on the sockets that it is given, within the limits of limits.ts.
 *
 * @example new HttpServer({ clock, log, handler: ({ path }) => ({ status: 200, body: path }) }).accept(socket);
 */
export class HttpServer {
  readonly #pool: ConnectionPool;

  constructor({
    admit,
    handler,
    needsNoPlace,
    memory = new Memory(),
    ...options
  }: HttpServerOptions) {
    const service = { admit, handler, needsNoPlace };
    this.#pool = new ConnectionPool(
      { ...options, memory },
      (connection) => new HttpConversation(connection, service),
    );
  }

  get connections(): number {
    return this.#pool.places.takenCount;
  }

  accept(socket: Socket): void {
    this.#pool.places.accept(socket);
  }

  /** Closes the connections of one token, but not the one whose request is being handled. */
  disconnect(grant: Grant, { body }: HttpRequest): void {
    for (const connection of this.#pool.places.all)
      if (connection.conversation?.grant === grant && connection.inbox !== body)
        connection.dismiss("revoked");
  }

  protected announce(text: string): void {
    for (const { conversation } of this.#pool.places.all) conversation?.announce(text);
  }

  /** Closes every connection. */
  close(): void {
    this.#pool.places.close();
  }
}
