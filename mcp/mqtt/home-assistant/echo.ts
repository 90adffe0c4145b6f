import type { Clock } from "../../../drivers/core/clock.js";
import type { Connection } from "../connection.js";

const ECHO_EVERY_MS = 1900;
/** An echo that takes longer shows that messages have been held up. */
const PROMPT_MS = 1500;
const TRUST_FOR_MS = 4000;
const LOST_AFTER_MS = 10_000;

/**
 * Home Assistant's commands carry no time. So the board sends itself messages through the broker:
 * whatever arrives after one of them was passed on after that one was sent.
 */
export class Echo {
  private count = 0;
  private sentMs = -Infinity;
  private isOut = false;
  private trustedUntilMs = -Infinity;

  constructor(
    private readonly clock: Clock,
    private readonly connection: Connection,
  ) {}

  /** Whether a message that arrives now has waited at most `TRUST_FOR_MS` at or after the broker. */
  get isPrompt(): boolean {
    return this.clock.nowMs() <= this.trustedUntilMs;
  }

  /** One at a time: of many that a frozen broker had kept, the last would look prompt. */
  sendIfDue(topic: string): void {
    const nowMs = this.clock.nowMs();
    if (nowMs - this.sentMs < (this.isOut ? LOST_AFTER_MS : ECHO_EVERY_MS)) return;
    this.sentMs = nowMs;
    this.isOut = true;
    this.connection.publish(topic, String(++this.count));
  }

  receive(text: string): void {
    if (!this.isOut || text !== String(this.count)) return;
    this.isOut = false;
    const nowMs = this.clock.nowMs();
    if (nowMs - this.sentMs <= PROMPT_MS) this.trustedUntilMs = this.sentMs + TRUST_FOR_MS;
    // What was held up with it gets a pause to arrive in.
    else this.sentMs = nowMs - ECHO_EVERY_MS / 2;
  }
}
