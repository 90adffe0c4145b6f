import type { Action, Change, Thenable } from "../core/change.js";
import { messageOf } from "../core/errors.js";
import { MAX_WAITING, PLAYBACK, QUEUED_PLAYBACK, type ActionCost } from "../core/limits.js";
import { ActionError, type Json } from "../core/outcome.js";
import type { Waits } from "../core/waits.js";
import { Clip } from "./clip.js";
import type { Mode } from "./line-up.js";
import { TICK_MS, type Player, type Playing } from "./player.js";
import { AUDIO } from "./signal-path.js";
import type { Source } from "./source.js";

export type Until = "started" | "finished";
/** The furthest that a playback has been seen to get. */
type Stage = "not_started" | Until;

/**
 * One tone or stream as an action, from its place in the queue to its last frame. Seventeen may run
 * at once, so it is its own wait: promises and async functions would take four times the heap.
 */
export class Playback implements Change<Stage>, Playing, Thenable {
  readonly target: Until;
  stage: Stage = "not_started";
  readonly #player: Player;
  readonly #source: Source;
  readonly #mode: Mode;
  // Only declared, so that they take no slots while the playback waits in the queue.
  declare clip: Clip;
  /** Set while it is one of the player's. */
  declare private action: Action | undefined;
  declare private onDone: () => void;
  declare private onFailed: (error: unknown) => void;
  /** Whether it stopped another playback, and no message says so yet. */
  declare private replacedAnother: boolean | undefined;
  declare private wasPaused: true | undefined;
  declare private openedAtMs: number;
  /** When it last played a frame, or was kept waiting by other clips. */
  declare private playedAtMs: number;
  declare private tickFrames: number;

  constructor(player: Player, source: Source, until: Until, mode: Mode) {
    this.#player = player;
    this.#source = source;
    this.#mode = mode;
    this.target = until;
  }

  get cost(): ActionCost {
    return this.#mode === "replace" ? PLAYBACK : QUEUED_PLAYBACK;
  }

  get answersEarly(): boolean {
    return this.target === "started";
  }

  get resource(): string {
    return AUDIO;
  }

  get evidence(): Change["evidence"] {
    return ["dma_drain"];
  }

  /** Until the first frame. From then on the deadline follows the playback. */
  get durationMs(): number {
    return this.#player.path.output.drainMs() + (this.isOpenEnded ? TICK_MS : 0);
  }

  /** For the message of a timeout. */
  get awaited(): string {
    const frame = this.stage === "not_started" ? "first" : "last";
    return `the ${frame} frame of ${this.#source.name} to leave the pin`;
  }

  /** True once it has left the player. */
  get hasEnded(): boolean {
    return !this.action && (this.clip as Clip | undefined) !== undefined;
  }

  /** Its time is not known in advance, so each tick renews its deadline. */
  private get isOpenEnded(): boolean {
    return this.#source.patienceMs > 0 || this.#mode !== "replace" || this.wasPaused === true;
  }

  private get playedMs(): number {
    return this.#player.path.output.playedMsOf((this.clip as Clip | undefined)?.playedFrames ?? 0);
  }

