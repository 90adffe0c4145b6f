import { useMemo } from "preact/hooks";
import { whatOf, whenOf } from "../../cli/history-text.js";
import { Card } from "./elements.js";
import type { History as Entries } from "./firmware.js";
import { MAX_ENTRIES } from "./journal.js";

/** The device's journal, in the words of `readback history`. */
export function History({ history, onOlder }: { history: Entries; onOlder: () => void }) {
  // It is long, and changes far less often than the page is drawn.
  return useMemo(() => {
    const { entries, hasOlder, problem } = history;
    return (
      <Card title="History" class="history" note="the device's journal, newest first">
        {problem && <p class="alert">{problem}</p>}
        <ol tabIndex={0} aria-label="Entries">
          {entries.map((entry, index) => (
            <li key={index} class={typeof entry.status === "string" ? `is-${entry.status}` : ""}>
              <time class="note">{whenOf(entry)}</time>
              <span class="note">{entry.caller}</span>
              <span>{whatOf(entry)}</span>
            </li>
          ))}
        </ol>
        {entries.length === 0 && <p class="note">No entries.</p>}
        {hasOlder && <button onClick={onOlder}>Show older entries</button>}
        {entries.length === MAX_ENTRIES && (
          <p class="note">
            The page keeps {MAX_ENTRIES} entries. <code>readback history</code> prints the rest.
          </p>
        )}
      </Card>
    );
  }, [history, onOlder]);
}
