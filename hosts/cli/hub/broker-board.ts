import type { Tool } from "@modelcontextprotocol/server";
import { MAX_MESSAGE_BYTES } from "../../../drivers/core/limits.js";
import {
  FRESH_FOR_MS,
  MAX_AHEAD_MS,
  NO_LINK,
  NOTICE_METHOD,
  TOKEN_CALLER,
  topicOf,
  type About,
  type Notice,
} from "../../../mcp/mqtt/topics.js";
import { isObject } from "../../../mcp/protocol/json-rpc.js";
import { notRun, type Answer, type Board, type Caller, type Question } from "./board.js";
import { parseJson } from "./published.js";
import { Waiting } from "./waiting.js";

/** How often a board with calls in flight is asked whether it still has them. */
const WATCH_EVERY_MS = 1000;
/** By then, what was sent before the silence is too old to run. */
const SILENCE_MS = FRESH_FOR_MS + MAX_AHEAD_MS;
/** Two clocks drift apart by some 60 ms in this time. */
const CLOCK_KEEPS_MS = 600_000;
const TIME_STEP_MS = 0.01;
const MAX_REPLY_BYTES = 8 * 1024 * 1024;
const MAX_LONG_REPLIES = 4;
const SILENT = "the board does not answer";

const CAUSES = new Map<unknown, readonly [code: string, cause: string]>([
  ["stale", ["stale", `the call took over ${FRESH_FOR_MS / 1000} s to reach the board`]],
  ["too_large", ["too_large", `a call has at most ${MAX_MESSAGE_BYTES} bytes`]],
  ["busy", ["too_many_calls", "too many clients are waiting for this board; call again"]],
  ["unknown_token", ["forbidden", "the board does not know this token"]],
]);

export interface Publisher {
  /** The client's level in the topics. */
  readonly id: string;
  publish(topic: string, payload: string): void;
}

interface Sent {
  /** The caller's level in the topics. */
  readonly caller: string;
  link?: string;
  atMs?: number;
}

/** A board behind the broker. */
export class BrokerBoard implements Board {
  about: About | undefined;
  tools: readonly Tool[] = [];
  /** Its retained status says so. After a broker's crash that may be out of date. */
  saysOnline = false;
  problem: string | undefined = "the board has not answered yet";
  readonly #publisher: Publisher;
  readonly #waiting = new Waiting<Sent>();
  /** By the number in their topics. */
  readonly #probes = new Map<number, (notice?: Notice) => void>();
  #probeCount = 0;
  /** `offsetMs` errs low, by the time that the notice took to come. */
  #clock: { link: string; offsetMs: number; readAtMs: number } | undefined;
  #greeting: Promise<unknown> | undefined;
  #lastSentMs = -Infinity;
  #heardAtMs = -Infinity;
  #watch: NodeJS.Timeout | undefined;
  /** Long replies that are on their way, by their numbers, the quietest first. */
  readonly #parts = new Map<string, { parts: Buffer[]; byteCount: number }>();

  constructor(
    readonly name: string,
    publisher: Publisher,
  ) {
    this.#publisher = publisher;
  }

  get isOnline(): boolean {
    return this.problem === undefined;
  }

  /** Its connection has ended, or a new one has begun. */
  disconnect(cause: string, saysOnline = false): void {
    this.saysOnline = saysOnline;
    this.problem = cause;
    this.#clock = this.#greeting = undefined;
    this.#lastSentMs = -Infinity;
    this.#parts.clear();
    this.#waiting.loseAll(cause);
    for (const settle of this.#probes.values()) settle();
  }

  /** Finds out whether it is there, and reads its clock. */
  greet(caller: Caller): Promise<unknown> {
    const greeting = (this.#greeting ??= this.#probe(levelOf(caller)).then(() => {
      if (this.#greeting === greeting) this.#greeting = undefined;
    }));
    return greeting;
  }

