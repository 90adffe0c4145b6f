/**
 * The firmware's side of the hardware: handles about as large as the chip's native objects. The
 * models are the board's.
 */
import type {
  AudioCore,
  I2S,
  I2SOptions,
  Reading,
  SegmentReading,
} from "../../../drivers/audio/core.js";
import type { FlashRegion, IO, Storage } from "../../../drivers/io/io.js";
import {
  dispatch,
  PARTITION_IDS,
  STORAGE_ID,
  toBoard,
  type CallbackName,
  type ClassShape,
} from "./messages.js";

const PIECE_BYTES = 512;

export function ioOf(shapes: Readonly<Record<string, ClassShape>>): IO {
  return Object.fromEntries(
    Object.entries(shapes).map(([name, shape]) => [name, classOf(name, shape)]),
  ) as never;
}

export function callBack(id: number, name: string, ...values: unknown[]): void {
  const handle = native("xs_handle_find").call(undefined, id) as object | undefined;
  if (handle) dispatch(handle, name, values);
}

class Handle {
  readonly handleId: number;
  /** With the id, these make four slots, which is what a pin takes on the chip. */
  readonly hostData = undefined;
  readonly pinNumber = undefined;

  constructor(className: string, options: object) {
    const { id, fields } = toBoard("open", className, withoutCallbacks(this, options));
    this.handleId = id;
    Object.assign(this, fields);
    native("xs_handle_keep").call(undefined, id, this);
  }
}

function classOf(className: string, { statics, methods, getters }: ClassShape): unknown {
  class Named extends Handle {
    constructor(options: object) {
      super(className, options);
    }
  }
  for (const method of methods) {
    Object.defineProperty(Named.prototype, method, {
      value(this: Handle, ...values: unknown[]) {
        for (let index = 0; index < values.length; index++) {
          if (typeof values[index] === "function")
            values[index] = hold(this, `${method} ${index}`, values[index]);
        }
        if (method === "close") native("xs_handle_drop").call(undefined, this.handleId);
        return toBoard("call", this.handleId, method, ...values);
      },
    });
  }
  for (const name of getters) {
    Object.defineProperty(Named.prototype, name, {
      get(this: Handle) {
        return toBoard("get", this.handleId, name);
      },
    });
  }
  return Object.assign(Named, statics);
}

function withoutCallbacks(handle: object, options: object): object {
  const copy: Record<string, unknown> = { ...options };
  for (const name in copy)
    if (typeof copy[name] === "function") copy[name] = hold(handle, name, copy[name]);
  return copy;
}

function hold(handle: object, callbackName: string, callback: unknown): CallbackName {
  (handle as Record<string, unknown>)[callbackName] = callback;
  return { callbackName };
}

export class BoardStorage implements Storage {
  read(key: string): Uint8Array | undefined {
    return toBoard("call", STORAGE_ID, "read", key) as Uint8Array | undefined;
  }

  write(key: string, bytes: Uint8Array): void {
    toBoard("call", STORAGE_ID, "write", key, bytes);
  }

  delete(key: string): void {
    toBoard("call", STORAGE_ID, "delete", key);
  }
}

/** The board shares the flash's memory, as the chip maps it. */
export class BoardPartition implements FlashRegion {
  readonly bytes: Uint8Array;

  constructor(private readonly name: keyof typeof PARTITION_IDS) {
    this.bytes = new Uint8Array(toBoard("map", name));
  }

  write(at: number, bytes: Uint8Array): void {
    // A long message lies outside the heap, where it cannot be marshalled, and is copied in pieces.
    for (let from = 0; from < bytes.length; from += PIECE_BYTES) {
      const piece = new Uint8Array(bytes.subarray(from, from + PIECE_BYTES));
      toBoard("call", PARTITION_IDS[this.name], "write", at + from, piece);
    }
  }

  erase(at: number): void {
    toBoard("call", PARTITION_IDS[this.name], "erase", at);
  }
}

export class BoardI2S implements I2S {
  readonly core: AudioCore;
  readonly #id: number;

  constructor(options: I2SOptions) {
    const { id, coreId } = toBoard("openI2S", withoutCallbacks(this, options));
    this.#id = id;
    this.core = new BorrowedCore(coreId);
    native("xs_handle_keep").call(undefined, id, this);
  }

  setAwaited(awaited: boolean): void {
    toBoard("call", this.#id, "setAwaited", awaited);
  }

  close(): void {
    native("xs_handle_drop").call(undefined, this.#id);
    toBoard("call", this.#id, "close");
  }
}

/**
 * The decoder reaches the C core through its host data. All else goes by the board, which first
 * runs due interrupts.
 */
class BorrowedCore extends Native("xs_audio_core_destructor") implements AudioCore {
  readonly #id: number;

  constructor(id: number) {
    super();
    this.#id = id;
    native("xs_core_borrow").call(undefined, this);
  }

  acknowledge(): void {
    toBoard("call", this.#id, "acknowledge");
  }

  read(reading: Reading): number {
    return toBoard("call", this.#id, "read", reading) as number;
  }

  readSegment(segment: number, reading: SegmentReading): number {
    return toBoard("call", this.#id, "readSegment", segment, reading) as number;
  }

  playTone(frequencyHz: number, frames: number): number {
    return toBoard("call", this.#id, "playTone", frequencyHz, frames) as number;
  }

  beginStream(easesIn: boolean): number {
    return toBoard("call", this.#id, "beginStream", easesIn) as number;
  }

  endStream(segment: number): void {
    toBoard("call", this.#id, "endStream", segment);
  }

  pause(segment: number): void {
    toBoard("call", this.#id, "pause", segment);
  }

  drop(segment: number): void {
    toBoard("call", this.#id, "drop", segment);
  }

  stop(): void {
    toBoard("call", this.#id, "stop");
  }

  setGain(gain: number): void {
    toBoard("call", this.#id, "setGain", gain);
  }

  fence(clockedFrames: number): void {
    toBoard("call", this.#id, "fence", clockedFrames);
  }

  listen(frequencyHz: number): void {
    toBoard("call", this.#id, "listen", frequencyHz);
  }

  beginRecording(
    samples: number,
    decimation: number,
    flatFrames: number,
    stores: boolean,
  ): boolean {
    return toBoard(
      "call",
      this.#id,
      "beginRecording",
      samples,
      decimation,
      flatFrames,
      stores,
    ) as boolean;
  }

  collectRecording(stops: boolean): void {
    toBoard("call", this.#id, "collectRecording", stops);
  }

  takeRecording(text: Uint8Array): number {
    return native("xs_audio_core_take_recording").call(this, text) as number;
  }

  endRecording(): void {
    toBoard("call", this.#id, "endRecording");
  }
}
