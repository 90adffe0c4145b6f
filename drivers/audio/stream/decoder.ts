import type { AudioCore } from "../core.js";

/** The figures of native/stream.h and native/pump.h. */
export const WRITE_BYTES = 2048;
export const DECODER_BYTES = 16_384;

export const Pumped = { more: 0, wantsBytes: 1, full: 2, ended: 3 } as const;
export type Pumped = (typeof Pumped)[keyof typeof Pumped];

/** What the server or the URL calls a file. `l16` leaves the byte order open. */
export const Label = { none: 0, playlist: 1, flac: 2, l16: 3, l16Big: 4, l16Little: 5 } as const;
export type Label = (typeof Label)[keyof typeof Label];

/** The duration is the one in the file's header, or 0. The others are 0 or 1. */
export const Fact = { durationMs: 0, hasAudio: 1, hasMoreLinks: 2 } as const;
export type Fact = (typeof Fact)[keyof typeof Fact];

/** The C that turns files, one after another, into frames in the core's ring. */
export interface Decoder {
  /**
   * Starts a file, for which it may allocate up to `spareBytes`. `entry` is the one to find if it
   * is a playlist, from 0. The rate and the channels are those of L16.
   */
  begin(spareBytes: number, entry: number, label: Label, rateHz: number, channels: number): void;
  /** After `wantsBytes`, up to WRITE_BYTES of the file. */
  write(bytes: Uint8Array): void;
  endInput(): void;
  /** Decodes ahead, without the ring. `full` once it has frames to pump. */
  prepare(): Pumped;
  /** Moves at most 256 frames into the ring. */
  pump(core: AudioCore): Pumped;
  /** The same for what its resampler holds. After `ended`, another decoder may pump. */
  pause(core: AudioCore): Pumped;
  fact(fact: Fact): number;
  /** After `ended`, a playlist's entry. */
  link(): string | undefined;
  /** After `ended`, why the file stopped early, if it did. */
  problemCode(): string | undefined;
  problemMessage(): string | undefined;
  /** Gives up its memory. Call it once. */
  close(): void;
}

/** `mono` mixes left and right. The constructor throws if there is no memory. */
export type DecoderClass = new (outputHz: number, mono: boolean) => Decoder;
