import type { Clock, Timer } from "../core/clock.js";
import type { DriverContext } from "../core/context.js";
import { orNull } from "../core/errors.js";
import { ActionError, type Json } from "../core/outcome.js";
import type { Clip } from "./clip.js";
import { Reading } from "./core.js";
import { LineUp, type Mode } from "./line-up.js";
import type { SignalPath } from "./signal-path.js";
import type { Progress } from "./source.js";

/** How often playbacks report progress and renew their deadlines, and the codec is looked at. */
export const TICK_MS = 250;

/** What the player needs of a playback. No method throws. */
export interface Playing {
  readonly clip: Clip;
  /** Looks at what has left the pin. */
  follow(): void;
  /** `isClocked`: frames have left the pin since the last tick. */
  tick(isClocked: boolean): void;
  /** These two call `Player.remove` before they return. */
  cancel(code: string, message: string): void;
  fail(error: unknown): void;
}

/** What the core is recording, or has recorded and not yet sent. */
export interface HeldRecording {
  readonly isInUse: boolean;
  cancel(code: string, message: string): void;
  discard(): void;
}

/** Keeps the playbacks going, from the first that joins until the last has left. */
export class Player {
  readonly path: SignalPath;
  /** It is kept here because a stop ends it too. */
  declare recording: HeldRecording | undefined;
  readonly #context: DriverContext;
  #session: Session | undefined;

  constructor(context: DriverContext, path: SignalPath) {
    this.#context = context;
    this.path = path;
  }

  get clock(): Clock {
    return this.#context.clock;
  }

  get count(): number {
    return this.#session?.playbacks.length ?? 0;
  }

  add(playing: Playing, mode: Mode): void {
    if (this.#session?.hasLostCodec) this.#session.advance();
    (this.#session ??= new Session(this.#context, this.path)).add(playing, mode);
  }

  remove(playing: Playing): void {
    this.#session?.remove(playing);
    if (this.count === 0) this.#session = undefined;
  }

  /** Cancels all that plays or waits. What is already in the DMA ring still leaves. */
  silence(code: string, message: string): void {
    const playbacks = this.#session?.playbacks ?? [];
    // The newest first, so that an interrupt in between does not go on to the next one.
    for (const playing of playbacks.toReversed()) playing.cancel(code, message);
    this.path.output.core.stop();
  }

  status(): Json {
    const { output } = this.path;
    const underruns = output.core.read(Reading.underruns);
    const lineUp = this.#session?.lineUp;
    if (!lineUp?.current) return { state: "idle", underruns };
    const { current, clips } = lineUp;
    current.measure();
    const paused = clips.length > 0 && clips[0] !== current && clips[0].state !== "waiting";
    return {
      state: current.playedFrames > 0 ? "playing" : "starting",
      played_ms: output.playedMsOf(current.playedFrames),
      underruns,
      ...(clips[0] ?? current).source.station,
      announcing: lineUp.announcements.includes(current) || undefined,
      queued: this.count - (paused ? 2 : 1) || undefined,
    };
  }
}

/** All that a player needs only while something plays. */
class Session {
  /** Replaced, never changed: an answer may cancel other playbacks during a pass over them. */
  playbacks: readonly Playing[] = [];
  readonly lineUp: LineUp;
  readonly #context: DriverContext;
  readonly #path: SignalPath;
  readonly #startCount: number;
  readonly #advance = this.advance.bind(this);
  readonly #stopWatching: () => void;
  #ticker: Timer;
  #nextTurn: Timer | undefined;
  #framesLeft: number;
  #sawFault = false;
  #title: unknown;

  constructor(context: DriverContext, path: SignalPath) {
    const { output } = path;
    this.#context = context;
    this.#path = path;
    this.#startCount = path.startCount;
    this.#framesLeft = output.core.read(Reading.framesLeft);
    this.lineUp = new LineUp(output.audio.sample_rate_hz / 1000, this.#advance);
    this.#stopWatching = output.watch(this.#advance);
    this.#ticker = context.clock.after(TICK_MS, this.tick.bind(this));
  }

  get hasLostCodec(): boolean {
    return this.#sawFault || this.#path.startCount !== this.#startCount;
  }

  add(playing: Playing, mode: Mode): void {
    this.playbacks = [...this.playbacks, playing];
    this.lineUp.add(playing.clip, mode);
    this.advance();
  }

  remove(playing: Playing): void {
    this.playbacks = this.playbacks.filter((other) => other !== playing);
    this.lineUp.remove(playing.clip);
    // Not at once, since the others may be about to be cancelled too.
    if (this.playbacks.length > 0) return this.advanceSoon();
    this.#ticker.cancel();
    this.#nextTurn?.cancel();
    this.#stopWatching();
  }

  advance(): void {
    if (this.hasLostCodec) {
      const message = "the codec lost its configuration during the playback";
      for (const playing of this.playbacks.toReversed())
        playing.fail(new ActionError("codec_not_configured", message));
    }
    let progress: Progress = "done";
    while (progress === "done") {
      this.follow();
      progress = this.#nextTurn || this.playbacks.length === 0 ? "waits" : this.lineUp.write();
    }
    if (progress === "more") this.advanceSoon();
  }

  private follow(): void {
    const { playbacks } = this;
    for (let index = 0; index < playbacks.length; index++) playbacks[index].follow();
  }

  private advanceSoon(): void {
    this.#nextTurn ??= this.#context.clock.after(0, () => {
      this.#nextTurn = undefined;
      this.advance();
    });
  }

  private tick(): void {
    const path = this.#path;
    this.#ticker = this.#context.clock.after(TICK_MS, this.tick.bind(this));
    // So that a long clip does not play on in silence after a brown-out. It does play on through
    // an I2C error, which the final readback reports if it persists.
    this.#sawFault ||= Boolean(orNull(() => path.fault(false)));
    this.advance();
    const framesLeft = path.output.core.read(Reading.framesLeft);
    for (const playing of this.playbacks) playing.tick(framesLeft !== this.#framesLeft);
    this.#framesLeft = framesLeft;
    const title = (this.lineUp.clips[0] as Clip | undefined)?.source.station?.title;
    if (title !== this.#title) this.#context.status.changed.notify();
    this.#title = title;
  }
}