  /** Ends once the last frame has left the pin. It cannot tell that any of it was heard. */
  run(action: Action): Thenable {
    if (this.#mode !== "replace" && this.#player.count > MAX_WAITING)
      action.reject("queue_full", `${MAX_WAITING} playbacks are already waiting for their turn`);
    const waits = action as Action & Waits;
    waits.stepper = this;
    this.#player.path
      .prepareToPlay(action, this.durationMs)
      .then(() => this.join(waits))
      .catch((thrown: unknown) => (this.action ? this.fail(thrown) : this.onFailed(thrown)));
    return this;
  }

  then(onDone: () => void, onFailed: (error: unknown) => void): void {
    this.onDone = onDone;
    this.onFailed = onFailed;
  }

  read(): Stage {
    return this.stage;
  }

  matches(stage: Stage): boolean {
    return stage === this.target || stage === "finished";
  }

  describe(stage: Stage): string {
    const { name, skippedCount } = this.#source;
    if (stage === "not_started")
      return `no sound of ${name} was seen to leave the pin${this.aftermath()}`;
    const { muted, volume } = this.#player.path.fader.kept;
    const silenced = muted
      ? ", but the output is muted"
      : volume === 0
        ? ", but the volume is 0"
        : "";
    const played =
      stage === "finished" ? "has finished after" : "started, and has played for at least";
    const skipped = skippedCount ? `, and ${skippedCount} of its playlist's entries failed` : "";
    return `${name} ${played} ${this.playedMs} ms${silenced}${skipped}`;
  }

  describeProgress(): string | undefined {
    if (!this.action) return undefined;
    const { clip } = this;
    const { name } = this.#source;
    clip.measure();
    if (clip.playedFrames === 0) return `${name} has not begun to sound`;
    return `${name} is ${clip.state === "paused" ? "paused for an announcement" : "still playing"} after ${this.playedMs} ms`;
  }

  details(): Record<string, Json | undefined> {
    return {
      played_ms: this.playedMs,
      underruns: (this.clip as Clip | undefined)?.underruns ?? 0,
      skipped: this.#source.skippedCount,
    };
  }

  cancel(code: string, message: string): void {
    this.action?.cancel(code, message);
  }

  /** Until it has joined the player, a failure comes by way of `prepareToPlay`. */
  fail(error: unknown): void {
    if (!this.action) return;
    this.leave();
    // From a fresh stack, since whoever cancels may be halfway through its work.
    void Promise.resolve().then(() => this.onFailed(error));
  }

  follow(): void {
    const { action, clip } = this;
    if (!action) return;
    try {
      clip.measure();
      if (this.stage === "not_started" && clip.playedFrames > 0) this.onStarted(action);
      if (clip.state === "paused" && !this.isOpenEnded) {
        this.wasPaused = true;
        action.expect(this.durationMs);
      }
      if (this.action && clip.isFinished) this.onFinished(action);
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  tick(isClocked: boolean): void {
    const { action, clip, playedMs } = this;
    if (!action) return;
    const { path, clock } = this.#player;
    const { totalMs, patienceMs } = this.#source;
    const nowMs = clock.nowMs();
    if (clip.playedFrames > this.tickFrames || !clip.hadTurn) this.playedAtMs = nowMs;
    if (clip.playedFrames > this.tickFrames) {
      const doneMs = Math.floor(playedMs);
      action.progress(doneMs, totalMs && Math.max(Math.ceil(totalMs), doneMs), "ms played");
    }
    this.tickFrames = clip.playedFrames;
    clip.hadTurn = false;
    if (!this.isOpenEnded) return;
    // Patience is for the source. A DMA that stands still runs into the deadline.
    if (isClocked && (patienceMs === 0 || nowMs - this.playedAtMs < patienceMs))
      action.expect(this.durationMs);
    // A slow server must not keep stop, mute and volume waiting.
    if (nowMs - this.openedAtMs > path.output.drainMs()) action.release();
  }

  private join(action: Action & Waits): void {
    if (action.interruption) throw action.interruption;
    const player = this.#player;
    if (this.#mode === "replace") {
      this.replacedAnother = player.count > 0;
      player.silence("replaced", "a later playback replaced it");
    } else action.release();
    this.clip = new Clip(player.path.output.core, this.#source);
    this.action = action;
    this.tickFrames = 0;
    this.openedAtMs = this.playedAtMs = player.clock.nowMs();
    player.add(this, this.#mode);
  }

  private onStarted(action: Action): void {
    const { output } = this.#player.path;
    this.observe(action, "started", "the first frame left the pin");
    if (this.target === "started" && !this.clip.failure) action.answer();
    action.release();
    // The last frame is seen to leave only at the end of a buffer.
    if (!this.isOpenEnded)
      action.extend((this.#source.totalMs ?? 0) + output.msOf(output.audio.dma_frames));
  }

  private onFinished(action: Action): void {
    const { failure, playedFrames } = this.clip;
    if (failure) throw this.withPlayed(failure);
    if (playedFrames === 0) action.fail("no_audio", `${this.#source.name} has no audio in it`);
    this.observe(action, "finished", `the last of ${playedFrames} frames left the pin`);
    this.leave();
    void Promise.resolve().then(this.onDone);
  }

  private observe(action: Action, stage: Until, detail: string): void {
    action.observed("dma_drain", detail);
    this.stage = stage;
    // Frames that went into a codec which had been reset made no sound.
    this.#player.path.assertSetUp();
  }

  private withPlayed(error: ActionError): ActionError {
    const played = this.clip.playedFrames > 0 ? `${this.playedMs} ms of it` : "nothing";
    // The playback before this one has been stopped, which `rejected` would deny.
    const status = error.status === "rejected" ? "failed" : error.status;
    const message = `${messageOf(error)}; ${played} was played${this.aftermath()}`;
    this.replacedAnother = false;
    return new ActionError(error.code, message, { status });
  }

  private aftermath(): string {
    return this.replacedAnother ? ", and what was playing before has been stopped" : "";
  }

  private leave(): void {
    this.action = undefined;
    this.clip.close();
    if (this.stage === "not_started" && this.clip.playedFrames > 0) this.stage = "started";
    this.#player.remove(this);
  }
}
