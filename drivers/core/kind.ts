import type { BoardProfile, PinUse } from "../config/board.js";
import type { ChipUse } from "../config/bus.js";
import type { Report } from "../config/conform.js";
import type { Draft, Keys } from "../config/keys.js";
import type { DriverContext } from "./context.js";
import type { JsonObject } from "./outcome.js";
import type { Cost } from "./limits.js";
import type { CallCheck } from "./parameters.js";
import type { ReadingName } from "./readings.js";

/**
 * One kind of device, such as relays. `Values` are those of its keys in a profile, and `Needs` is
 * what it takes from the host beside pins and a clock.
 */
export interface Kind<Values = object, Needs = unknown> {
  /** Opens the warning "… could not start". */
  readonly title: string;
  /** For a kind whose parts have no names: what a token's list of parts calls all of it. */
  readonly part?: string;
  /** Its keys at the top of a profile. A function, so that they take heap only during a check. */
  keys(): Keys;
  /** The rules between fields, which a schema cannot state. */
  check(
    profile: Draft<BoardProfile & Values>,
    report: Report,
    readings: readonly ReadingName[],
  ): void;
  /** Fills in defaults that depend on other fields, once all checks have passed. */
  fillIn?(profile: Draft<Values>): void;
  /** Every pin that it takes. */
  pins(profile: Draft<Values>): PinUse[];
  /** Its chips on the I2C bus, expanders aside. */
  chips?(profile: Draft<Values>): ChipUse[];
  /** The readings that it will give. */
  readings?(profile: Draft<Values>): ReadingName[];
  /** The calls that its keys tell the device to make by itself. */
  plannedCalls?(profile: Values): PlannedCall[];
  /** By tool: what it has against a planned call. The tools that no kind names do not exist. */
  callChecks?(profile: Values): Record<string, CallCheck>;
  /**
   * Opens its hardware at safe levels, and adds its tools, status and stops. It must not wait:
   * outputs of later kinds float until it returns. Undefined if the profile has no such part.
   */
  start(
    context: DriverContext<Values>,
    host: Needs,
    earlier: readonly Driver[],
  ): Driver | undefined;
}

export interface PlannedCall {
  readonly field: string;
  readonly tool: string;
  readonly arguments: JsonObject;
}

/** A kind that has started. */
export interface Driver {
  /** For the server's instructions, such as "relays pump, fan". */
  readonly hardware?: string;
  /** A sentence for the description of `get_device_status`, about parts that have no tool. */
  readonly statusNote?: string;
  readonly heap?: HeapNeeds;
  /** Some of its actions are scripts, which may run for minutes. */
  readonly hasScripts?: boolean;
  /** What moves or runs with no action under way, such as "relay pump runs for another 5 s". */
  moving?(): string | undefined;
  /** The slow part of its start. The device serves once this has resolved. Never rejects. */
  setUp?(): Promise<void>;
  /** Makes the hardware safe and closes it. Every action has been cancelled by then. */
  shutDown(): void | Promise<void>;
}

/** What a driver needs set aside beyond what its actions reserve as they come. */
export interface HeapNeeds {
  /** What its actions that may not end for long, such as a playback, take while they all run. */
  readonly endlessAction: Cost;
  /** Held outside any action, such as an open download. */
  readonly held: Cost;
  /** How many stops its tools have beside those that it adds to `outputs`. */
  readonly furtherStops: number;
}
