import { useCallback, useEffect, useState } from "preact/hooks";
import type { Endpoint } from "../views.js";
import type { Action } from "./actions.js";
import type { Act, Bench } from "./bench.js";
import { Connect } from "./connect.js";
import { Controls } from "./controls.js";
import { usePassing } from "./elements.js";
import type { Args, Call, Firmware } from "./firmware.js";
import { messageOf } from "./format.js";
import { History } from "./history.js";
import { useLink } from "./link.js";
import { Listen } from "./listen.js";
import { Notices } from "./notices.js";
import { Parts } from "./parts.js";
import { Readings } from "./readings.js";
import { Registers } from "./registers.js";
import { ask, sleep } from "./requests.js";
import { Ring } from "./ring.js";
import { Timeline } from "./timeline.js";
import { Tools } from "./tools.js";

const PROBLEM_FOR_MS = 8000;

interface Props {
  endpoint: Endpoint;
  /** Only for a virtual board. */
  bench?: Bench;
  isAway: boolean;
}

/** The whole page for one device. Its cards are in the order of the screen at every width. */
export function Board({ endpoint, bench, isAway }: Props) {
  const [link, firmware] = useLink(endpoint);
  const { tools, isAnswering, boot, history, status } = firmware;
  const [pinned, pin] = useState<Action>();
  const [problem, attempt] = useProblem(isAway);
  const act = useCallback<Act>((method, path) => attempt(ask(method, path)), [attempt]);
  const call = useCallback<Call>(
    (tool, args) => {
      pin(undefined);
      return link.call(tool, args);
    },
    [link],
  );
  const has = (tool: string): boolean => tools.some(({ name }) => name === tool);
  /** For a button, which has no place of its own to say that its call did not work. */
  const stop = (tool: string, args: Args): void =>
    void attempt(
      link.call(tool, args).then(({ isError, text, content }) => {
        if (isError && content?.status !== "cancelled") throw new Error(text);
      }),
    );
  const audio = bench?.profile.audio;
  const buttons = (
    <>
      {audio && has("play_tone") && (
        <button
          class="primary"
          disabled={!isAnswering}
          onClick={() => void attempt(demonstrate(call, status?.volume?.actual ?? 0))}
        >
          Change the volume during a tone
        </button>
      )}
      {has("stop_all") && (
        <button class="danger" disabled={!isAnswering} onClick={() => stop("stop_all", {})}>
          Stop everything
        </button>
      )}
    </>
  );
  return (
    <>
      <Heading firmware={firmware} bench={bench} endpoint={endpoint} isAway={isAway} />
      <main inert={isAway}>
        <div class="band">
          <Timeline
            firmware={firmware}
            bench={bench}
            pinned={pinned}
            onPin={pin}
            onCancel={
              has("cancel_action") ? (action_id) => stop("cancel_action", { action_id }) : undefined
            }
            buttons={buttons}
          />
          <Tools tools={tools} call={call} isAnswering={isAnswering} boot={boot} />
        </div>
        <div class="band">
          <div class="stack">
            <Parts firmware={firmware} bench={bench} act={act} />
            <Readings firmware={firmware} bench={bench} act={act} />
          </div>
          {bench && <Controls bench={bench} act={act} />}
        </div>

        {bench && audio && (
          <div class="band">
            {audio.codec !== "none" && <Registers codec={audio.codec} state={bench.state} />}
            <Ring ring={bench.ring} sampleRateHz={audio.sample_rate_hz} act={act} />
          </div>
        )}
        <div class="band">
          {history && <History history={history} onOlder={link.readOlderHistory} />}
          <Connect endpoint={endpoint} />
        </div>
      </main>
      <Notices
        endpoint={endpoint}
        isAway={isAway}
        firmware={firmware}
        problem={problem}
        onReconnect={link.reconnect}
      />
    </>
  );
}

function Heading({ firmware, bench, endpoint, isAway }: Props & { firmware: Firmware }) {
  const { status, absence } = firmware;
  const isAnswering = firmware.isAnswering && !isAway;
  const audio = bench?.profile.audio;
  const about = [
    bench?.profile.name ?? status?.board,
    bench?.profile.description,
    endpoint.relay && new URL(endpoint.http).host,
  ];
  const [words, tone] = isAnswering
    ? [`Firmware ${status?.firmware} is answering`, "confirmed"]
    : absence || isAway
      ? ["Not connected", "failed"]
      : ["Connecting", "wait"];
  return (
    <header class="top">
      <h1>
        Readback <span>workbench</span>
      </h1>
      <p class="note">{about.filter(Boolean).join(" · ")}</p>
      <span role="status" class={`badge link is-${tone}`}>
        {words}
      </span>
      {bench && audio && <Listen bench={bench} sampleRateHz={audio.sample_rate_hz} />}
    </header>
  );
}

/** Why the latest request failed. It goes after a while, and at once when the board is back. */
function useProblem(
  isAway: boolean,
): [string | undefined, (work: Promise<unknown>) => Promise<void>] {
  const [problem, setProblem] = usePassing<string>(PROBLEM_FOR_MS, isAway);
  useEffect(() => (isAway ? () => setProblem(undefined) : undefined), [isAway, setProblem]);
  const attempt = useCallback(
    async (work: Promise<unknown>) => {
      setProblem(undefined);
      await work.catch((thrown: unknown) => setProblem(messageOf(thrown)));
    },
    [setProblem],
  );
  return [problem, attempt];
}

async function demonstrate(call: Call, volume: number): Promise<void> {
  await call("play_tone", { frequency_hz: 880, duration_ms: 1500, until: "started" });
  await sleep(600);
  await call("set_volume", { volume: volume < 70 ? volume + 30 : volume - 30 });
}
