import type { DrivenAudioCore, Reading, SegmentReading } from "../core.js";

/** The face of xs_core.c. */
export default class NativeAudioCore
  extends Native("xs_audio_core_destructor")
  implements DrivenAudioCore
{
  constructor(rateHz: number, bufferFrames: number, bufferCount: number) {
    super();
    native("xs_audio_core").call(this, rateHz, bufferFrames, bufferCount);
  }

  acknowledge(): void {
    native("xs_audio_core_acknowledge").call(this);
  }

  read(reading: Reading): number {
    return native("xs_audio_core_read").call(this, reading) as number;
  }

  readSegment(segment: number, reading: SegmentReading): number {
    return native("xs_audio_core_read_segment").call(this, segment, reading) as number;
  }

  playTone(frequencyHz: number, frames: number): number {
    return native("xs_audio_core_play_tone").call(this, frequencyHz, frames) as number;
  }

  beginStream(easesIn: boolean): number {
    return native("xs_audio_core_begin_stream").call(this, easesIn) as number;
  }

  endStream(segment: number): void {
    native("xs_audio_core_end_stream").call(this, segment);
  }

  pause(segment: number): void {
    native("xs_audio_core_pause").call(this, segment);
  }

  drop(segment: number): void {
    native("xs_audio_core_drop").call(this, segment);
  }

  stop(): void {
    native("xs_audio_core_stop").call(this);
  }

  setGain(gain: number): void {
    native("xs_audio_core_set_gain").call(this, gain);
  }

  fence(clockedFrames: number): void {
    native("xs_audio_core_fence").call(this, clockedFrames);
  }

  listen(frequencyHz: number): void {
    native("xs_audio_core_listen").call(this, frequencyHz);
  }

  beginRecording(
    samples: number,
    decimation: number,
    flatFrames: number,
    stores: boolean,
  ): boolean {
    return native("xs_audio_core_begin_recording").call(
      this,
      samples,
      decimation,
      flatFrames,
      stores,
    ) as boolean;
  }

  collectRecording(stops: boolean): void {
    native("xs_audio_core_collect_recording").call(this, stops);
  }

  takeRecording(text: Uint8Array): number {
    return native("xs_audio_core_take_recording").call(this, text) as number;
  }

  endRecording(): void {
    native("xs_audio_core_end_recording").call(this);
  }

  sent(index: number, ring: Uint8Array): boolean {
    return native("xs_audio_core_sent").call(this, index, ring) as boolean;
  }

  received(buffer: Uint8Array): void {
    native("xs_audio_core_received").call(this, buffer);
  }
}
