import type { EndedAction } from "../../drivers/core/actions.js";
import type { AudioCoreClass } from "../../drivers/audio/core.js";
import type { Clock } from "../../drivers/core/clock.js";
import { messageOf } from "../../drivers/core/errors.js";
import { Listeners } from "../../drivers/core/listeners.js";
import { withRing } from "./ring.js";
import { Settings } from "../../drivers/config/settings.js";
import type { Profile } from "../../drivers/profile.js";
import { startFirmware, type Firmware, type Host } from "../../main.js";
import type { ImageSlots } from "../../mcp/admin/image.js";
import { Maintenance } from "../../mcp/admin/maintenance.js";
import { StoredProfile } from "../../mcp/admin/stored-profile.js";
import type { Socket } from "../../mcp/transport/socket.js";
import { VirtualBoard, type VirtualBoardOptions } from "../virtual-board/board.js";
import { Memories, type MemoriesOptions } from "../virtual-board/memories.js";
import { Supply } from "./supply.js";
import { virtualI2S } from "./virtual-i2s.js";

const WATCHDOG_MS = 5000;

/** Models a maker's own hardware on the board's pins. */
export type Twin = (board: VirtualBoard, clock: Clock) => void;

export interface BootableSlots extends ImageSlots {
  /** Plays the bootloader. */
  boot(): void;
}

type OfTheBoard = "io" | "I2S" | "settings" | "openJournalFlash" | "start" | "maintenance";

export interface VirtualDeviceOptions extends Omit<Host, OfTheBoard>, MemoriesOptions {
  readonly AudioCore: AudioCoreClass;
  readonly LimitTable: VirtualBoardOptions["LimitTable"];
  /** Left out by a host that cannot check an image. */
  readonly Slots?: new (memories: Memories, profile: Profile) => BootableSlots;
  readonly wire?: Twin;
}

/** The firmware on a virtual board, with a power switch. `profile` is the built-in one. */
export class VirtualDevice {
  /** Another one after a start with another profile. */
  board: VirtualBoard;
  /** The actions of every run of the firmware. */
  readonly ended = new Listeners<EndedAction>();
  /** Of the run that is starting or serving. */
  maintenance: Maintenance | undefined;
  readonly #options: VirtualDeviceOptions;
  readonly #memories: Memories;
  readonly #slots: BootableSlots | undefined;
  #supply: Supply;
  #firmware: Firmware | undefined;
  #starting: Promise<void> | undefined;
  #start: Host["start"] = { cause: "power_on" };
  #dma: string | undefined;

  constructor(options: VirtualDeviceOptions) {
    this.#options = options;
    this.#supply = new Supply(options.clock);
    this.#memories = new Memories(options);
    // From that instant the firmware says nothing more.
    this.#memories.onCut = () => this.#supply.cut();
    this.#slots = options.Slots && new options.Slots(this.#memories, options.profile);
    const { profile } = this.#storedProfile(true);
    if (JSON.stringify(profile) !== JSON.stringify(options.profile))
      options.log(
        `the stored profile, named "${profile.name}", runs instead of the board that was given; readback configure replaces it`,
      );
    this.board = this.#wired(profile);
  }

  /** Undefined while it starts. */
  get firmware(): Firmware | undefined {
    return this.#firmware;
  }

  accept(socket: Socket): void {
    if (this.#firmware) this.#firmware.accept(this.#supply.connect(socket));
    else socket.close();
  }

  /** Resolves when the firmware serves. A start that is under way is shared. */
  start(): Promise<void> {
    return (this.#starting ??= this.#boot().finally(() => (this.#starting = undefined)));
  }

  /** Cuts the power to all chips, with no warning to the firmware, and starts again. */
  powerCycle(): Promise<void> {
    return this.#restart({ cause: "power_on" });
  }

  /** As the watchdog would: the other chips keep their registers. */
  restartMcu(): Promise<void> {
    return this.#restart({ cause: "watchdog" });
  }

  /**
   * A power cycle that starts the firmware with another DMA ring, such as "1000x8". Throws if the
   * profile does not allow it.
   */
  async resizeRing(dma: string): Promise<void> {
    withRing(this.board.profile, dma);
    await this.#starting;
    this.#dma = dma;
    await this.powerCycle();
  }

  async shutDown(): Promise<void> {
    await this.#starting;
    await this.#firmware?.shutDown();
    this.#cut();
    this.board.restartMcu();
  }

  #restart(start: Host["start"]): Promise<void> {
    if (!this.#starting) this.#reset(start);
    return this.start();
  }

  #reset(start: Host["start"]): void {
    this.#start = start;
    this.#cut();
    if (start.cause === "power_on") this.board.powerCycle();
    else this.board.restartMcu();
  }

  #cut(): void {
    this.#firmware = undefined;
    this.#supply.cut();
    this.#supply = new Supply(this.#options.clock);
  }

  #storedProfile(onlyLooks: boolean): StoredProfile {
    const { profile: builtIn, sha256Base64 } = this.#options;
    const host = { builtIn, sha256Base64, openProfileFlash: () => this.#memories.profile };
    return new StoredProfile(host, { onlyLooks });
  }

  #wired(profile: Profile, previous?: VirtualBoard): VirtualBoard {
    const board = new VirtualBoard({
      ...this.#options,
      profile,
      memories: this.#memories,
      previous,
    });
    this.#options.wire?.(board, this.#options.clock);
    return board;
  }

  async #boot(): Promise<void> {
    const clock = this.#supply;
    const { log, AudioCore, mqtt } = this.#options;
    this.#slots?.boot();
    const stored = this.#storedProfile(false);
    if (JSON.stringify(stored.profile) !== JSON.stringify(this.board.profile)) {
      this.#dma = undefined;
      this.board = this.#wired(stored.profile, this.board);
    }
    const { io, i2s, flash, journalFlash } = this.board;
    const [start, slots] = [this.#start, this.#slots];
    const restart = (): void =>
      void this.#restart({ cause: "software" }).catch((thrown: unknown) =>
        log(`could not start: ${messageOf(thrown)}`),
      );
    const maintenance = new Maintenance({
      stored,
      slots,
      storage: flash,
      clock,
      start,
      restart,
      log,
    });
    this.maintenance = maintenance;
    const crash = maintenance.trial.what && (await this.#plantedCrash());
    if (crash) {
      this.#reset(crash);
      return this.#boot();
    }
    this.#firmware = await startFirmware({
      ...this.#options,
      profile: this.#dma ? withRing(stored.profile, this.#dma) : stored.profile,
      mqtt: mqtt && { ...mqtt, dial: (...to) => clock.connect(mqtt.dial(...to)) },
      clock,
      io,
      I2S: virtualI2S(i2s, AudioCore, clock),
      settings: new Settings(flash, clock),
      openJournalFlash: () => journalFlash,
      start,
      maintenance,
    });
    this.#firmware.actions.ended.add((ended) => this.ended.notify(ended));
  }

  /** How a run on trial ends under the board's faults, if they end it. */
  async #plantedCrash(): Promise<Host["start"] | undefined> {
    const { faults } = this.board;
    if (faults.has("trial_crash")) return { cause: "panic", crash: "the fault trial_crash" };
    if (!faults.has("trial_hang")) return undefined;
    await new Promise<void>((wake) => this.#options.clock.after(WATCHDOG_MS, wake));
    return { cause: "task_watchdog", crash: "the firmware's task was stuck for 5 s" };
  }
}
