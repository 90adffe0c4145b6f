import type { EndedAction } from "../../drivers/core/actions.js";
import {
  json,
  Refusal,
  respond,
  type BenchResponse,
  type Query,
  type Route,
} from "../virtual-board/bench/http.js";
import { stateOf } from "../virtual-board/bench/state.js";
import { faultsOf } from "../virtual-board/models.js";
import { wavOf } from "../virtual-board/bench/wav.js";
import type { VirtualBoard } from "../virtual-board/board.js";
import { mapValues } from "../virtual-board/kind-model.js";
import { pageResponse } from "./page-response.js";
import { ringOf, spanOf } from "./probes.js";
import type { ActionView, Endpoint, LiveView, SetupView } from "./views.js";

const MAX_ACTIONS = 48;
const MAX_COLUMNS = 1200;
const MAX_SPAN_MS = 86_400_000;
const SOUNDING_MS = 50;

export interface WorkbenchOptions {
  readonly board: VirtualBoard;
  /** The page, as `npm run build` makes it. */
  readonly page: string | Uint8Array;
  /** Where the page reaches the firmware. */
  endpoint(): Endpoint;
  /**
   * Restarts the firmware with another ring, such as `120x4`. For a bad one it rejects, and changes
   * nothing.
   */
  restart(changes: { dma: string }): Promise<void>;
}

/** The page, and the routes that only it uses. */
export class Workbench {
  readonly routes: readonly Route[] = [
    { method: "GET", path: "/", handle: () => pageResponse(this.#options.page) },
    { method: "GET", path: "/workbench/setup", handle: () => json(this.#setup()) },
    {
      method: "GET",
      path: "/workbench/live",
      handle: (_, query) => json(this.#live(numberIn(query, "after"))),
    },
    { method: "GET", path: "/workbench/span", handle: (_, query) => this.#span(query) },
    { method: "GET", path: "/workbench/sound", handle: (_, query) => this.#sound(query) },
    { method: "PUT", path: "/dma/*", handle: (dma) => this.#resizeRing(dma) },
  ];
  readonly #options: WorkbenchOptions;
  /** A ring. */
  readonly #actions: EndedAction[] = [];
  #actionCount = 0;
  /** Each process, and each board in it, has a workbench of its own. */
  readonly #setupId = `${Date.now()}-${Math.random()}`;

  constructor(options: WorkbenchOptions) {
    this.#options = options;
  }

  record(action: EndedAction): void {
    this.#actions[this.#actionCount++ % MAX_ACTIONS] = action;
  }

  #setup(): SetupView {
    const { profile, readings } = this.#options.board;
    const sensed = mapValues(readings, (_, { nature, drivenBy }) => ({
      // Copied, because XS cannot turn a preloaded list into JSON.
      range: nature.range && ([...nature.range] as const),
      driven_by: drivenBy,
    }));
    return {
      id: this.#setupId,
      endpoint: this.#options.endpoint(),
      bench: { profile, faults: faultsOf(profile), sensed },
    };
  }

  #live(after: number): LiveView {
    const { board } = this.#options;
    return {
      setup_id: this.#setupId,
      state: stateOf(board),
      ring: ringOf(board),
      sounding: board.nowMs - board.speaker.lastSoundAtMs < SOUNDING_MS,
      action_count: this.#actionCount,
      actions: this.#actionsAfter(after),
    };
  }

  #actionsAfter(count: number): ActionView[] {
    const first = Math.max(0, Math.ceil(count), this.#actionCount - MAX_ACTIONS);
    return Array.from({ length: Math.max(0, this.#actionCount - first) }, (_, index) => {
      const { tool, calledAtMs, outcome } = this.#actions[(first + index) % MAX_ACTIONS];
      return { tool, called_at_ms: calledAtMs, envelope: outcome.envelope };
    });
  }

  #span(query: Query): BenchResponse {
    const [fromMs, toMs, columns] = ["from_ms", "to_ms", "columns"].map((name) =>
      numberIn(query, name),
    );
    if (!Number.isInteger(columns) || columns < 1 || columns > MAX_COLUMNS) {
      throw new Refusal(400, `columns must be a whole number from 1 to ${MAX_COLUMNS}`);
    }
    const { board } = this.#options;
    if (
      fromMs >= toMs ||
      toMs - fromMs > MAX_SPAN_MS ||
      Math.abs(board.nowMs - toMs) > MAX_SPAN_MS
    ) {
      throw new Refusal(400, "from_ms must be before to_ms, and both within about a day of now");
    }
    return json(spanOf(board, fromMs, toMs, columns));
  }

  /** Unlike `/speaker.wav`, it does not depend on who has cleared the recording. */
  #sound(query: Query): BenchResponse {
    const { speaker } = this.#options.board;
    const [from, to] = ["from_ms", "to_ms"].map((name) => speaker.frameAt(numberIn(query, name)));
    return respond("audio/wav", wavOf(speaker.tape.slice(from, to), speaker.sampleRateHz));
  }

  async #resizeRing(dma: string): Promise<BenchResponse> {
    try {
      await this.#options.restart({ dma });
    } catch (thrown) {
      throw new Refusal(400, thrown instanceof Error ? thrown.message : String(thrown));
    }
    return json(stateOf(this.#options.board));
  }
}

function numberIn(query: Query, name: string): number {
  const number = Number(query.get(name) || NaN);
  if (!Number.isFinite(number)) throw new Refusal(400, `${name} must be a number`);
  return number;
}
