import type { Action, Change } from "../core/change.js";
import { ActionError, type Json } from "../core/outcome.js";
import { messageOf } from "../core/errors.js";
import { NESTED_ACTION, type ActionCost } from "../core/limits.js";
import { BLOCK_CYCLES, Phase, Reading } from "./core.js";
import type { Player } from "./player.js";
import { AUDIO, type SignalPath } from "./signal-path.js";

const LAYERS = ["bus", "codec", "clocks", "dma", "amplifier", "microphone"] as const;
type Layer = (typeof LAYERS)[number];
/** `ok` is null for a layer that was not checked. */
type Check = { readonly layer: Layer; readonly ok: boolean | null; readonly detail: string };

export const TEST_VOLUME = 60;
export const TEST_TONE_MS = 200;
const TONE_HZ = 1000;
const BLOCK_MS = (BLOCK_CYCLES * 1000) / TONE_HZ;
/**
 * The microphone listens this long before the tone and after it. It also covers the air and the
 * codec's filters.
 */
const MARGIN_MS = 50;
const WATCHED_BUFFERS = 16;
const MIN_WATCH_MS = 120;
const MAX_LATE_SHARE = 0.1;

/** Checks each layer in turn, and stops at the first that fails. */
export class SelfTest implements Change<string> {
  readonly resource = AUDIO;
  readonly target = "passed";
  readonly #player: Player;
  readonly #path: SignalPath;
  readonly #checks: Check[] = [];
  #delayMs: number | undefined;

  constructor(player: Player) {
    this.#player = player;
    this.#path = player.path;
  }

  get cost(): ActionCost {
    return NESTED_ACTION;
  }

  get evidence(): Change["evidence"] {
    const { evidence, output } = this.#path;
    return output.audio.microphone ? [...evidence, "microphone"] : evidence;
  }

  get durationMs(): number {
    const toneMs = TEST_TONE_MS + 2 * this.marginMs + 3 * this.#path.fader.settleMs;
    return (
      this.watchMs + this.#path.fader.settleMs + (this.#path.output.audio.microphone ? toneMs : 0)
    );
  }

  private get watchMs(): number {
    const { output } = this.#path;
    return Math.max(
      MIN_WATCH_MS,
      output.msOf(WATCHED_BUFFERS * output.audio.dma_frames),
      2 * output.drainMs(),
    );
  }

  /** The microphone's frames come a buffer at a time. */
  private get marginMs(): number {
    const { output } = this.#path;
    return MARGIN_MS + output.msOf(2 * output.audio.dma_frames);
  }

