/** The timeline's list: what runs now, and then what has ended. */
import type { Envelope } from "../../../drivers/core/outcome.js";
import { askedOf } from "../../cli/history-text.js";
import type { ActionView } from "../views.js";
import type { ActionEntry, Firmware } from "./firmware.js";

const MAX_ENDED = 50;

export interface Action {
  readonly tool: string;
  readonly envelope: Envelope;
  /** By the board's clock. Only a bench knows it, and only once the action has ended. */
  readonly called_at_ms?: number;
  /** Until it ends. */
  readonly stage?: ActionEntry["stage"];
  readonly caller?: string;
  readonly state?: string;
}

/** A bench has every action with its time. Any other device has its journal. */
export function actionsOf({ activity, history }: Firmware, seenByBench?: ActionView[]): Action[] {
  const journalled = (): Action[] =>
    (history?.entries ?? [])
      .filter(({ type }) => type === "action")
      .slice(0, MAX_ENDED)
      .map((entry) => actionOf(entry as unknown as ActionEntry));
  const ended: Action[] = seenByBench ?? journalled();
  const running = (activity?.actions ?? [])
    .filter(({ action_id }) => !ended.some((action) => idOf(action) === action_id))
    .map(actionOf)
    .sort((a, b) => numberOf(b) - numberOf(a));
  return [...running, ...ended];
}

/** The one that was called last, which need not be the one that ended last. */
export function newestOf(actions: readonly Action[]): Action | undefined {
  const bootOf = (action: Action): string => idOf(action).split("-")[0];
  return actions
    .filter((action) => bootOf(action) === bootOf(actions[0]))
    .sort((a, b) => numberOf(b) - numberOf(a))[0];
}

export function idOf({ envelope }: Action): string {
  return envelope.action_id;
}

export function titleOf({ tool, envelope: { name, target } }: Action): string {
  // The journal calls the speaker a part, which the tool's name already tells.
  const isImplied = typeof name !== "string" || name === "audio" || tool === "stop_all";
  return askedOf(tool, isImplied ? null : name, target);
}

function actionOf(entry: ActionEntry): Action {
  const { tool, stage, caller, state } = entry;
  return { tool, stage, caller, state, envelope: entry };
}

function numberOf(action: Action): number {
  return Number(idOf(action).split("-")[1]);
}
