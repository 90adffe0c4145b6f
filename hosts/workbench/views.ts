/** What the bench sends to its page. */
import type { Envelope } from "../../drivers/core/outcome.js";
import type { Profile } from "../../drivers/profile.js";
import type { BoardState } from "../virtual-board/bench/state.js";
import type { Point } from "../virtual-board/trace.js";

/** How the program that serves the page was started. */
export interface Launch {
  /** The words that start `readback` on this computer. */
  readonly command?: readonly string[];
  /** The page's port was picked from the free ones, so the next start has another. */
  readonly has_free_port?: boolean;
}

export interface Endpoint extends Launch {
  readonly http: string;
  readonly ws: string;
  readonly token?: string;
}

export interface SetupView {
  readonly profile: Profile;
  readonly endpoint: Endpoint;
  /** Those that this board can have, with what each does. */
  readonly faults: Readonly<Record<string, string>>;
}

export interface ActionView {
  readonly tool: string;
  readonly called_at_ms: number;
  readonly envelope: Envelope;
}

export interface RingView {
  readonly frames: number;
  readonly running: boolean;
  /** The frame of the ring that the DMA reads next. */
  readonly position: number;
  /** The peak of each buffer, as a fraction of full scale. */
  readonly peaks: number[];
}

export interface LiveView {
  readonly state: BoardState;
  readonly ring?: RingView;
  /** Whether the speaker has just made a sound. */
  readonly sounding: boolean;
  /** How many actions have ended. Pass it as `after` to get only newer ones. */
  readonly action_count: number;
  readonly actions: ActionView[];
}

/** What physically happened in a span of time. */
export interface SpanView {
  readonly from_ms: number;
  readonly to_ms: number;
  /** The lowest and the highest sample of each column. */
  readonly low: number[];
  readonly high: number[];
  readonly gain_db: Point[];
  readonly relays: Record<string, Point[]>;
  readonly servos: Record<string, Point[]>;
}
