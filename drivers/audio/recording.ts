import type { Action, Change } from "../core/change.js";
import { RECORDING, type ActionCost } from "../core/limits.js";
import type { Json } from "../core/outcome.js";
import { Reading, RECORDING_RING_SAMPLES, RecordingFault } from "./core.js";
import type { Player } from "./player.js";
import { RecordedFile } from "./recorded-file.js";
import { AUDIO } from "./signal-path.js";

/** Speech needs no more, so the bus's rate is divided down towards this. */
const LEAST_RATE_HZ = 14_000;
/** A living microphone has noise, so its signal never stands still for this long. */
const FLAT_MS = 100;
const POLL_MS = 25;
const RING_BYTES = 2 * RECORDING_RING_SAMPLES + 512;
const FULL_SCALE = 32768;

export function recordingRateHz(busRateHz: number): number {
  return busRateHz / Math.max(1, Math.floor(busRateHz / LEAST_RATE_HZ));
}

/** Listens for a time. What it hears goes to its caller as it is asked for, and is kept nowhere. */
export class Recording implements Change<string> {
  readonly resource = AUDIO;
  readonly target = "recorded";
  readonly attachment: RecordedFile;
  readonly #player: Player;
  readonly #lengthMs: number;
  readonly #spareBytes: () => number;
  #samples = 0;
  #peak = 0;
  #gaps = 0;
  #isComplete = false;

  constructor(player: Player, lengthMs: number, spareBytes: () => number) {
    this.#player = player;
    this.#lengthMs = lengthMs;
    this.#spareBytes = spareBytes;
    this.attachment = new RecordedFile(player);
  }

  get cost(): ActionCost {
    return RECORDING;
  }

  get evidence(): Change["evidence"] {
    return ["microphone"];
  }

  /** The first buffer is not used, and the last is seen only when it is full. */
  get durationMs(): number {
    return this.#lengthMs + 3 * this.bufferMs + POLL_MS;
  }

  private get bufferMs(): number {
    const { output } = this.#player.path;
    return output.msOf(output.audio.dma_frames);
  }

  private get rateHz(): number {
    return recordingRateHz(this.#player.path.output.audio.sample_rate_hz);
  }

  private get recordedMs(): number {
    return Math.floor((this.#samples * 10_000) / this.rateHz) / 10;
  }

  async run(action: Action): Promise<void> {
    const { path } = this.#player;
    const file = this.attachment;
    if (!file.recipient)
      action.reject("no_recipient", "a recording is only sent in the answer to a call that waits");
    if (this.#player.recording?.isInUse)
      action.reject("busy", "another recording is being made or sent");
    await path.prepare(action, this.durationMs, true);
    if (path.adc) await path.adc.wake(action);
    const { startCount } = path;
    try {
      await this.listen(action);
    } finally {
      if (file.recipient) file.stop();
      else file.discard();
    }
    const lost = path.startCount === startCount ? path.adc?.lostSetting() : "the codec was reset";
    if (lost) action.fail("codec_not_configured", `during the recording, ${lost}`);
    path.assertSetUp();
    action.observed("microphone", `${this.#samples} samples came, with a living signal`);
    this.#isComplete = true;
  }

  read(): string {
    return this.#isComplete ? "recorded" : "not_recorded";
  }

  describe(actual: string): string {
    if (actual !== "recorded") return `the recording broke off after ${this.recordedMs} ms`;
    const gaps = this.#gaps > 0 ? ", and some sound may be missing" : "";
    return `${this.recordedMs} ms were recorded${gaps}`;
  }

  describeProgress(): string {
    return `${this.recordedMs} ms have been recorded`;
  }

  details(): Record<string, Json> {
    const peak = Math.min(1, Math.round((this.#peak * 10_000) / FULL_SCALE) / 10_000);
    return { recorded_ms: this.recordedMs, peak, gaps: this.#gaps };
  }

  private listen(action: Action): Promise<unknown> {
    const { path, clock } = this.#player;
    const { core, audio } = path.output;
    const file = this.attachment;
    const wanted = Math.ceil((this.#lengthMs * this.rateHz) / 1000);
    const fitsRing = wanted <= RECORDING_RING_SAMPLES;
    const decimation = audio.sample_rate_hz / this.rateHz;
    const flatFrames = Math.min(wanted * decimation, path.output.framesOf(FLAT_MS));
    this.#player.recording?.discard();
    const spareBytes = this.#spareBytes();
    const stores = !fitsRing && spareBytes >= RING_BYTES + 2 * wanted;
    if (spareBytes < RING_BYTES || !core.beginRecording(wanted, decimation, flatFrames, stores))
      action.fail("out_of_memory", "there is too little memory to record now");
    file.begin(action);
    action.release();
    let lateBuffers = core.read(Reading.lateBuffers);
    let dueMs = clock.nowMs();
    return action.poll("the microphone's samples", POLL_MS, () => {
      core.collectRecording(false);
      // The fault after the count: the last sample may be the one that brings it.
      this.#samples = core.read(Reading.recordedSamples);
      this.#peak = core.read(Reading.recordingPeak);
      this.check(action, core.read(Reading.recordingFault));
      const isWhole = this.#samples === wanted;
      const behindMs = isWhole ? 0 : clock.nowMs() - dueMs - this.recordedMs;
      const lateBefore = lateBuffers;
      lateBuffers = core.read(Reading.lateBuffers);
      if (lateBuffers !== lateBefore || behindMs > 3 * this.bufferMs + 1) {
        this.#gaps++;
        dueMs += behindMs;
      }
      action.progress(Math.floor(this.recordedMs / 250) * 250, this.#lengthMs, "ms recorded");
      // Not sooner, so that a dead microphone gets an answer with no audio in it.
      if (!fitsRing && !stores && this.recordedMs > FLAT_MS) file.sendEarly();
      return isWhole;
    });
  }

  private check(action: Action, fault: number): void {
    if (!this.attachment.recipient) action.cancel("no_recipient", "its caller has gone");
    if (fault === RecordingFault.flat)
      action.fail("microphone_dead", "the microphone's signal stands still, without even noise");
    if (fault === RecordingFault.overrun)
      action.fail("overrun", "the recording was not taken as fast as it came");
  }
}
