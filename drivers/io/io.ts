/**
 * The pins and buses that a host provides, in the shape of ECMA-419. Every constructor and method
 * throws an Error that names the cause when the hardware refuses.
 */

export type Level = 0 | 1;

export interface I2COptions {
  data: number;
  clock: number;
  hz: number;
  address: number;
}

/**
 * An acknowledged write proves only that something listens at the address, not that it stored the
 * bytes.
 */
export interface I2C {
  write(bytes: Uint8Array): void;
  read(into: Uint8Array): void;
  /** Writes, then fills `into` after a repeated start. */
  writeRead(bytes: Uint8Array, into: Uint8Array): void;
  close(): void;
}

export interface DigitalOptions {
  pin: number;
  mode: number;
  /** An output has this level from the instant that it is driven. */
  initialValue?: Level;
  edge?: number;
  /**
   * Runs in a task after an edge, never in the interrupt. It may be late, and edges may be merged.
   * Must not throw.
   */
  onReadable?: (this: Gpio) => void;
}

export interface Digital {
  /**
   * The level on the pad. For an output too, where a short circuit makes it differ from the level
   * written.
   */
  read(): Level;
  write(level: Level): void;
  close(): void;
}

/** A pin of the chip itself. */
export interface Gpio extends Digital {
  /** Free for its owner, so that many pins can share one callback, whose `this` is the pin. */
  target?: unknown;
  /**
   * For an input with `onReadable`: when the interrupt saw the last edge, by the firmware's clock,
   * even if the callback has not run yet. Before the first edge, when the pin was opened.
   */
  readonly edgeAtMs: number;
}

export interface DigitalClass {
  new (options: DigitalOptions): Gpio;
  readonly Input: number;
  readonly InputPullUp: number;
  readonly InputPullDown: number;
  readonly Output: number;
  readonly Rising: number;
  readonly Falling: number;
}

/** Starts with a duty of 0: no pulses. */
export interface PWM {
  /** In bits: a duty of `2 ** resolution` is a whole cycle. */
  readonly resolution: number;
  /** Takes effect with the next cycle, so no pulse is cut short. */
  write(duty: number): void;
  /** The duty in force, which is the old one until the next cycle begins. */
  read(): number;
  /** Stops at once, even within a pulse. */
  close(): void;
}

export interface PWMOptions {
  pin: number;
  hz: number;
  /** At most so many bits. At 14, the most, the ESP32-S3 cannot give a whole cycle. */
  resolution?: number;
}

/** A pulse counter starts again from 0 on reaching this. */
export const PULSE_COUNT_WRAP = 32_767;

/** Counts the rising edges on a pin, which it pulls up, in hardware. */
export interface PulseCounter {
  read(): number;
  close(): void;
}

export interface Analog {
  /** In bits. */
  readonly resolution: number;
  read(): number;
  close(): void;
}

/**
 * A hardware timer that switches output pins off, whatever the firmware's task is doing. Times are
 * by the firmware's clock, and Infinity is never. A board has one, which its relays use.
 */
export interface TimeLimits {
  /**
   * Writes the level to an open output, and sets or replaces the time at which the timer writes the
   * other level, as one step. False, with nothing changed, if that time has passed, or if the pin
   * has been dropped and not released since.
   */
  hold(pin: number, level: Level, untilMs: number): boolean;
  /** When the timer dropped the pin. */
  droppedAtMs(pin: number): number;
  /** Forgets the pin's limit, or its drop. The level stays. */
  release(pin: number): void;
  close(): void;
}

export interface IO {
  readonly I2C: new (options: I2COptions) => I2C;
  readonly Digital: DigitalClass;
  readonly PWM: new (options: PWMOptions) => PWM;
  readonly PulseCounter: new (options: { pin: number }) => PulseCounter;
  readonly Analog: new (options: { pin: number }) => Analog;
  /** For up to `count` pins at once. */
  readonly TimeLimits: new (options: { count: number }) => TimeLimits;
}

/**
 * Key-value storage that outlives a power cut. A cut during `write` leaves the old bytes or the
 * new.
 */
export interface Storage {
  read(key: string): Uint8Array | undefined;
  write(key: string, bytes: Uint8Array): void;
  delete(key: string): void;
}

/**
 * A partition of NOR flash. A write can only clear bits, and only an erase sets them again. A cut
 * during either leaves any mixture of the old and the new. Neither checks its result.
 */
export interface FlashRegion {
  /** The partition, mapped into memory for reading. */
  readonly bytes: Uint8Array;
  write(at: number, bytes: Uint8Array): void;
  /** The block of 4,096 bytes that begins there. */
  erase(at: number): void;
}
