/** Turns an action's envelope into the rows of its chart. */
import type { Envelope } from "../../../drivers/core/outcome.js";
import type { Action } from "./actions.js";

const EVIDENCE_NAMES: Record<string, string> = {
  dma_drain: "DMA drain",
  pwm_readback: "PWM readback",
};
/** Evidence that a command was given, as opposed to evidence of its effect. */
export const WRITTEN = ["register_readback", "pad_level", "pwm_readback"];
/** The device drops the output first, and makes these actions afterwards to confirm it. */
const OWN_SWITCH_OFF = /^(timed|safety)_switch_off$/;
const SWITCH_OFF_LEAD_MS = 25;

/** Times count from the call. */
export interface Step {
  readonly name: string;
  readonly fromMs: number;
  readonly atMs: number;
  readonly tone: string;
  readonly detail?: string;
}

/**
 * `answer` is what this page was told, if the call was its own. Of any other call it is not known
 * when, or whether, its client was answered.
 */
export function stepsOf({ envelope, stage }: Action, answer?: Envelope): Step[] {
  const { status, elapsed_ms, queued_ms, error } = envelope;
  const steps: Omit<Step, "fromMs">[] = [];
  if (queued_ms) steps.push({ name: "queue", atMs: queued_ms, tone: "wait" });
  for (const { kind, at_ms, detail } of envelope.evidence) {
    const name = Object.hasOwn(EVIDENCE_NAMES, kind)
      ? EVIDENCE_NAMES[kind]
      : kind.replaceAll("_", " ");
    steps.push({ name, atMs: at_ms, tone: WRITTEN.includes(kind) ? "written" : "effect", detail });
  }
  const endsWithAnswer = answer?.status === status && answer.elapsed_ms === elapsed_ms;
  if (answer && !endsWithAnswer)
    steps.push({ name: `answer: ${answer.status}`, atMs: answer.elapsed_ms, tone: answer.status });
  const last = stage ? `still ${stage}` : `${endsWithAnswer ? "answer" : "end"}: ${status}`;
  return [
    { name: "call", atMs: 0, tone: "wait" },
    ...steps.sort((a, b) => a.atMs - b.atMs),
    { name: last, atMs: elapsed_ms, tone: stage ?? status, detail: error?.message },
  ].map((step, row, all) => ({ ...step, fromMs: Math.min(step.atMs, all[row - 1]?.atMs ?? 0) }));
}

/** How long before its call an action's change may have begun. */
export function leadMsOf({ tool }: Action): number {
  return OWN_SWITCH_OFF.test(tool) ? SWITCH_OFF_LEAD_MS : 0;
}

/** The span that an action's chart covers, counted from its call. */
export function windowOf(action: Action): [fromMs: number, toMs: number] {
  const { elapsed_ms } = action.envelope;
  const marginMs = Math.min(400, Math.max(3, elapsed_ms / 4));
  return [-marginMs - leadMsOf(action), elapsed_ms + marginMs];
}
