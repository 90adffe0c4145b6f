import type { Action, Attachment, Recipient } from "../core/change.js";
import type { Timer } from "../core/clock.js";
import type { HeldRecording, Player } from "./player.js";

const PIECE_BYTES = 1024;
/** A reply that has stood still for this long gives way to a new recording. */
const YIELDS_AFTER_MS = 2000;
/** Nobody tells it that its connection has closed. That happens to a stalled one within this time. */
const GIVES_UP_AFTER_MS = 35_000;

/** The core's one recording, from its first sample until its last has been sent. */
export class RecordedFile implements Attachment, HeldRecording {
  recipient: Recipient | undefined;
  readonly #player: Player;
  /** Set while the microphone is listened to. */
  #action: Action | undefined;
  #watchdog: Timer | undefined;
  #pulledAtMs = 0;

  constructor(player: Player) {
    this.#player = player;
  }

  get type(): string {
    return "audio";
  }

  get mimeType(): string {
    return "audio/wav";
  }

  get isInUse(): boolean {
    return this.#action !== undefined || this.idleMs < YIELDS_AFTER_MS;
  }

  private get idleMs(): number {
    return this.#player.clock.nowMs() - this.#pulledAtMs;
  }

  /** The core has begun to record. */
  begin(action: Action): void {
    this.#action = action;
    this.#player.recording = this;
  }

  /** For a recording that there is no memory to keep. */
  sendEarly(): void {
    this.recipient?.sendEarly();
  }

  /** Ends the action, unless it has stopped listening. */
  cancel(code: string, message: string): void {
    this.#action?.cancel(code, message);
    this.stop();
  }

  stop(): void {
    if (!this.#action) return;
    this.#action = undefined;
    this.#player.path.output.core.collectRecording(true);
    this.#pulledAtMs = this.#player.clock.nowMs();
    this.watch();
  }

  pull(hurries?: boolean): Uint8Array | null | undefined {
    if (this.#player.recording !== this) throw new Error("a recording was not read in time");
    if (hurries) this.cancel("crowded", "too many answers were waiting behind the recording");
    this.#pulledAtMs = this.#player.clock.nowMs();
    const text = new Uint8Array(PIECE_BYTES);
    const count = this.#player.path.output.core.takeRecording(text);
    if (count > 0) return count === PIECE_BYTES ? text : text.slice(0, count);
    if (this.#action) return null;
    this.discard();
    return undefined;
  }

  discard(): void {
    if (this.#player.recording !== this) return;
    this.stop();
    this.#watchdog?.cancel();
    this.#player.recording = undefined;
    this.#player.path.output.core.endRecording();
  }

  private watch(): void {
    if (this.idleMs >= GIVES_UP_AFTER_MS) return this.discard();
    this.#watchdog = this.#player.clock.after(YIELDS_AFTER_MS, this.watch.bind(this));
  }
}
