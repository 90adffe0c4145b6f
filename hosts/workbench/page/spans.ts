import { useEffect, useRef, useState } from "preact/hooks";
import type { SpanView } from "../views.js";
import type { Action } from "./actions.js";
import { getSpan, type Bench } from "./bench.js";
import { Unanswered } from "./requests.js";
import { windowOf } from "./story.js";

const COLUMNS = 700;

/**
 * Fetches each action's surroundings while the bench still has them, one at a time, and `shown`
 * first. Null stands for one that the bench refused.
 */
export function useSpans(
  bench: Bench | undefined,
  shown: Action | undefined,
): WeakMap<Action, SpanView | null> {
  const spans = useRef(new WeakMap<Action, SpanView | null>()).current;
  const isFetching = useRef(false);
  const [, setCount] = useState(0);
  useEffect(() => {
    if (!bench || isFetching.current) return;
    const boardTimesOf = (action: Action): number[] =>
      windowOf(action).map((ms) => ms + (action.called_at_ms ?? Infinity));
    const action = [shown ?? [], bench.actions]
      .flat()
      .find((each) => !spans.has(each) && boardTimesOf(each)[1] <= bench.state.now_ms);
    if (!action) return;
    const [fromMs, toMs] = boardTimesOf(action);
    const keep = (span: SpanView | null): void => {
      spans.set(action, span);
      setCount((count) => count + 1);
    };
    isFetching.current = true;
    void getSpan(fromMs, toMs, COLUMNS)
      .finally(() => (isFetching.current = false))
      // One that got no answer is asked for again.
      .then(keep, (thrown) => (thrown instanceof Unanswered ? undefined : keep(null)));
  });
  return spans;
}
