import type { Clock, Timer } from "../../drivers/core/clock.js";
import type { IO } from "../../drivers/io/io.js";
import type { LimitTableClass } from "../../drivers/io/limit-table.js";
import type { Profile } from "../../drivers/profile.js";
import { Faults } from "./faults.js";
import type { Flash } from "./flash.js";
import { I2CBus, i2cClass } from "./i2c.js";
import type { ActingRoute, Fitted } from "./kind-model.js";
import { allFaults, MODELS, type ModelParts, type ModelState } from "./models.js";
import { Memories, type MemoriesOptions } from "./memories.js";
import type { NorFlash } from "./nor-flash.js";
import { analogClass } from "./pins/analog.js";
import { digitalClass } from "./pins/digital.js";
import { Expanders } from "./pins/expanders.js";
import { pulseCounterClass } from "./pins/pulse-counter.js";
import { Surroundings, type Quantity } from "./surroundings.js";
import { Pins } from "./pins/pins.js";
import { pwmClass } from "./pins/pwm.js";
import { timeLimitsClass } from "./pins/time-limits.js";
import { Random } from "./random.js";
import { Timeline } from "./timeline.js";
import type { PhysicalChange, World } from "./world.js";

export interface VirtualBoardOptions extends MemoriesOptions {
  readonly profile: Profile;
  readonly clock: Clock;
  /** Decides all bounce, noise and lateness. */
  readonly seed?: number;
  /** A flash chip of its own by default. */
  readonly memories?: Memories;
  /** The board that this one is wired from. Its faults stay, and so do its parts' counts and places. */
  readonly previous?: VirtualBoard;
  /** The C that the hardware timer runs. Without it the timer cannot be opened. */
  readonly LimitTable?: LimitTableClass;
}

/** Gives the board the type of the parts that its constructor takes from the models. */
const WithParts = class {} as new () => ModelParts;

/**
 * The hardware of a profile, modelled. The firmware gets `io`, `i2s` and `flash`; the rest is the
 * back door through which tests and the bench see what is physically so.
 *
 * @example board.faults.start("i2c_lost_write"); expect(board.speaker.gainDb).toBe(-25);
 */
export class VirtualBoard extends WithParts {
  readonly profile: Profile;
  readonly io: IO;
  readonly memories: Memories;
  readonly flash: Flash;
  readonly journalFlash: NorFlash;
  readonly faults: Faults;
  readonly pins: Pins;
  readonly i2c: I2CBus;
  readonly expanders: Expanders;
  readonly #surroundings: Surroundings;
  readonly #models: readonly Fitted[];
  readonly #world: World;

  constructor(options: VirtualBoardOptions) {
    super();
    const {
      profile,
      clock,
      seed = 1,
      LimitTable,
      previous,
      memories = new Memories(options),
    } = options;
    const timeline = new Timeline(clock);
    const faults = new Faults(timeline, Object.keys(allFaults()), (name) => this.#onFault(name));
    const world: World = {
      clock,
      timeline,
      faults,
      random: new Random(seed),
      opened: new Set(),
      observers: [],
    };
    const pins = new Pins(world);
    this.#world = world;
    this.profile = profile;
    this.faults = faults;
    this.pins = pins;
    this.i2c = new I2CBus(world, profile.i2c);
    this.memories = memories;
    this.flash = memories.settings;
    this.journalFlash = memories.journal;
    memories.faults = faults;
    this.io = {
      I2C: i2cClass(world, this.i2c),
      Digital: digitalClass(world, pins),
      PWM: pwmClass(world, pins),
      PulseCounter: pulseCounterClass(world, pins),
      Analog: analogClass(world, pins),
      TimeLimits: timeLimitsClass(world, pins, LimitTable),
    };
    const expanders = (this.expanders = new Expanders(world, pins, this.i2c));
    const surroundings = (this.#surroundings = new Surroundings(world));
    const wiring = { world, pins, i2c: this.i2c, expanders, surroundings, earlier: this, previous };
    this.#models = MODELS.map((model) => {
      const fitted = model.fit(wiring, profile);
      Object.assign(this, fitted.parts);
      return fitted;
    });
    for (const name of previous?.faults.active ?? []) faults.start(name);
  }

  /** What each of the firmware's readings would show if its sensor were perfect. */
  get readings(): Readonly<Record<string, Quantity>> {
    return this.#surroundings.quantities;
  }

  /** What the models add to the bench. */
  get modelRoutes(): ActingRoute[] {
    return this.#models.flatMap((model) => model.routes?.() ?? []);
  }

  /** What the models are doing at this instant. */
  get modelState(): ModelState {
    return Object.assign({}, ...this.#models.map((model) => model.state()));
  }

  /**
   * The instant that the physics has reached: the clock's, or within a callback that of its event.
   */
  get nowMs(): number {
    this.#world.timeline.catchUp();
    return this.#world.timeline.nowMs;
  }

  /** Schedules something physical, for a model of your own. Power cuts do not cancel it. */
  after(delayMs: number, callback: () => void): Timer {
    this.#world.timeline.catchUp();
    return this.#world.timeline.after(delayMs, callback);
  }

  /** Returns the function that stops observing. */
  onChange(observer: (change: PhysicalChange) => void): () => void {
    const world = this.#world;
    world.observers = [...world.observers, observer];
    return () => void (world.observers = world.observers.filter((other) => other !== observer));
  }

  /**
   * Resets the ESP32 alone: all that the firmware opened is closed, and the other chips keep their
   * registers.
   */
  restartMcu(): void {
    this.#world.timeline.catchUp();
    const { opened } = this.#world;
    for (const handle of opened) if (!handle.closesLast) handle.close();
    for (const handle of opened) handle.close();
    this.memories.restorePower();
  }

  /**
   * Cuts the power to every chip and restores it. Flash, horns and faults stay as they are; coils
   * drop.
   */
  powerCycle(): void {
    this.#world.timeline.catchUp();
    this.expanders.reset();
    for (const model of this.#models) model.onPowerCut?.();
    this.restartMcu();
  }

  #onFault(name: string): void {
    if (name === "pad_stuck") for (const pads of [this.pins, this.expanders]) pads.refresh();
    if (name === "load_dead") this.#surroundings.refresh();
    for (const model of this.#models) model.onFault?.(name);
  }
}
