/**
 * What the board's machine and the firmware's say to each other. Every argument and result is a
 * copy.
 */
import type { Profile } from "../../../drivers/profile.js";

/** Enough to build a class that stands in for one of the board's. */
export interface ClassShape {
  readonly statics: object;
  readonly methods: readonly string[];
  readonly getters: readonly string[];
}

/** What the chip has in flash. Its cost in the heap is measured, and added to the heap. */
export interface Flashed {
  readonly profile: Profile;
  readonly io: Readonly<Record<string, ClassShape>>;
}

export interface BootOptions {
  readonly port: number;
  readonly token: string | undefined;
  readonly origins: readonly string[];
  readonly cause?: string;
}

/** Travels in place of a function, which the firmware's handle keeps under this name. */
export interface CallbackName {
  readonly callbackName: string;
}

/** The handles that are always open. */
export const STORAGE_ID = 0;
export const PARTITION_IDS = { journal: 1, profile: 2 } as const;

export interface ToFirmware {
  flash(flashed: Flashed): void;
  boot(options: BootOptions): void;
  callBack(id: number, name: string, ...values: unknown[]): void;
}

export interface ToBoard {
  /** Gives the new handle's id, and its public fields. */
  open(className: string, options: object): { id: number; fields: object };
  /** Gives the ids of the channel and of its core, which it lends. */
  openI2S(options: object): { id: number; coreId: number };
  call(id: number, method: string, ...values: unknown[]): unknown;
  get(id: number, name: string): unknown;
  map(partition: keyof typeof PARTITION_IDS): ArrayBufferLike;
  restart(): void;
  log(line: string): void;
  ended(tool: string, calledAtMs: number, envelope: object): void;
  serving(port: number): void;
  failed(message: string): void;
}

export type Send<Messages extends Record<keyof Messages, (...values: never[]) => unknown>> = <
  Name extends keyof Messages,
>(
  name: Name,
  ...values: Parameters<Messages[Name]>
) => ReturnType<Messages[Name]>;

/** Synchronous. What the other side throws is thrown here, as an Error with its message. */
export const toBoard = native("xs_machine_send") as Send<ToBoard>;
export const toFirmware = native("xs_machine_send") as Send<ToFirmware>;

export function dispatch(receiver: object, name: string, values: unknown[]): unknown {
  return (receiver as Record<string, (...values: unknown[]) => unknown>)[name](...values);
}
