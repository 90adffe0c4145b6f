import { useEffect, useState } from "preact/hooks";
import type { ActionView, BenchView, LiveView, SetupView, SpanView } from "../views.js";
import { get, repeat, sleep, Unanswered } from "./requests.js";

const LIVE_PERIOD_MS = 100;
/** For a page with nothing to watch here but whether its server is still the same. */
const SETUP_PERIOD_MS = 500;
const MAX_ACTIONS = 50;

/** A virtual board as it was last seen. Its `actions` are those that have ended, last first. */
export type Bench = LiveView & BenchView;

/** Sends a request to the bench, and reports a failure to the user. */
export type Act = (method: string, path: string) => Promise<void>;

export interface Server {
  readonly setup?: SetupView;
  readonly bench?: Bench;
  readonly isAway: boolean;
}

export function getSpan(fromMs: number, toMs: number, columns: number): Promise<SpanView> {
  return get(
    `/workbench/span?from_ms=${fromMs.toFixed(3)}&to_ms=${toMs.toFixed(3)}&columns=${columns}`,
  );
}

/** Follows the program that serves the page: a bench, or `readback workbench`. */
export function useServer(): Server {
  const [server, setServer] = useState<Server>({ isAway: false });
  useEffect(() => {
    let setup: SetupView | undefined;
    let isSetupStale = true;
    let count = 0;
    let actions: ActionView[] = [];
    const step = async (): Promise<void> => {
      if (isSetupStale || !setup?.bench) {
        const fresh = await get<SetupView>("/workbench/setup");
        if (fresh.id !== setup?.id) [setup, count, actions] = [fresh, 0, []];
      }
      if (!setup.bench) {
        setServer({ setup, isAway: false });
        return sleep(SETUP_PERIOD_MS);
      }
      const live = await get<LiveView>(`/workbench/live?after=${count}`);
      isSetupStale = live.setup_id !== setup.id;
      if (isSetupStale) return;
      count = live.action_count;
      actions = [...live.actions.toReversed(), ...actions].slice(0, MAX_ACTIONS);
      setServer({ setup, bench: { ...setup.bench, ...live, actions }, isAway: false });
    };
    return repeat(LIVE_PERIOD_MS, step, (thrown) => {
      // A relay that refuses has lost its bench, which its setup then says.
      const isAway = thrown instanceof Unanswered || isSetupStale;
      isSetupStale = true;
      if (isAway) setServer((last) => ({ ...last, isAway }));
    });
  }, []);
  return server;
}
