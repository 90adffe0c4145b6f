import type { Envelope } from "../../../drivers/core/outcome.js";
import type { ActionView, SpanView } from "../views.js";
import { ActionChart, type Physics } from "./action-chart.js";
import { titleOf, type Action } from "./actions.js";
import { Badge } from "./elements.js";
import { momentOf, quantityOf } from "./quantity.js";
import { stepsOf, windowOf } from "./story.js";
import { lostShareOf } from "./waveform.js";

interface Check {
  readonly layer: string;
  readonly ok: boolean | null;
  readonly detail: string;
}

interface Props {
  action: Action;
  answer?: Envelope;
  /** Null if the bench no longer has it. */
  span?: SpanView | null;
  onCancel?: () => void;
}

export function ActionDetail({ action, answer, span, onCancel }: Props) {
  const { envelope, stage, caller, state } = action;
  const steps = stepsOf(action, answer);
  const physics =
    action.called_at_ms === undefined ? undefined : physicsOf(action as ActionView, span);
  const facts = [
    !stage && `actual ${envelope.actual ?? "unknown"}`,
    caller && `called by ${caller}`,
    envelope.action_id,
  ];
  const notes = [state, physics?.quantity?.note, noteOnRecording(span)].filter(Boolean);
  const checks = (Array.isArray(envelope.checks) ? envelope.checks : []) as Check[];
  return (
    <article class="detail" aria-label="The chosen action">
      <header>
        <h3>
          <code>{titleOf(action)}</code> <Badge status={stage ?? envelope.status} />
        </h3>
        {stage && onCancel && (
          <button class="danger" onClick={onCancel}>
            Cancel it
          </button>
        )}
        <span class="note">{facts.filter(Boolean).join(" · ")}</span>
      </header>
      <ActionChart steps={steps} window={windowOf(action)} physics={physics} />
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      <dl class="evidence">
        {[...steps, ...checks.map(rowOf)]
          .filter((row) => row.detail)
          .map((row, index) => (
            <div key={index} class={`is-${row.tone}`}>
              <dt>{row.name}</dt>
              <dd>{row.detail}</dd>
            </div>
          ))}
      </dl>
    </article>
  );
}

function physicsOf(action: ActionView, span: Props["span"]): Physics {
  if (!span) return {};
  const quantity = quantityOf(action, span);
  return { span, quantity, moment: momentOf(action, quantity) };
}

function noteOnRecording(span: Props["span"]): string | undefined {
  if (span === null) return "What the hardware did at this time is gone from the bench.";
  const share = span ? lostShareOf(span) : 0;
  if (share === 0) return undefined;
  return `${share < 1 ? "The start of the" : "The"} sound is gone: the bench keeps its last 30 s.`;
}

function rowOf({ layer, ok, detail }: Check): { name: string; tone: string; detail: string } {
  const [word, tone] =
    ok === null ? ["not checked", "wait"] : ok ? ["ok", "confirmed"] : ["failed", "failed"];
  return { name: `${layer}: ${word}`, tone, detail };
}
