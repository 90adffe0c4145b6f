/** What the page knows of the firmware, all of it learnt over MCP. */
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { Envelope } from "../../../drivers/core/outcome.js";
import type { HistoryEntry } from "../../cli/history-text.js";

export interface Output<Value> {
  readonly target: Value | null;
  readonly actual: Value | null;
  readonly settled: boolean;
  /** False if it has no sensor. */
  readonly feedback?: boolean;
}

export interface RelayStatus extends Output<boolean> {
  readonly off_in_ms?: number;
  readonly daily_left_ms?: number;
  readonly daily_left_amount?: number;
}

export interface CoverStatus extends Output<string> {
  readonly moving: boolean;
  readonly moved_by_hand: boolean;
}

export interface LightStatus extends Output<number> {
  /** The brightness that the PWM reads back. */
  readonly output: number | null;
}

export interface Reading {
  readonly value: number | boolean | null;
  readonly unit: string | null;
  readonly error?: string;
}

export interface DeviceStatus {
  readonly board: string;
  readonly firmware: string;
  readonly uptime_ms: number;
  readonly connections: number;
  readonly volume?: Output<number>;
  readonly muted?: Output<boolean>;
  readonly playback?: { readonly state: string; readonly underruns: number };
  readonly relays?: Record<string, RelayStatus>;
  readonly servos?: Record<string, Output<number>>;
  readonly covers?: Record<string, CoverStatus>;
  readonly lights?: Record<string, LightStatus>;
  readonly readings?: Record<string, Reading>;
  readonly warnings?: string[];
}

/** An entry of `readback://actions`, or an action's entry in the journal. */
export type ActionEntry = Envelope & {
  readonly tool: string;
  readonly caller?: string;
  readonly stage?: "waiting" | "running";
  readonly state?: string;
};

export interface Activity {
  readonly boot: string;
  readonly journal_serial: number;
  readonly omitted: number;
  readonly actions: readonly ActionEntry[];
}

export interface History {
  /** Newest first. */
  readonly entries: readonly HistoryEntry[];
  readonly hasOlder: boolean;
  readonly problem?: string;
}

/** A null marks a time of which nothing is known. */
export type Sample = [atMs: number, value: number | null];

export interface Absence {
  readonly reason: string;
  /** The page stays away until it is told to connect, since it would take another's place. */
  readonly isDisplaced?: boolean;
}

/** While the firmware is away, these are as last seen, except that nothing is known to run. */
export interface Firmware {
  readonly isAnswering: boolean;
  readonly absence?: Absence;
  readonly tools: readonly Tool[];
  readonly status?: DeviceStatus;
  readonly boot?: string;
  /** Absent for firmware that does not list its running actions. */
  readonly activity?: Activity;
  /** Absent for firmware with no journal. */
  readonly history?: History;
  readonly samples: Readonly<Record<string, readonly Sample[]>>;
  /** What this page's own calls were answered, by action id. */
  readonly answers: ReadonlyMap<string, Envelope>;
}

export interface Answer {
  readonly text: string;
  readonly isError: boolean;
  readonly content?: Record<string, unknown>;
  /** A recording, as a `data:` URL. */
  readonly audioUrl?: string;
}

export type Args = Record<string, unknown>;

/** Rejects, in plain words, only if no result came. */
export type Call = (tool: string, args: Args) => Promise<Answer>;
