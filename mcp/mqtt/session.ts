import type { Timer } from "../../drivers/core/clock.js";
import { aboutOf } from "./about.js";
import type { Board } from "./board.js";
import { Connection, type ConnectionListener } from "./connection.js";
import { HomeAssistant } from "./home-assistant/home-assistant.js";
import { Replies } from "./replies.js";
import { Requests } from "./requests.js";
import { DEFAULT_DISCOVERY, type BrokerSettings } from "./settings.js";
import { OFFLINE, ONLINE, ROOT, topicOf } from "./topics.js";

/** TLS may first wait 10 s for the date. */
const LOGIN_WITHIN_MS = 20_000;
const TICK_MS = 1000;
/** A change is published after the answer that told of it, and at most so often. */
const STATE_AFTER_MS = 20;
const STATE_GAP_MS = 100;
const STATE_EVERY_MS = 30_000;

export interface SessionOwner {
  readonly name: string;
  onOnline(): void;
  onEnded(cause: unknown): void;
}

/** The board on a broker, for the life of one connection. */
export class Session implements ConnectionListener {
  private readonly connection: Connection;
  readonly replies: Replies;
  private readonly requests: Requests;
  private homeAssistant: HomeAssistant | undefined;
  private ticker: Timer;
  private stateTimer: Timer | undefined;
  private stateAtMs = -Infinity;
  private isStateDue = false;
  private isAboutDue = false;
  /** How many retained messages have announced the board. -1 before, and Infinity afterwards. */
  private announced = -1;

  constructor(
    private readonly board: Board,
    private readonly owner: SessionOwner,
    settings: BrokerSettings,
  ) {
    const { name } = owner;
    const { user, password, discovery = DEFAULT_DISCOVERY } = settings;
    const connection = (this.connection = new Connection(board, this));
    this.replies = new Replies(board, connection);
    this.requests = new Requests(board, name, this.replies);
    if (discovery) this.homeAssistant = new HomeAssistant(board, name, discovery, connection);
    this.ticker = board.context.clock.after(
      LOGIN_WITHIN_MS,
      connection.fail.bind(connection, "no answer came"),
    );
    const will = { topic: topicOf(name, "status"), message: OFFLINE };
    connection.open(settings, { id: `${ROOT}-${name}`, user, password, will });
  }

  onLoggedIn(): void {
    const { name } = this.owner;
    this.connection.subscribe(
      [topicOf(name, "request/#"), ...(this.homeAssistant?.filters ?? [])],
      [topicOf(name, "tools/+"), ...(this.homeAssistant?.passingFilters ?? [])],
    );
  }

  onSubscribed(): void {
    if (this.announced >= 0) return;
    this.announced = 0;
    this.ticker.cancel();
    this.tick();
  }

  onMessage(topic: string, payload: Uint8Array | undefined, isRetained: boolean): void {
    const [root, name, kind, ...levels] = topic.split("/", 8);
    const isOwn = root === ROOT && name === this.owner.name;
    if (isOwn && kind === "request") this.requests.receive(levels, payload, isRetained);
    else if (isOwn && kind === "tools") {
      const isGone = !this.board.context.tools.list.some((tool) => tool.name === levels[0]);
      if (isRetained && isGone) this.connection.publish(topic, "", true);
    } else if (this.homeAssistant?.receive(topic, payload, isRetained)) this.onStateChanged();
  }

  sendNews(): boolean {
    if (this.announced < 0) return false;
    if (this.announced < Infinity) this.announce();
    else if (this.isAboutDue) this.publishAbout();
    else if (this.isStateDue) this.publishState();
    else return false;
    return true;
  }

  onStateChanged(): void {
    const { clock } = this.board.context;
    const delayMs = Math.max(STATE_AFTER_MS, this.stateAtMs + STATE_GAP_MS - clock.nowMs());
    this.stateTimer ??= clock.after(delayMs, this.onStateDue.bind(this));
  }

  onTokensChanged(): void {
    this.requests.forgetRevoked();
    this.isAboutDue = true;
    this.connection.wake();
  }

  onEnded(cause: unknown): void {
    this.close();
    this.owner.onEnded(cause);
  }

  close(): void {
    this.connection.close();
    this.requests.close();
    this.replies.clear();
    this.ticker.cancel();
    this.stateTimer?.cancel();
  }

  private onStateDue(): void {
    this.stateTimer = undefined;
    this.isStateDue = true;
    this.connection.wake();
  }

  private tick(): void {
    const { clock, actions } = this.board.context;
    this.ticker = clock.after(TICK_MS, this.tick.bind(this));
    this.homeAssistant?.tick();
    // An action tells of a change only at its end.
    if (actions.live.length > 0 || clock.nowMs() - this.stateAtMs >= STATE_EVERY_MS)
      this.onStateChanged();
  }

  /** One message at a time. `online` is the last, so that all the rest is there by then. */
  private announce(): void {
    const { list } = this.board.context.tools;
    const index = this.announced++;
    if (index < list.length) {
      const { name } = list[index];
      return this.retain(`tools/${name}`, JSON.stringify({ name, ...list[index].describe() }));
    }
    if (index === list.length) return this.publishAbout();
    if (this.homeAssistant?.announce(index - list.length - 1)) return;
    this.announced = Infinity;
    this.owner.onOnline();
    this.publishState();
    this.retain("status", ONLINE);
  }

  private publishAbout(): void {
    this.isAboutDue = false;
    this.retain("about", JSON.stringify(aboutOf(this.board, this.owner.name)));
  }

  private publishState(): void {
    const { clock, status } = this.board.context;
    this.isStateDue = false;
    this.stateAtMs = clock.nowMs();
    this.homeAssistant?.publishStates();
    this.retain("state", status.read().json);
  }

  private retain(leaf: string, payload: string): void {
    this.connection.publish(topicOf(this.owner.name, leaf), payload, true);
  }
}
