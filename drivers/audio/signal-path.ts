import type { Action, Change } from "../core/change.js";
import { ActionError } from "../core/outcome.js";
import { SILENCE, type Loudness } from "./codecs/codec.js";
import { ES7210 } from "./codecs/es7210.js";
import { ES8311 } from "./codecs/es8311.js";
import { ES8388 } from "./codecs/es8388.js";
import type { RegisterCodec } from "./codecs/register-codec.js";
import { SoftwareGain } from "./codecs/software-gain.js";
import type { DriverContext } from "../core/context.js";
import { messageOf, orNull } from "../core/errors.js";
import { Amplifier, AMPLIFIER_WAKE_MS } from "./amplifier.js";
import { Fader } from "./fader.js";
import type { Output } from "./output.js";

/** Volume, mute, stop and the start of a playback take turns. */
export const AUDIO = "audio";

/** The rails that the audio may hang on. Its methods throw if the bus fails. */
export interface Supply {
  /** The first rail that is not as the profile has it, in words. */
  lostRail(): string | undefined;
  /** Switches the rails on, and waits for them if any was off. */
  restore(action: Action): Promise<void>;
}

/** The codec and the amplifier: brings them up and down without a pop, and notices a reset. */
export class SignalPath {
  readonly output: Output;
  /** Absent on a plain amplifier. */
  readonly chip: RegisterCodec | undefined;
  readonly amplifier: Amplifier | undefined;
  readonly fader: Fader;
  /** Only on a board whose microphones are not on the codec. */
  declare readonly adc?: ES7210;
  /** Only on a board with a power chip. */
  declare readonly supply?: Supply;
  #startCount = 0;
  /** Why it is not set up, until a start-up has run to its end. */
  #unready: string | undefined = "it has not started yet";

  constructor(context: DriverContext, output: Output, loudness: Loudness, supply?: Supply) {
    const { audio } = output;
    this.output = output;
    if (supply) this.supply = supply;
    if (audio.adc) this.adc = new ES7210(context, audio.adc.address);
    if (audio.codec !== "none")
      this.chip = new (audio.codec === "es8388" ? ES8388 : ES8311)(context, audio);
    this.fader = new Fader(this.chip ?? new SoftwareGain(output, context.clock), output, loudness);
    // Last, because nothing else here opens hardware: a codec opens its bus on first use.
    this.amplifier = audio.amplifier && new Amplifier(context, audio.amplifier);
  }

  /** What shows that a level has reached the output. */
  get evidence(): Change["evidence"] {
    return this.chip ? ["register_readback", "dma_drain"] : ["dma_drain"];
  }

  /** Counts the start-ups, each of which interrupts the sound. */
  get startCount(): number {
    return this.#startCount;
  }

  /** What is wrong with the set-up, in words. Throws if the bus fails. */
  fault(thorough: boolean): string | undefined {
    // First, because a codec with no power may not answer.
    const lostRail = this.supply?.lostRail();
    if (lostRail) return lostRail;
    const lost = this.chip?.lostSetting(thorough);
    if (this.#unready) return `the audio output is not set up: ${this.#unready}`;
    return lost && `${this.chip?.name} has lost its configuration, as in a brown-out: ${lost}`;
  }

  assertSetUp(): void {
    const fault = this.fault(false);
    if (fault)
      throw new ActionError(
        "codec_not_configured",
        `${fault}; the next audio call sets it up again`,
      );
  }

  /** The level in the hardware now. It does not prove that a ramp has ended. */
  read(): Loudness | null {
    const loudness = this.fader.read();
    // Checked second: a chip that was reset just before the read looks like volume 0, unmuted.
    this.assertSetUp();
    return loudness;
  }

  /** Sets it up again if need be. `thenMs` is the duration of what the action does next. */
  async prepare(action: Action, thenMs: number, thorough = false): Promise<void> {
    if (this.fault(thorough)) await this.start(action, thenMs);
  }

  /**
   * Also waits for a change of level that was left unfinished, so that a sound has its level from
   * the first frame.
   */
  async prepareToPlay(action: Action, thenMs: number): Promise<void> {
    await this.prepare(action, thenMs, true);
    if (this.amplifier?.enabled === false) this.amplifier.enable(true);
    if (this.output.drained && this.fader.holds()) return;
    action.expect(this.fader.settleMs + thenMs);
    this.fader.write(this.fader.kept);
    await this.output.drain(action);
  }

  /** The pop-free way up, from any earlier state. */
  async start(action: Action, thenMs = 0): Promise<void> {
    action.expect(
      (this.chip?.configureMs ?? 0) + AMPLIFIER_WAKE_MS + 2 * this.fader.settleMs + thenMs,
    );
    this.#startCount++;
    this.#unready = "it is starting";
    this.fader.forgetRamp();
    this.output.wake();
    try {
      this.amplifier?.enable(false);
      if (this.supply) await this.supply.restore(action);
      await this.chip?.configure(action);
      this.fader.write(this.chip ? SILENCE : this.fader.kept);
      await this.output.drain(action);
      this.chip?.enableOutputs();
      this.amplifier?.enable(true);
      await action.sleep(AMPLIFIER_WAKE_MS);
      const lost = this.chip?.lostSetting(true);
      if (lost)
        action.fail(
          "codec_not_configured",
          `${this.chip?.name} lost a setting while it started: ${lost}`,
        );
      this.fader.write(this.fader.kept);
    } catch (error) {
      this.#unready = messageOf(error);
      throw error;
    }
    this.#unready = undefined;
    await this.output.drain(action);
  }

  /** The pop-free way down. The clocks are left running, to be stopped last. */
  async stop(action: Action): Promise<void> {
    try {
      // By the volume, because the mute of an ES8311 has no ramp.
      this.fader.write({ ...this.fader.kept, volume: 0 });
      action.observed("dma_drain", await this.output.drain(action));
    } finally {
      this.amplifier?.enable(false);
      this.chip?.powerDown();
      this.adc?.powerDown();
    }
  }

  /** A part that cannot be closed does not keep the others open. */
  close(): void {
    for (const part of [this.chip, this.adc, this.amplifier, this.output])
      orNull(() => part?.close());
  }
}