  async ask(caller: Caller, question: Question): Promise<Answer> {
    const isKnown = this.isOnline && performance.now() - this.#clock!.readAtMs < CLOCK_KEEPS_MS;
    // Calls that wait for one greeting keep their order.
    if (this.saysOnline && (!isKnown || this.#greeting)) await this.greet(caller);
    if (this.problem) return notRun("offline", this.problem);
    if (question.signal?.aborted) return notRun("cancelled", "the call was cancelled");
    const sent: Sent = { caller: levelOf(caller) };
    this.#watch ??= setInterval(() => this.#checkOnCalls(), WATCH_EVERY_MS).unref();
    return this.#waiting.ask(question, sent, (message) => this.#send(sent, message));
  }

  /** A part of a long reply has two more `levels` in its topic: the reply's number and its own. */
  receive(payload: Buffer, [reply, part]: readonly (string | undefined)[]): void {
    this.#heardAtMs = performance.now();
    const whole = reply === undefined ? payload : this.#gather(payload, reply, Number(part));
    const message = whole && parseJson(whole.toString());
    if (!isObject(message)) return;
    if (message.method !== NOTICE_METHOD) this.#waiting.receive(message);
    else if (isNotice(message.params)) this.#onNotice(message.params);
  }

  #send(sent: Sent, message: object): void {
    const clock = this.#clock;
    if (!clock) return;
    const nowMs = performance.now() + clock.offsetMs;
    const time = Math.max(nowMs, this.#lastSentMs + TIME_STEP_MS).toFixed(3);
    this.#lastSentMs = Number(time);
    sent.link ??= clock.link;
    sent.atMs ??= this.#lastSentMs;
    this.#publish(sent.caller, clock.link, time, JSON.stringify(message));
  }

  #publish(caller: string, link: string, time: string, payload: string): void {
    const topic = topicOf(this.name, `request/${caller}/${this.#publisher.id}/${link}/${time}`);
    this.#publisher.publish(topic, payload);
  }

  /** Undefined if no notice came. */
  #probe(caller: string): Promise<Notice | undefined> {
    // Below every time of a request.
    const number = -++this.#probeCount;
    const sentAtMs = performance.now();
    return new Promise((resolve) => {
      const settle = (notice?: Notice): void => {
        clearTimeout(timer);
        this.#probes.delete(number);
        resolve(notice);
      };
      const timer = setTimeout(() => {
        settle();
        // A board reads nothing while it is behind with sending.
        if (this.#heardAtMs > sentAtMs) return;
        this.problem = SILENT;
        this.#waiting.loseAll(SILENT);
      }, SILENCE_MS).unref();
      this.#probes.set(number, settle);
      this.#publish(caller, NO_LINK, String(number), "");
    });
  }

  /** A call that was sent before a probe, and that the board no longer has, has lost its answer. */
  #checkOnCalls(): void {
    if (this.#waiting.size === 0) {
      clearInterval(this.#watch);
      this.#watch = undefined;
    }
    for (const caller of new Set(this.#waiting.details().map((sent) => sent.caller))) {
      const ids = this.#waiting.idsWith((sent) => sent.caller === caller);
      void this.#probe(caller).then((notice) => {
        for (const id of ids)
          if (notice && !notice.sending && !notice.waiting.includes(id))
            this.#waiting.settle(id, { type: "lost", cause: "the call or its answer was lost" });
      });
    }
  }

  #onNotice(notice: Notice): void {
    const { link, now_ms, sent_ms, reason } = notice;
    const settleProbe = this.#probes.get(sent_ms);
    const sent = this.#waiting.details().find(({ atMs }) => atMs === sent_ms);
    if (!settleProbe && !sent) return;
    const readAtMs = performance.now();
    const isSameLink = link === this.#clock?.link;
    this.#lastSentMs = isSameLink ? Math.min(this.#lastSentMs, now_ms + MAX_AHEAD_MS) : -Infinity;
    this.#clock = { link, offsetMs: now_ms - readAtMs, readAtMs };
    this.problem = undefined;
    settleProbe?.(notice);
    const known = CAUSES.get(reason);
    // A new connection cannot know what the one before has run.
    const answer: Answer =
      known && sent?.link === link
        ? notRun(...known)
        : { type: "lost", cause: "the board has reconnected" };
    for (const id of this.#waiting.idsWith((each) => each === sent))
      this.#waiting.settle(id, answer);
  }

  /** The whole reply after its last part. A gap discards it. */
  #gather(payload: Buffer, reply: string, index: number): Buffer | undefined {
    const { parts, byteCount } = this.#parts.get(reply) ?? { parts: [], byteCount: 0 };
    this.#parts.delete(reply);
    if (index !== parts.length || byteCount > MAX_REPLY_BYTES) return undefined;
    if (payload.length === 0) return Buffer.concat(parts);
    if (this.#parts.size >= MAX_LONG_REPLIES) this.#parts.delete([...this.#parts.keys()][0]);
    parts.push(payload);
    this.#parts.set(reply, { parts, byteCount: byteCount + payload.length });
    return undefined;
  }
}

function levelOf({ name, hash }: Caller): string {
  return hash ? TOKEN_CALLER + hash : name;
}

function isNotice(params: unknown): params is Notice {
  if (!isObject(params)) return false;
  const { link, now_ms, waiting } = params;
  const isLink = typeof link === "string" && /^\w{1,32}$/.test(link);
  return isLink && Number.isSafeInteger(now_ms) && Array.isArray(waiting);
}
