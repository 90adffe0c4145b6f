import { useEffect, useMemo, useState } from "preact/hooks";
import type { Envelope } from "../../../drivers/core/outcome.js";
import {
  RETRY_EVERY_MS,
  RETRY_FOR_MS,
  retryMeta,
  takesRequestId,
  withRequestId,
} from "../../cli/retry.js";
import type { Endpoint } from "../views.js";
import { absenceOf, answersHttp, isConnectionLost, plainMessageOf } from "./absence.js";
import type { Activity, Answer, Args, Call, DeviceStatus, Firmware } from "./firmware.js";
import { JournalCopy } from "./journal.js";
import { repeat, sleep } from "./requests.js";
import { withSamples } from "./samples.js";
import { Session } from "./session.js";

const STATUS = "readback://status";
const ACTIONS = "readback://actions";
const PERIOD_MS = 250;
/** A real board has more to do than answer this page. */
const RELAYED_PERIOD_MS = 500;
const MAX_ANSWERS = 100;

/** An ordinary MCP client of the firmware, which reconnects by itself. */
export class Link {
  firmware: Firmware = { isAnswering: false, tools: [], samples: {}, answers: new Map() };
  readonly #endpoint: Endpoint;
  readonly #url: URL;
  readonly #journal = new JournalCopy();
  #onChange: (firmware: Firmware) => void = () => {};
  #session: Session | undefined;
  /** `#session`, once it has answered. */
  #ready: Session | undefined;
  #wasListening = false;
  /** What the device's activity looked like when its journal was last read. */
  #journalMark = "";
  #wantsOlder = false;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.#url = new URL(endpoint.ws);
    if (endpoint.token) this.#url.searchParams.set("token", endpoint.token);
  }

  /** Returns the function that stops it. */
  start(onChange: (firmware: Firmware) => void): () => void {
    this.#onChange = onChange;
    const stop = repeat(
      this.#endpoint.relay ? RELAYED_PERIOD_MS : PERIOD_MS,
      () => this.#look(),
      (thrown) => this.#lose(thrown),
    );
    return () => {
      stop();
      this.#session?.close();
    };
  }

  readonly call: Call = async (tool, args) => {
    const session = this.#ready;
    if (!session) throw new Error("The firmware is away, so nothing was sent.");
    const schema = session.tools.find(({ name }) => name === tool)?.inputSchema;
    const asked = takesRequestId(schema)
      ? this.#callAndRepeat(session, tool, withRequestId(args))
      : session.call(tool, args);
    const answer = await asked.catch((cause: unknown) => {
      const message = isConnectionLost(cause)
        ? "The connection was lost before an answer came, so the outcome is unknown."
        : `No result came: ${plainMessageOf(cause)}.`;
      throw new Error(message, { cause });
    });
    // An answer about an earlier action is not the answer that its call got.
    if (!("action_id" in args)) this.#keepAnswer(answer.content as Envelope | undefined);
    return answer;
  };

  /** For a page that was displaced. */
  readonly reconnect = (): void => {
    if (this.firmware.absence?.isDisplaced) this.#update({ absence: undefined });
  };

  readonly readOlderHistory = (): void => void (this.#wantsOlder = true);

  async #look(): Promise<void> {
    if (this.firmware.absence?.isDisplaced) return;
    const session = (this.#session ??= new Session(this.#url));
    if (session !== this.#ready) await session.open();
    // As resources, because each tool call is logged.
    const status = await session.read<DeviceStatus>(STATUS);
    const listsActions = session.resourceUris.includes(ACTIONS);
    const activity = listsActions ? await session.read<Activity>(ACTIONS) : undefined;
    const hasJournal = session.tools.some(({ name }) => name === "get_history");
    if (hasJournal) await this.#followJournal(session, activity);
    this.#ready = session;
    this.#wasListening = false;
    this.#update({
      isAnswering: true,
      absence: undefined,
      tools: session.tools,
      status,
      boot: activity?.boot,
      activity,
      history: hasJournal ? this.#journal.history : undefined,
      samples: withSamples(this.firmware.samples, status.readings ?? {}, performance.now()),
    });
  }

  /**
   * Only when there may be news, because a read makes the device write what it has put off. An
   * action that has left the list is news, even before it is stored.
   */
  async #followJournal(session: Session, activity: Activity | undefined): Promise<void> {
    const mark = `${activity?.boot} ${activity?.journal_serial}`;
    const hasEnded = this.firmware.activity?.actions.some(
      ({ action_id }) => !activity?.actions.some((other) => other.action_id === action_id),
    );
    if (hasEnded || mark !== this.#journalMark)
      this.#journalMark = (await this.#journal.readNewer(session)) ? mark : "";
    if (this.#wantsOlder) this.#wantsOlder = !(await this.#journal.readOlder(session));
  }

  async #lose(thrown: unknown): Promise<void> {
    const session = this.#session!;
    this.#session = this.#ready = undefined;
    session.close();
    // Only a refusal between two answers counts, since the firmware may just have come back.
    const mayBeFull = !session.socket.hasOpened && !this.#endpoint.relay;
    const isListening = mayBeFull && (await answersHttp(this.#url));
    const absence = absenceOf(session, thrown, this.#endpoint, isListening && this.#wasListening);
    this.#wasListening = isListening;
    const { samples, activity } = this.firmware;
    this.#update({
      isAnswering: false,
      absence,
      activity: activity && { ...activity, actions: [], omitted: 0 },
      samples: withSamples(samples, undefined, performance.now()),
    });
  }

  /** If the connection is lost, it asks again on the next one. */
  async #callAndRepeat(first: Session, tool: string, args: Args): Promise<Answer> {
    const sentAtMs = performance.now();
    for (let session = first; ; session = this.#ready!) {
      try {
        const _meta = session === first ? undefined : retryMeta(sentAtMs);
        return await session.call(tool, args, { _meta });
      } catch (thrown) {
        if (!isConnectionLost(thrown)) throw thrown;
        const untilMs = performance.now() + RETRY_FOR_MS;
        while ((this.#ready ?? session) === session) {
          if (performance.now() > untilMs) throw thrown;
          await sleep(RETRY_EVERY_MS);
        }
      }
    }
  }

  #keepAnswer(envelope: Envelope | undefined): void {
    if (typeof envelope?.action_id !== "string") return;
    const answers = [...this.firmware.answers, [envelope.action_id, envelope] as const];
    this.#update({ answers: new Map(answers.slice(-MAX_ANSWERS)) });
  }

  #update(changes: Partial<Firmware>): void {
    this.#onChange((this.firmware = { ...this.firmware, ...changes }));
  }
}

export function useLink(endpoint: Endpoint): [Link, Firmware] {
  const link = useMemo(() => new Link(endpoint), [endpoint]);
  const [firmware, setFirmware] = useState(link.firmware);
  useEffect(() => {
    const stop = link.start(setFirmware);
    // The tab that a person turns to is the one that should have a place.
    const onShown = (): void => (document.hidden ? undefined : link.reconnect());
    document.addEventListener("visibilitychange", onShown);
    return () => {
      stop();
      document.removeEventListener("visibilitychange", onShown);
    };
  }, [link]);
  return [link, firmware];
}
