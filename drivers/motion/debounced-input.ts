import type { Clock, Timer } from "../clock.js";
import type { DriverContext } from "../context.js";
import { orNull } from "../errors.js";
import type { Digital, Level } from "../io.js";
import { openPin } from "./pin.js";

/** An input that has not come to rest for this long is no longer bouncing: it is broken. */
const CHATTER_MS = 250;

export interface InputOptions {
  /** Names the input in errors, such as "the contact of relay pump". */
  readonly what: string;
  readonly pin: number;
  readonly pullUp: boolean;
  readonly activeLevel: Level;
  readonly debounceMs: number;
  /** Hears the state after each burst of edges, and null if the input chatters or cannot be read. Must not throw. */
  readonly onRest: (active: boolean | null) => void;
}

/** A mechanical switch on a pin. It costs nothing between edges. */
export class DebouncedInput {
  readonly #clock: Clock;
  readonly #options: InputOptions;
  readonly #pin: Digital;
  #level: Level | null;
  #edgeAtMs: number;
  #timer: Timer | undefined;

  constructor({ io: { Digital }, clock }: DriverContext, options: InputOptions) {
    const { what, pin, pullUp } = options;
    const mode = pullUp ? Digital.InputPullUp : Digital.InputPullDown;
    const edge = Digital.Rising | Digital.Falling;
    this.#clock = clock;
    this.#options = options;
    this.#pin = openPin(what, pin, () => new Digital({ pin, mode, edge, onReadable: () => this.noteEdge() }));
    this.#level = orNull(() => this.#pin.read());
    // Nothing is known of the time before start-up, so it counts as an edge.
    this.#edgeAtMs = clock.nowMs();
    this.awaitRest(this.#edgeAtMs);
  }

  /** When the last edge was noticed, which is never before it happened. */
  get edgeAtMs(): number {
    return this.#edgeAtMs;
  }

  /** The pad at this instant, which may be in mid-bounce. */
  sample(): boolean {
    const level = this.#pin.read();
    // The edge's own callback may still be waiting for its turn.
    if (level !== this.#level) this.noteEdge();
    this.#level = level;
    return level === this.#options.activeLevel;
  }

  /** The state, or null unless it has held for the debounce time. */
  read(): boolean | null {
    const active = this.sample();
    return this.restInMs() > 0 ? null : active;
  }

  close(): void {
    this.#timer?.cancel();
    this.#pin.close();
  }

  private restInMs(): number {
    return this.#edgeAtMs + this.#options.debounceMs - this.#clock.nowMs();
  }

  private noteEdge(): void {
    this.#edgeAtMs = this.#clock.nowMs();
    this.#level = orNull(() => this.#pin.read());
    if (!this.#timer) this.awaitRest(this.#edgeAtMs);
  }

  private awaitRest(sinceMs: number): void {
    this.#timer = this.#clock.after(Math.max(1, this.restInMs()), () => {
      const active = orNull(() => this.sample());
      if (this.restInMs() > 0) {
        this.awaitRest(sinceMs);
        if (this.#edgeAtMs - sinceMs > CHATTER_MS) this.#options.onRest(null);
      } else {
        this.#timer = undefined;
        this.#options.onRest(active);
      }
    });
  }
}
