import { messageOf, orNull } from "../../drivers/core/errors.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import { Ring } from "../../drivers/journal/rings.js";
import type { AdminRoutes } from "../admin/admin.js";
import { Refusal } from "../admin/refusal.js";
import type { HttpRequest } from "../transport/http-conversation.js";
import { aboutOf } from "./about.js";
import type { Board } from "./board.js";
import { Link, type LinkState } from "./link.js";
import { loadSettings, parseSettings, storeSettings, type BrokerSettings } from "./settings.js";

/**
 * Which broker the board uses, if any. It also serves `GET`, `PUT` and `DELETE` of
 * `/admin/fleet/broker`, and `GET /admin/fleet/about`.
 */
export class Fleet implements AdminRoutes {
  declare private link?: Link;
  declare private unreadable?: string;
  declare private isWatching?: true;

  constructor(private readonly board: Board) {}

  /** Undefined if no broker is set. */
  get state(): LinkState | undefined {
    return this.link?.state;
  }

  /** Once the heap has been shared out. */
  start(): void {
    const { mqtt, storage } = this.board;
    try {
      this.use(mqtt?.preset ?? loadSettings(storage), mqtt?.preset);
    } catch (thrown) {
      this.unreadable = messageOf(thrown);
      this.watch();
    }
  }

  /**
   * Stores the settings that this JSON has, and connects. Without any, it erases them and
   * disconnects. Throws a `Refusal`.
   */
  set(json: Uint8Array | undefined, caller: string): void {
    const { scanner, storage, context } = this.board;
    const settings = json && parseSettings(json, scanner);
    if (typeof settings === "string") throw new Refusal(400, settings);
    try {
      storeSettings(storage, settings);
    } catch (thrown) {
      throw new Refusal(507, `the broker's settings could not be stored: ${messageOf(thrown)}`);
    }
    context.journal.note(Ring.actions, { type: "broker", url: settings?.url ?? null }, { caller });
    this.unreadable &&= undefined;
    this.use(settings);
  }

  /** For a host whose network has just come up. */
  connectNow(): void {
    this.link?.connect();
  }

  serve({ method, body, grant }: HttpRequest, route: string): JsonObject | undefined {
    if (route === "about" && method === "GET")
      return aboutOf(this.board, this.link?.name ?? this.defaultName());
    if (route !== "broker") return undefined;
    if (method === "PUT" || method === "DELETE")
      this.set(method === "PUT" ? body.bytes : undefined, grant!.name);
    else if (method !== "GET") return undefined;
    return { broker: this.state ?? null };
  }

  close(): void {
    this.link?.close();
    this.link &&= undefined;
  }

  private use(settings: BrokerSettings | undefined, preset?: BrokerSettings): void {
    this.close();
    if (!settings) return;
    this.watch();
    this.link = new Link(this.board, settings.url, settings.name ?? this.defaultName(), preset);
  }

  private defaultName(): string {
    const { mqtt, context } = this.board;
    return mqtt?.defaultName ?? context.profile.name.replace(/[^\w-]+/g, "-");
  }

  /** Only from the first broker on, so that a board with none pays nothing at each action. */
  private watch(): void {
    if (this.isWatching) return;
    this.isWatching = true;
    const { context, tokens } = this.board;
    // An extension may have taken the name.
    orNull(() => context.status.add("broker", () => this.state));
    context.status.warn(() =>
      this.unreadable
        ? `The stored broker is unreadable (${this.unreadable}). Set it again.`
        : this.link?.warnings(),
    );
    context.status.changed.add(() => this.link?.onStateChanged());
    tokens.onChanged = () => this.link?.onTokensChanged();
  }
}
