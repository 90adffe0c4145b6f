import type { Timer } from "../../drivers/core/clock.js";
import { messageOf } from "../../drivers/core/errors.js";
import { MAX_CONNECTIONS, ROOM_FOR_OTHERS, sum, type Cost } from "../../drivers/core/limits.js";
import type { Board } from "./board.js";
import { LINK, MAX_LENT_PLACES, PLACE } from "./limits.js";
import { Session, type SessionOwner } from "./session.js";
import { loadSettings, type BrokerSettings } from "./settings.js";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;
const RETRY_GROWTH = 1.5;
/** A connection that ends sooner does not start the back-off anew. */
const STABLE_AFTER_MS = 5000;
/** So many such ends in a row are what two boards of one name do to each other. */
const SUSPECT_SHORT_COUNT = 3;

export type LinkState = {
  readonly url: string;
  readonly name: string;
  readonly connected: boolean;
  /** Why the last attempt or connection ended, while there is no connection. */
  readonly problem?: string;
  /** How many the board serves at once, if the link has left it fewer than usual. */
  readonly direct_connections?: number;
};

/** Keeps the board on its broker. */
export class Link implements SessionOwner {
  private session: Session | undefined;
  private timer: Timer | undefined;
  private retryMs = FIRST_RETRY_MS;
  private onlineAtMs: number | undefined;
  private shortCount = 0;
  private problem: string | undefined;

  /** Without a `preset` the settings are read from the storage for each attempt, to spare the heap. */
  constructor(
    private readonly board: Board,
    private readonly url: string,
    readonly name: string,
    private readonly preset?: BrokerSettings,
  ) {
    const { memory } = board;
    let lent = 0;
    while (lent < MAX_LENT_PLACES && !memory.fits(costWith(lent), 0, ROOM_FOR_OTHERS)) lent++;
    memory.lentPlaces = lent;
    memory.take(costWith(lent));
    this.connect();
  }

  get state(): LinkState {
    const { url, name, problem } = this;
    const { lentPlaces } = this.board.memory;
    const direct_connections = lentPlaces ? MAX_CONNECTIONS - lentPlaces : undefined;
    return { url, name, connected: this.onlineAtMs !== undefined, problem, direct_connections };
  }

  warnings(): string[] {
    const { url, name, problem } = this;
    const isFlapping =
      this.shortCount >= SUSPECT_SHORT_COUNT && (problem !== undefined || !this.isStable());
    return [
      problem && `The broker ${url} is not connected: ${problem}. Still trying.`,
      isFlapping && `The broker keeps dropping this board. Another may have the name ${name}.`,
    ].filter((line) => typeof line === "string");
  }

  /** Cuts a wait short. */
  connect(): void {
    if (this.session) return;
    this.timer?.cancel();
    try {
      const settings = this.preset ?? loadSettings(this.board.storage);
      if (!settings) throw new Error("its settings have been erased");
      this.session = new Session(this.board, this, settings);
    } catch (thrown) {
      this.onEnded(thrown);
    }
  }

  onStateChanged(): void {
    this.session?.onStateChanged();
  }

  onTokensChanged(): void {
    this.session?.onTokensChanged();
  }

  onOnline(): void {
    const { clock, log } = this.board.context;
    this.onlineAtMs = clock.nowMs();
    this.problem = undefined;
    log(`connected to ${this.url} as ${this.name}`);
  }

  onEnded(cause: unknown): void {
    const { clock, log } = this.board.context;
    const problem = messageOf(cause);
    if (problem !== this.problem) log(`not connected to ${this.url}: ${problem}`);
    if (this.isStable()) [this.retryMs, this.shortCount] = [FIRST_RETRY_MS, 0];
    else this.shortCount = this.onlineAtMs === undefined ? 0 : this.shortCount + 1;
    this.problem = problem;
    this.session = this.onlineAtMs = undefined;
    // From half to all of it, so that a fleet does not come back in one instant.
    const share = 0.5 + this.board.randomBytes(1)[0] / 510;
    this.timer = clock.after(this.retryMs * share, this.connect.bind(this));
    this.retryMs = Math.min(LAST_RETRY_MS, this.retryMs * RETRY_GROWTH);
  }

  close(): void {
    this.timer?.cancel();
    this.session?.close();
    const { memory } = this.board;
    memory.give(costWith(memory.lentPlaces!));
    memory.lentPlaces = 0;
  }

  private isStable(): boolean {
    return this.board.context.clock.nowMs() - (this.onlineAtMs ?? Infinity) >= STABLE_AFTER_MS;
  }
}

function costWith(lentPlaces: number): Cost {
  return sum([1, LINK], [-lentPlaces, PLACE]);
}
