import type { AudioProfile } from "./profile.js";

/** The figures of native/audio_core.h, where each is explained. */
export const FIFO_FRAMES = 64;
export const DAC_DELAY_FRAMES = 32;
export const EDGE_FRAMES = 128;
export const PCM_FRAMES = 8192;
export const NO_SEGMENT = 255;
export const UNITY_GAIN = 32768;
export const MUTED = 0x10000;
export const GAIN_CHANGING = 0x20000;
export const GAIN_QUEUED = 0x40000;
export const BLOCK_CYCLES = 5;

/** Those of native/recording.h. */
export const RECORDING_RING_SAMPLES = 8192;
export const RecordingFault = { none: 0, flat: 1, overrun: 2 } as const;

export const Phase = { waiting: 0, started: 1, finished: 2, stopped: 3 } as const;

export const Reading = {
  framesLeft: 0,
  fencePassed: 1,
  phase: 2,
  playedFrames: 3,
  underruns: 4,
  gain: 5,
  heardBlocks: 6,
  toneOnset: 7,
  toneBlocks: 8,
  lateBuffers: 9,
  recordedSamples: 10,
  recordingPeak: 11,
  recordingFault: 12,
} as const;
export type Reading = (typeof Reading)[keyof typeof Reading];

export const SegmentReading = {
  phase: 0,
  playedFrames: 1,
  renderedFrames: 2,
  underruns: 3,
} as const;
export type SegmentReading = (typeof SegmentReading)[keyof typeof SegmentReading];

/** The task side of the C core. native/audio_core.h explains each method. */
export interface AudioCore {
  acknowledge(): void;
  read(reading: Reading): number;
  readSegment(segment: number, reading: SegmentReading): number;
  /** These two return a segment, or NO_SEGMENT. */
  playTone(frequencyHz: number, frames: number): number;
  beginStream(easesIn: boolean): number;
  endStream(segment: number): void;
  pause(segment: number): void;
  drop(segment: number): void;
  stop(): void;
  setGain(gain: number): void;
  fence(clockedFrames: number): void;
  listen(frequencyHz: number): void;
  /** native/recording.h explains these four. */
  beginRecording(samples: number, decimation: number, flatFrames: number, stores: boolean): boolean;
  collectRecording(stops: boolean): void;
  takeRecording(text: Uint8Array): number;
  endRecording(): void;
}

/** A core with its interrupt side, for a host whose DMA is a model. */
export interface DrivenAudioCore extends AudioCore {
  /** `ring` holds all the buffers, end to end. */
  sent(index: number, ring: Uint8Array): boolean;
  received(buffer: Uint8Array): void;
}

export type AudioCoreClass = new (
  rateHz: number,
  bufferFrames: number,
  bufferCount: number,
) => DrivenAudioCore;

export interface I2SOptions {
  readonly audio: AudioProfile;
  /**
   * Runs in a task after the core has asked for it, never in the interrupt. Notices may be merged.
   * Does not throw.
   */
  readonly onNotice: () => void;
}

/**
 * 16-bit stereo I2S as master, whose clocks run from construction until `close`, and whose
 * interrupts drive `core`.
 */
export interface I2S {
  readonly core: AudioCore;
  /** A hint: while nothing waits for the core, a host may put off its work. */
  setAwaited?(awaited: boolean): void;
  close(): void;
}

/** The constructor throws an Error that names the cause when the hardware refuses. */
export type I2SClass = new (options: I2SOptions) => I2S;
