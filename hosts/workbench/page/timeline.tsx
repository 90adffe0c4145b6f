import type { ComponentChildren } from "preact";
import { ActionDetail } from "./action-detail.js";
import { actionsOf, idOf, newestOf, titleOf, type Action } from "./actions.js";
import type { Bench } from "./bench.js";
import { Badge, Card } from "./elements.js";
import type { Firmware } from "./firmware.js";
import { duration } from "./format.js";
import { useSpans } from "./spans.js";
import { Strip } from "./strip.js";

interface Props {
  firmware: Firmware;
  bench?: Bench;
  /** The action to show, as it was when it was pinned. Without one, the newest. */
  pinned?: Action;
  onPin: (action: Action | undefined) => void;
  onCancel?: (actionId: string) => void;
  buttons: ComponentChildren;
}

export function Timeline({ firmware, bench, pinned, onPin, onCancel, buttons }: Props) {
  const actions = actionsOf(firmware, bench?.actions);
  const listed = pinned && actions.find((action) => idOf(action) === idOf(pinned));
  // One that has ended stays true after it has left the list. One that was running does not.
  const kept = listed ?? (pinned?.stage ? undefined : pinned);
  const shown = kept ?? newestOf(actions);
  const spans = useSpans(bench, shown);
  const omitted = firmware.activity?.omitted ?? 0;
  const header = (
    <div class="buttons">
      {buttons}
      {kept && <button onClick={() => onPin(undefined)}>Follow the newest</button>}
    </div>
  );
  return (
    <Card title="Timeline" class="timeline" note={header}>
      {bench?.profile.audio && <Strip bench={bench} />}
      {omitted > 0 && <p class="note">{omitted} more actions wait or run, and are not listed.</p>}
      <div class="timeline-body">
        <ol class="actions" aria-label="Actions: those that run, then the last to end">
          {actions.map((action) => (
            <li key={idOf(action)}>
              <button
                aria-current={action === shown}
                class={action === kept ? "pinned" : ""}
                onClick={() => onPin(action === kept ? undefined : action)}
              >
                <code>{titleOf(action)}</code>
                <Badge status={action.stage ?? action.envelope.status} />
                <span class="time">
                  {action === kept && "pinned · "}
                  {duration(action.envelope.elapsed_ms)}
                </span>
              </button>
            </li>
          ))}
        </ol>
        {shown ? (
          <ActionDetail
            action={shown}
            answer={firmware.answers.get(idOf(shown))}
            span={spans.get(shown)}
            onCancel={onCancel && (() => onCancel(idOf(shown)))}
          />
        ) : (
          <p class="empty">
            {bench || firmware.history || !firmware.status
              ? "Call a tool, here or from any MCP client, to see its evidence."
              : "This firmware keeps no journal, so the page cannot list its actions."}
          </p>
        )}
      </div>
    </Card>
  );
}
