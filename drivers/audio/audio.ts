import type { Change } from "../core/change.js";
import type { DriverContext } from "../core/context.js";
import { orNull } from "../core/errors.js";
import type { Driver, HeapNeeds } from "../core/kind.js";
import { PLAYBACK, STREAM } from "../core/limits.js";
import type { I2SClass } from "./core.js";
import { Levels, type LoudnessStore } from "./levels.js";
import type { Mode } from "./line-up.js";
import { Output } from "./output.js";
import { Playback, type Until } from "./playback.js";
import { Player } from "./player.js";
import type { AudioProfile } from "./profile.js";
import { Recording } from "./recording.js";
import { SelfTest } from "./self-test.js";
import { AUDIO, SignalPath, type Supply } from "./signal-path.js";
import type { Source } from "./source.js";
import { Stopping } from "./stopping.js";
import { Tone } from "./tone.js";

/**
 * A board's audio output. Its methods describe changes, and touch nothing until `actions` runs
 * them.
 */
export class Audio implements Driver {
  readonly path: SignalPath;
  readonly #context: DriverContext;
  readonly #levels: Levels;
  readonly #player: Player;

  /** Throws only if I2S or a pin cannot be opened, and then leaves nothing open. */
  constructor(
    context: DriverContext,
    profile: AudioProfile,
    I2S: I2SClass,
    store: LoudnessStore,
    supply?: Supply,
  ) {
    const loudness = {
      volume: store.volume ?? profile.default_volume,
      muted: store.muted ?? false,
    };
    const output = new Output(I2S, profile);
    try {
      this.path = new SignalPath(context, output, loudness, supply);
    } catch (error) {
      orNull(() => output.close());
      throw error;
    }
    this.#context = context;
    this.#levels = new Levels(this.path, store);
    this.#player = new Player(context, this.path);
    context.status.add("volume", () => this.#levels.status("volume"));
    context.status.add("muted", () => this.#levels.status("muted"));
    context.status.add("playback", () => this.#player.status());
    context.status.warn(() => this.warning());
  }

  get hardware(): string {
    return "a speaker";
  }

  /** Mute is a stop that `stop_all` does not use. */
  get heap(): HeapNeeds {
    return { endlessAction: PLAYBACK.running, held: STREAM, furtherStops: 1 };
  }

  setVolume(volume: number): Change<number> {
    return this.#levels.change("volume", () => volume);
  }

  /** Relative to the volume when its turn comes, and no further than 0 or 100. */
  stepVolume(delta: number): Change<number> {
    return this.#levels.change("volume", ({ volume }) =>
      Math.min(100, Math.max(0, volume + delta)),
    );
  }

  setMute(muted: boolean): Change<boolean> {
    return this.#levels.change("muted", () => muted);
  }

  play(source: Source, until: Until, mode: Mode): Change<string> {
    return new Playback(this.#player, source, until, mode);
  }

  playTone(frequencyHz: number, durationMs: number, until: Until, mode: Mode): Change<string> {
    const frames = this.path.output.framesOf(durationMs);
    return this.play(new Tone(frequencyHz, frames, durationMs), until, mode);
  }

  record(durationMs: number, spareBytes: () => number): Change<string> {
    return new Recording(this.#player, durationMs, spareBytes);
  }

  stop(): Change<string> {
    return new Stopping(this.#player);
  }

  selfTest(): Change<string> {
    return new SelfTest(this.#player);
  }

  /**
   * Fades out, switches off and closes, without a pop. For after `actions.shutDown`, which ends any
   * playback.
   */
  async shutDown(): Promise<void> {
    await this.run("shut_down_audio", { target: 0, run: (action) => this.path.stop(action) });
    this.#player.recording?.discard();
    this.path.close();
  }

  /**
   * Resolves once the stored loudness has been applied and read back, or that has failed: then the
   * status has a warning, and each audio call tries again.
   */
  async setUp(): Promise<void> {
    const { path } = this;
    await this.run("start_audio", {
      target: path.fader.kept.volume,
      run: async (action) => {
        await path.start(action);
        action.observed("dma_drain", "the output started");
      },
      read: () => path.read()?.volume ?? null,
    });
  }

  private async run(
    name: string,
    change: Pick<Change<number>, "target" | "run" | "read">,
  ): Promise<void> {
    const durationMs = this.path.fader.settleMs;
    await this.#context.actions.run(
      name,
      { ...change, resource: AUDIO, durationMs, evidence: ["dma_drain"] },
      true,
    );
  }

  private warning(): string | undefined {
    const fault = this.path.fault(false);
    if (fault) return `${fault}; the next audio call sets it up again`;
    return this.path.amplifier?.enabled === false
      ? "the amplifier's enable line reads off"
      : undefined;
  }
}
