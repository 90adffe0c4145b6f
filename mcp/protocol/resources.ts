import type { Clock, Timer } from "../../drivers/core/clock.js";
import {
  MAX_SUBSCRIPTIONS_PER_CLIENT,
  ROOM_FOR_OTHERS,
  ROOM_TO_KEEP_ABSENT,
  NOTHING,
  SUBSCRIPTION,
} from "../../drivers/core/limits.js";
import type { Listeners } from "../../drivers/core/listeners.js";
import { textBytesOf, type Memory } from "../../drivers/core/memory.js";
import type { Client, Exchange } from "./exchange.js";
import { INVALID_REQUEST, notificationText, resultText, RpcError, type Id } from "./json-rpc.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import type { Grant } from "../../drivers/core/rights.js";

export const COALESCE_MS = 100;
export const TOOLS_CHANGED = "notifications/tools/list_changed";

export interface Resource {
  readonly uri: string;
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly mimeType: string;
  /** Text, or base64 if the resource is `binary`. */
  read(grant: Grant): string;
  readonly binary?: boolean;
  /** May fire as often as it likes. Without it, the resource takes no subscription. */
  readonly changed?: Pick<Listeners, "add">;
}

interface Subscription {
  readonly client: Client;
  readonly uris: readonly string[];
  /** Changed, and the client not yet told. */
  stale: readonly string[];
  /**
   * The open `subscriptions/listen` request. Without one, notifications go to the client's stream.
   */
  readonly listen?: { readonly id: Id; readonly exchange: Exchange; readonly tools?: true };
}

/**
 * Tells clients of changes, at most once in `COALESCE_MS`. One that is behind with its reading is
 * told later.
 */
export class Subscriptions {
  /** Ends the subscriptions of one other client that has no stream. False if there is none. */
  declare forgetAbsent?: (asker: Client) => boolean;
  readonly #clock: Clock;
  readonly #memory: Memory;
  #all: readonly Subscription[] = [];
  #timer: Timer | undefined;

  constructor(resources: readonly Resource[], clock: Clock, memory: Memory) {
    this.#clock = clock;
    this.#memory = memory;
    for (const { uri, changed } of resources) changed?.add(() => this.#changed(uri));
  }

  subscribe(client: Client, uri: string): void {
    this.unsubscribe(client, uri);
    this.add({ client, uris: [uri], stale: [] });
  }

  unsubscribe(client: Client, uri: unknown): void {
    this.remove((each) => each.client === client && !each.listen && each.uris[0] === uri);
  }

  listen(id: Id, uris: readonly string[], exchange: Exchange, tools?: true): void {
    const listen = tools ? { id, exchange, tools } : { id, exchange };
    this.add({ client: exchange.client, uris, stale: [], listen });
    const resourceSubscriptions = uris.length > 0 ? uris : undefined;
    const notifications = { toolsListChanged: tools, resourceSubscriptions };
    exchange.notify(
      notificationText("notifications/subscriptions/acknowledged", {
        _meta: tag(id),
        notifications,
      }),
    );
  }

  cancel(client: Client, id: unknown): void {
    const ended = this.remove(
      (each) => each.client === client && each.listen !== undefined && each.listen.id === id,
    );
    for (const { listen } of ended) listen?.exchange.finish(undefined, "cancelled");
  }

  countFor(client: Client): number {
    return this.#all.filter((each) => each.client === client).length;
  }

  isListening(exchange: Exchange): boolean {
    return this.#all.some((each) => each.listen?.exchange === exchange);
  }

  abandon(exchange: Exchange): void {
    this.remove((each) => each.listen?.exchange === exchange);
  }

  forget(client: Client): void {
    this.remove((each) => each.client === client && !each.listen);
  }

  announceNewTools(): void {
    for (const { listen } of this.#all)
      if (listen?.tools)
        listen.exchange.notify(notificationText(TOOLS_CHANGED, { _meta: tag(listen.id) }));
  }

  endAll(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
    for (const { listen } of this.remove(() => true)) {
      listen?.exchange.finish(
        resultText(listen.id, { resultType: "complete", _meta: tag(listen.id) }),
      );
    }
  }

  private add(subscription: Subscription): void {
    // An anonymous client needs a connection for each subscription, which is bound enough.
    const { client, listen } = subscription;
    const count = this.countFor(client);
    if (!client.anonymous && count >= MAX_SUBSCRIPTIONS_PER_CLIENT) {
      throw new RpcError(
        INVALID_REQUEST,
        `a client may hold at most ${MAX_SUBSCRIPTIONS_PER_CLIENT} subscriptions`,
      );
    }
    // A session's subscriptions outlast its client, and would pile up until nothing else fits.
    while (!this.#memory.fits(SUBSCRIPTION, 0, ROOM_TO_KEEP_ABSENT))
      if (!this.forgetAbsent?.(client)) break;
    if (
      !this.#memory.fits(
        SUBSCRIPTION,
        textBytesOf(listen?.id),
        count === 0 ? NOTHING : ROOM_FOR_OTHERS,
      )
    ) {
      throw new RpcError(
        INVALID_REQUEST,
        "the device has no memory for another subscription just now",
      );
    }
    this.#memory.take(SUBSCRIPTION, textBytesOf(listen?.id));
    this.#all = [...this.#all, subscription];
  }

  private remove(matches: (subscription: Subscription) => boolean): Subscription[] {
    const removed = this.#all.filter(matches);
    this.#all = this.#all.filter((each) => !removed.includes(each));
    for (const { listen } of removed) this.#memory.give(SUBSCRIPTION, textBytesOf(listen?.id));
    return removed;
  }

  #changed(uri: string): void {
    if (this.#all.length === 0) return;
    for (const each of this.#all) {
      if (each.uris.includes(uri) && !each.stale.includes(uri)) each.stale = [...each.stale, uri];
    }
    this.schedule();
  }

  private schedule(): void {
    if (this.#timer || !this.#all.some((each) => each.stale.length > 0)) return;
    this.#timer = this.#clock.after(COALESCE_MS, () => {
      this.#timer = undefined;
      for (const each of this.#all)
        each.stale = each.stale.filter((uri) => tell(each, uri) === false);
      this.schedule();
    });
  }
}

/** Undefined if the client has no stream to be told on. */
function tell({ client, listen }: Subscription, uri: string): boolean | undefined {
  const text = notificationText("notifications/resources/updated", {
    _meta: listen && tag(listen.id),
    uri,
  });
  return (listen?.exchange ?? client.stream)?.notify(text);
}

function tag(id: Id): JsonObject {
  return { "io.modelcontextprotocol/subscriptionId": id };
}
