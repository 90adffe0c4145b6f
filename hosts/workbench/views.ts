/** What the bench, or `readback workbench`, sends to the page. */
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
  /** The device's own address, for an AI host. */
  readonly http: string;
  /** Where the page connects: the device, or a relay. */
  readonly ws: string;
  readonly token?: string;
  /** Set by `readback workbench`, which keeps the device's token from the page. */
  readonly relay?: { readonly has_token: boolean };
}

/** How the bench can set what a sensor senses. */
export interface SensedView {
  /** Absent for a contact. */
  readonly range?: readonly [lowest: number, highest: number];
  /** What decides it, if the bench may not. */
  readonly driven_by?: string;
}

export interface BenchView {
  readonly profile: Profile;
  /** Those that this board can have, with what each does. */
  readonly faults: Readonly<Record<string, string>>;
  readonly sensed: Readonly<Record<string, SensedView>>;
}

export interface SetupView {
  /** Changes with the process and with the board. The page then starts afresh. */
  readonly id: string;
  readonly endpoint: Endpoint;
  /** Only for a virtual board. */
  readonly bench?: BenchView;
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
  readonly setup_id: string;
  readonly state: BoardState;
  readonly ring?: RingView;
  /** Whether the speaker has just made a sound. */
  readonly sounding: boolean;
  /** How many actions have ended. Pass it as `after` to get only newer ones. */
  readonly action_count: number;
  readonly actions: ActionView[];
}

/** What physically happened in a span of time. A list of points begins where its record does. */
export interface SpanView {
  readonly from_ms: number;
  readonly to_ms: number;
  /** The lowest and the highest sample of each column. Empty for a board with no audio. */
  readonly low: number[];
  readonly high: number[];
  /** The recording of what came before has been overwritten. */
  readonly sound_from_ms: number;
  /** The codec's gain. Absent without a codec. */
  readonly gain_db?: Point[];
  /** In its place, for a short span: the sound's peaks, in dB below full scale. */
  readonly peaks_db?: Point[];
  readonly relays: Record<string, Point[]>;
  readonly servos: Record<string, Point[]>;
  readonly covers: Record<string, Point[]>;
  readonly lights: Record<string, Point[]>;
}
