import type { Action } from "../core/change.js";
import { Listeners } from "../core/listeners.js";
import type { AudioProfile } from "./profile.js";
import {
  DAC_DELAY_FRAMES,
  EDGE_FRAMES,
  FIFO_FRAMES,
  Reading,
  type AudioCore,
  type I2S,
  type I2SClass,
} from "./core.js";

/** The I2S output, whose clocks run from start-up to shut-down, with silence between clips. */
export class Output {
  readonly audio: AudioProfile;
  readonly core: AudioCore;
  readonly #i2s: I2S;
  readonly #notices = new Listeners();
  #waitCount = 0;
  #fenceFrames = 0;

  constructor(I2S: I2SClass, audio: AudioProfile) {
    this.audio = audio;
    this.#i2s = new I2S({ audio, onNotice: () => this.onNotice() });
    this.core = this.#i2s.core;
  }

  /** Whether the newest fence has been passed. */
  get drained(): boolean {
    return this.core.read(Reading.fencePassed) === 1;
  }

  get ringMs(): number {
    return this.msOf(this.audio.dma_frames * this.audio.dma_buffers);
  }

  msOf(frames: number): number {
    return (frames * 1000) / this.audio.sample_rate_hz;
  }

  /** Rounded down, so that it never claims more than has left. */
  playedMsOf(frames: number): number {
    return Math.floor(this.msOf(frames) * 10) / 10;
  }

  framesOf(durationMs: number): number {
    return Math.round((durationMs * this.audio.sample_rate_hz) / 1000);
  }

  /** The longest that a fence takes while the interrupts come on time. */
  drainMs(clockedFrames = 0): number {
    const { dma_frames: frames, dma_buffers: buffers } = this.audio;
    const ring = buffers * frames + EDGE_FRAMES + FIFO_FRAMES;
    return this.msOf(
      Math.ceil((Math.max(ring, 2 * frames + clockedFrames) + DAC_DELAY_FRAMES) / frames) * frames,
    );
  }

  /**
   * Marks all that has been asked of the output so far. It never shortens the wait of a fence that
   * it replaces.
   */
  fence(clockedFrames = 0): void {
    this.#fenceFrames = Math.max(clockedFrames, this.drained ? 0 : this.#fenceFrames);
    this.core.fence(this.#fenceFrames);
  }

  /**
   * Resolves, with words for the evidence, once the audio from before the fence has left the pin
   * and the fence's frames have been clocked. It cannot tell that anything is wired to the pin.
   */
  async drain(action: Action): Promise<string> {
    await this.until(action, "the DMA ring to drain", () => this.drained);
    const ramp =
      this.#fenceFrames > 0 ? `, and at least ${this.#fenceFrames} were clocked for the ramp` : "";
    return `the ring's ${this.audio.dma_frames * this.audio.dma_buffers} frames left the pin${ramp}`;
  }

  /** Asks now and after each notice of the core. */
  until(action: Action, awaited: string, isReached: () => boolean): Promise<void> {
    return action.event(awaited, (resolve, reject) => {
      const look = (): void => {
        try {
          if (isReached()) resolve();
        } catch (error) {
          reject(error);
        }
      };
      const stopWatching = this.watch(look);
      look();
      return stopWatching;
    });
  }

  /** Calls `look` after each notice, until the function that it returns is called. */
  watch(look: () => void): () => void {
    const remove = this.#notices.add(look);
    this.#i2s.setAwaited?.(++this.#waitCount > 0);
    return () => {
      remove();
      this.#i2s.setAwaited?.(--this.#waitCount > 0);
    };
  }

  /** Makes every wait ask again, for news that does not come from the core. */
  wake(): void {
    this.#notices.notify();
  }

  close(): void {
    this.#i2s.close();
  }

  private onNotice(): void {
    this.core.acknowledge();
    this.wake();
  }
}
