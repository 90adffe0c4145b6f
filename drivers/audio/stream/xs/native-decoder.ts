import type { AudioCore } from "../../core.js";
import type { Decoder, Fact, Label, Pumped } from "../decoder.js";

export default class NativeDecoder extends Native("xs_decoder_destructor") implements Decoder {
  /** Allocates its memory now, for good. Otherwise the first decoder does. */
  static reserve(): void {
    native("xs_decoder_reserve").call(undefined);
  }

  constructor(outputHz: number, mono: boolean) {
    super();
    native("xs_decoder").call(this, outputHz, mono);
  }

  begin(spareBytes: number, entry: number, label: Label, rateHz: number, channels: number): void {
    native("xs_decoder_begin").call(this, spareBytes, entry, label, rateHz, channels);
  }

  write(bytes: Uint8Array): void {
    native("xs_decoder_write").call(this, bytes);
  }

  endInput(): void {
    native("xs_decoder_end_input").call(this);
  }

  prepare(): Pumped {
    return native("xs_decoder_prepare").call(this) as Pumped;
  }

  pump(core: AudioCore): Pumped {
    return native("xs_decoder_pump").call(this, core) as Pumped;
  }

  pause(core: AudioCore): Pumped {
    return native("xs_decoder_pause").call(this, core) as Pumped;
  }

  fact(fact: Fact): number {
    return native("xs_decoder_fact").call(this, fact) as number;
  }

  link(): string | undefined {
    return native("xs_decoder_link").call(this) as string | undefined;
  }

  problemCode(): string | undefined {
    return native("xs_decoder_problem_code").call(this) as string | undefined;
  }

  problemMessage(): string | undefined {
    return native("xs_decoder_problem_message").call(this) as string | undefined;
  }

  close(): void {
    native("xs_decoder_close").call(this);
  }
}