  async run(action: Action): Promise<void> {
    const { chip, amplifier, output } = this.#path;
    this.#player.silence("replaced", "self_test replaced it");
    try {
      this.pass(chip?.testBus(), "this board has no codec on a bus");
      this.pass(await this.checkCodec(action), "this board has no codec to configure");
      await this.checkClocksAndDma(action);
      this.pass(amplifier && this.checkAmplifier(action), "this board has no enable line to read");
      const heard = output.audio.microphone ? await this.checkSound(action) : undefined;
      this.pass(heard, "this board has no microphone, so sound was not checked");
    } catch (cause) {
      if (cause instanceof ActionError && cause.status === "cancelled") throw cause;
      const layer = LAYERS[this.#checks.length];
      this.#checks.push({ layer, ok: false, detail: messageOf(cause) });
      throw new ActionError(`${layer}_check_failed`, `the ${layer} check failed`, { cause });
    }
  }

  read(): string | null {
    if (this.#checks.some((check) => check.ok === false)) return "failed";
    return this.#checks.length === LAYERS.length ? "passed" : null;
  }

  describe(actual: string): string {
    const last = this.#checks[this.#checks.length - 1];
    if (actual === "failed") return `the first layer at fault is: ${last.layer}`;
    return last.ok
      ? "every check passed, and the tone was heard"
      : `the checks passed, but ${last.detail}`;
  }

  details(): Record<string, Json | undefined> {
    const unreached = LAYERS.slice(this.#checks.length).map((layer) => ({
      layer,
      ok: null,
      detail: "not reached",
    }));
    return { checks: [...this.#checks, ...unreached], delay_ms: this.#delayMs };
  }

  /** Records the next layer. Without a detail, the board does not have it. */
  private pass(detail: string | undefined, absent = ""): void {
    this.#checks.push({
      layer: LAYERS[this.#checks.length],
      ok: detail ? true : null,
      detail: detail ?? absent,
    });
  }

  private async checkCodec(action: Action): Promise<string | undefined> {
    const { chip } = this.#path;
    const fault = this.#path.fault(true);
    if (fault) await this.#path.start(action, this.durationMs);
    if (!chip) return undefined;
    if (fault) throw new Error(`${fault}; it has now been set up again`);
    action.observed("register_readback", `${chip.name} holds its configuration`);
    return `every setting of ${chip.name} reads back`;
  }

  private async checkClocksAndDma(action: Action): Promise<void> {
    const { output } = this.#path;
    const leftBefore = output.core.read(Reading.framesLeft);
    const lateBefore = output.core.read(Reading.lateBuffers);
    await action.sleep(this.watchMs);
    const frames = (output.core.read(Reading.framesLeft) - leftBefore) >>> 0;
    const late = (output.core.read(Reading.lateBuffers) - lateBefore) >>> 0;
    const buffers = frames / output.audio.dma_frames;
    const watched = `in ${Math.round(this.watchMs)} ms`;
    if (frames === 0)
      throw new Error(`no frame left ${watched}: the I2S clocks or their DMA have stopped`);
    this.pass(`${frames} frames were clocked ${watched}`);
    if (late > buffers * MAX_LATE_SHARE) {
      throw new Error(
        `the interrupts of ${Math.round((100 * late) / buffers)}% of the buffers came late`,
      );
    }
    output.fence();
    action.observed("dma_drain", await output.drain(action));
    this.pass(`the ring drains, and ${late} of ${buffers} interrupts came late`);
  }

  private checkAmplifier(action: Action): string {
    if (!this.#path.amplifier?.enabled)
      throw new Error("its enable line reads off, although it was switched on");
    action.observed("pad_level", "the amplifier's enable line reads on");
    return "its enable line reads on";
  }

  private async checkSound(action: Action): Promise<string> {
    const path = this.#path;
    const { output } = path;
    if (path.adc) await path.adc.wake(action);
    let heard;
    try {
      path.fader.write({ volume: TEST_VOLUME, muted: false });
      await output.drain(action);
      heard = await this.playAndListen(action);
    } finally {
      output.core.listen(0);
      output.core.stop();
      path.fader.revert();
    }
    await output.drain(action);
    path.assertSetUp();
    if (!path.fader.holds()) throw new Error("the volume and mute could not be put back");
    if (heard instanceof Error) throw heard;
    action.observed("microphone", heard);
    return heard;
  }

  private async playAndListen(action: Action): Promise<string | Error> {
    const { output } = this.#path;
    const { core } = output;
    core.listen(TONE_HZ);
    await action.sleep(this.marginMs);
    const writtenBlock = core.read(Reading.heardBlocks);
    core.playTone(TONE_HZ, output.framesOf(TEST_TONE_MS));
    await output.until(
      action,
      "the test tone to leave the pin",
      () => core.read(Reading.phase) === Phase.finished,
    );
    await action.sleep(this.marginMs);
    if (writtenBlock === 0) return new Error("no frames came from the microphone");
    const heardMs = core.read(Reading.toneBlocks) * BLOCK_MS;
    const delayMs = (core.read(Reading.toneOnset) - writtenBlock) * BLOCK_MS;
    if (heardMs < TEST_TONE_MS / 2) {
      return new Error(
        "the test tone left the pin but was not heard: check the speaker, its wires and the microphone",
      );
    }
    if (delayMs < 0 || delayMs > output.drainMs() + this.marginMs) {
      return new Error(
        `a sound of ${TONE_HZ} Hz was heard, but did not begin with the test tone: try in a quieter room`,
      );
    }
    this.#delayMs = delayMs;
    return `the ${TONE_HZ} Hz tone was heard for ${heardMs} ms, from about ${delayMs} ms after it was written`;
  }
}
