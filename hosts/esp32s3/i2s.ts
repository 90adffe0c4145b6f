import type { AudioCore, I2S, I2SOptions } from "../../drivers/audio/core.js";
import NativeAudioCore from "../../drivers/audio/xs/native-core.js";

const NO_PIN = -1;

export class ChipI2S implements I2S {
  readonly core: AudioCore;
  /** Called by native/i2s_binding.c. */
  readonly onNotice: () => void;

  constructor({ audio, onNotice }: I2SOptions) {
    const { mclk = NO_PIN, bclk, ws, dout, din = NO_PIN } = audio.pins;
    const ring = [audio.sample_rate_hz, audio.dma_frames, audio.dma_buffers] as const;
    this.core = new NativeAudioCore(...ring);
    this.onNotice = onNotice;
    const pins = [mclk, bclk, ws, dout, audio.microphone ? din : NO_PIN];
    native("xs_readback_i2s_open").call(this, this.core, ...ring, ...pins);
  }

  close(): void {
    native("xs_readback_i2s_close").call(this);
  }
}

/** The largest piece of PSRAM, or of the internal RAM that the network can do without. */
export function spareBytes(): number {
  return native("xs_readback_spare_bytes").call(undefined) as number;
}
