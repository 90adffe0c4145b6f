import type { EndedAction } from "../../../drivers/core/actions.js";
import type { VirtualBoard } from "../board.js";
import { Workbench, type WorkbenchOptions } from "../../workbench/workbench.js";
import {
  json,
  Refusal,
  refuseOtherSites,
  respond,
  type BenchRequest,
  type BenchResponse,
  type Route,
} from "./http.js";
import { setReading } from "./readings.js";
import { stateOf } from "./state.js";
import { wavOf } from "./wav.js";

export interface BenchOptions extends WorkbenchOptions {
  /** Cuts the board's power, and resolves when the firmware serves again. */
  powerCycle(): Promise<void>;
  /** More routes, of the host's own. */
  readonly routes?: readonly Route[];
}

/**
 * The physical side of a virtual board, over HTTP. It asks the firmware nothing. The host admits
 * loopback peers only.
 */
export class Bench {
  readonly #workbench: Workbench;
  readonly #routes: readonly Route[];

  constructor(options: BenchOptions) {
    this.#workbench = new Workbench(options);
    this.#routes = [...boardRoutes(options), ...this.#workbench.routes, ...(options.routes ?? [])];
  }

  /**
   * Puts an action, from whichever client, on the workbench's timeline. Its times must be by the
   * board's clock.
   */
  actionEnded(action: EndedAction): void {
    this.#workbench.record(action);
  }

  /** Never rejects. */
  async handle(request: BenchRequest): Promise<BenchResponse> {
    try {
      refuseOtherSites(request.headers);
      const { path, method, query = "" } = request;
      const routes = this.#routes.filter((route) => wildcardsIn(path, route) !== undefined);
      if (routes.length === 0) throw new Refusal(404, "the bench has no such route");
      const route = routes.find((candidate) => candidate.method === method);
      if (route)
        return await route.handle(
          wildcardsIn(path, route)!,
          new URL(`http://bench/?${query}`).searchParams,
        );
      const allowed = routes.map((candidate) => candidate.method).join(", ");
      const response = json({ error: `this route takes ${allowed}` }, 405);
      response.headers.Allow = allowed;
      return response;
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown.message : String(thrown);
      return json({ error }, thrown instanceof Refusal ? thrown.status : 500);
    }
  }
}

/** The segments of the path where the route has a `*`, or undefined if it is another's path. */
function wildcardsIn(path: string, route: Route): string | undefined {
  const [given, wanted] = [path.split("/"), route.path.split("/")];
  const fits =
    given.length === wanted.length &&
    wanted.every((part, at) => part === "*" || part === given[at]);
  return fits ? given.filter((_, at) => wanted[at] === "*").join("/") : undefined;
}

function boardRoutes(options: BenchOptions): Route[] {
  const { board } = options;
  const { speaker } = board;
  const thenState = (act: (name: string) => void | Promise<void>) => async (name: string) => {
    await act(name);
    return json(stateOf(board));
  };
  const recording = (): BenchResponse =>
    respond("audio/wav", wavOf(speaker.recording(), speaker.sampleRateHz));
  return [
    { method: "GET", path: "/state", handle: () => json(stateOf(board)) },
    { method: "GET", path: "/speaker.wav", handle: recording },
    { method: "DELETE", path: "/speaker.wav", handle: thenState(() => speaker.clear()) },
    {
      method: "PUT",
      path: "/faults/*",
      handle: thenState((name) => board.faults.start(faultNamed(board, name))),
    },
    {
      method: "DELETE",
      path: "/faults/*",
      handle: thenState((name) => board.faults.end(faultNamed(board, name))),
    },
    { method: "POST", path: "/buttons/*", handle: thenState((name) => press(board, name)) },
    { method: "PUT", path: "/readings/*/*", handle: thenState((name) => setReading(board, name)) },
    ...board.modelRoutes.map((route) => ({
      ...route,
      handle: thenState((name) => route.act(name)),
    })),
    { method: "POST", path: "/power-cycle", handle: thenState(() => options.powerCycle()) },
  ];
}

function faultNamed({ faults: { names } }: VirtualBoard, name: string): string {
  if (names.includes(name)) return name;
  throw new Refusal(404, `there is no such fault; there are ${names.join(", ")}`);
}

/** Resolves once the button is up again. */
function press(board: VirtualBoard, name: string): Promise<void> {
  const { names } = board.buttons;
  if (!names.includes(name))
    throw new Refusal(404, `no such button; this board has ${names.join(", ") || "none"}`);
  board.buttons.press(name);
  return board.buttons.idle(name);
}
