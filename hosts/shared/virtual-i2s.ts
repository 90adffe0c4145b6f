import type {
  AudioCoreClass,
  I2S,
  I2SClass,
  I2SOptions,
  Reading,
  SegmentReading,
} from "../../drivers/audio/core.js";
import type { Clock, Timer } from "../../drivers/core/clock.js";
import type { I2SPort } from "../../drivers/audio/model/i2s-port.js";
import type { VirtualBoard } from "../virtual-board/board.js";

const FRAME_BYTES = 4;

/**
 * The firmware's I2S class on a virtual board: the model's interrupts drive the C core, as
 * ESP-IDF's do on the chip.
 */
export function virtualI2S(
  peripheral: VirtualBoard["i2s"],
  AudioCore: AudioCoreClass,
  clock: Clock,
): I2SClass {
  /**
   * The model runs its interrupts when it is next asked. Those that are due must come before the
   * task's next step.
   */
  class TimelyCore extends AudioCore {
    port: I2SPort | undefined;
    isListening = false;
    isRecording = false;

    override read(reading: Reading): number {
      this.port?.catchUp();
      return super.read(reading);
    }

    override readSegment(segment: number, reading: SegmentReading): number {
      this.port?.catchUp();
      return super.readSegment(segment, reading);
    }

    override playTone(frequencyHz: number, frames: number): number {
      this.port?.catchUp();
      return super.playTone(frequencyHz, frames);
    }

    override beginStream(easesIn: boolean): number {
      this.port?.catchUp();
      return super.beginStream(easesIn);
    }

    override pause(segment: number): void {
      this.port?.catchUp();
      super.pause(segment);
    }

    override drop(segment: number): void {
      this.port?.catchUp();
      super.drop(segment);
    }

    override stop(): void {
      this.port?.catchUp();
      super.stop();
    }

    override setGain(gain: number): void {
      this.port?.catchUp();
      super.setGain(gain);
    }

    override fence(clockedFrames: number): void {
      this.port?.catchUp();
      super.fence(clockedFrames);
    }

    override listen(frequencyHz: number): void {
      this.port?.catchUp();
      super.listen(frequencyHz);
      this.isListening = frequencyHz !== 0;
    }

    override beginRecording(
      samples: number,
      decimation: number,
      flatFrames: number,
      stores: boolean,
    ): boolean {
      this.port?.catchUp();
      return (this.isRecording = super.beginRecording(samples, decimation, flatFrames, stores));
    }

    override collectRecording(stops: boolean): void {
      this.port?.catchUp();
      super.collectRecording(stops);
      if (stops) this.isRecording = false;
    }
  }

  return class VirtualI2S implements I2S {
    readonly core: TimelyCore;
    readonly #port: I2SPort;
    #notice: Timer | undefined;

    constructor({ audio, onNotice }: I2SOptions) {
      const core = new TimelyCore(audio.sample_rate_hz, audio.dma_frames, audio.dma_buffers);
      const bufferBytes = audio.dma_frames * FRAME_BYTES;
      const deliver = (): void => {
        this.#notice = undefined;
        onNotice();
      };
      const port = peripheral.open({
        sampleRateHz: audio.sample_rate_hz,
        framesPerBuffer: audio.dma_frames,
        bufferCount: audio.dma_buffers,
        microphone: audio.microphone,
        onSent: (index) => {
          if (core.sent(index, txRing)) this.#notice ??= clock.after(0, deliver);
        },
        ignoresSamples: () => !core.isListening && !core.isRecording,
        onReceived: (index) =>
          core.received(new Uint8Array(port.rxRing, index * bufferBytes, bufferBytes)),
      });
      const txRing = new Uint8Array(port.txRing);
      this.core = core;
      this.#port = core.port = port;
      port.setPrompt(false);
      port.enable();
    }

    setAwaited(awaited: boolean): void {
      this.#port.setPrompt(awaited);
    }

    close(): void {
      this.#port.close();
      this.#notice?.cancel();
    }
  };
}
