import type { EndedAction } from "../../drivers/core/actions.js";
import type { AudioCoreClass } from "../../drivers/audio/core.js";
import type { Clock } from "../../drivers/core/clock.js";
import type { Storage } from "../../drivers/io/io.js";
import { Listeners } from "../../drivers/core/listeners.js";
import { withRing } from "./ring.js";
import { Settings } from "../../drivers/config/settings.js";
import { startFirmware, type Firmware, type Host } from "../../main.js";
import type { Socket } from "../../mcp/transport/socket.js";
import { VirtualBoard, type VirtualBoardOptions } from "../virtual-board/board.js";
import { Supply } from "./supply.js";
import { virtualI2S } from "./virtual-i2s.js";

/** Models a maker's own hardware on the board's pins. */
export type Twin = (board: VirtualBoard, clock: Clock) => void;

export interface VirtualDeviceOptions extends Omit<
  Host,
  "io" | "I2S" | "settings" | "openJournalFlash" | "start"
> {
  readonly AudioCore: AudioCoreClass;
  readonly LimitTable: VirtualBoardOptions["LimitTable"];
  readonly storage?: Storage;
  readonly backingOf?: VirtualBoardOptions["backingOf"];
  readonly seed?: number;
  readonly wire?: Twin;
}

/** The firmware on a virtual board, with a power switch. */
export class VirtualDevice {
  readonly board: VirtualBoard;
  /** The actions of every run of the firmware. */
  readonly ended = new Listeners<EndedAction>();
  #options: VirtualDeviceOptions;
  #supply: Supply;
  #firmware: Firmware | undefined;
  #starting: Promise<void> | undefined;
  #cause = "power_on";

  constructor(options: VirtualDeviceOptions) {
    this.#options = options;
    this.#supply = new Supply(options.clock);
    this.board = new VirtualBoard(options);
    // From that instant the firmware says nothing more.
    this.board.journalFlash.onCut = () => this.#supply.cut();
    options.wire?.(this.board, options.clock);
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
    return this.#restart("power_on", () => this.board.powerCycle());
  }

  /** As the watchdog would: the other chips keep their registers. */
  restartMcu(): Promise<void> {
    return this.#restart("watchdog", () => this.board.restartMcu());
  }

  /**
   * A power cycle that starts the firmware with another DMA ring, such as "1000x8". Throws if the
   * profile does not allow it.
   */
  async resizeRing(dma: string): Promise<void> {
    const resized = withRing(this.#options.profile, dma);
    await this.#starting;
    this.#options = { ...this.#options, profile: resized };
    await this.powerCycle();
  }

  async shutDown(): Promise<void> {
    await this.#starting;
    await this.#firmware?.shutDown();
    this.#cut();
    this.board.restartMcu();
  }

  #restart(cause: string, reset: () => void): Promise<void> {
    if (!this.#starting) {
      this.#cause = cause;
      this.#cut();
      reset();
    }
    return this.start();
  }

  #cut(): void {
    this.#firmware = undefined;
    this.#supply.cut();
    this.#supply = new Supply(this.#options.clock);
  }

  async #boot(): Promise<void> {
    const clock = this.#supply;
    const { io, i2s, flash } = this.board;
    const I2S = virtualI2S(i2s, this.#options.AudioCore, clock);
    this.#firmware = await startFirmware({
      ...this.#options,
      clock,
      io,
      I2S,
      settings: new Settings(flash, clock),
      openJournalFlash: () => this.board.journalFlash,
      start: { cause: this.#cause },
    });
    this.#firmware.actions.ended.add((ended) => this.ended.notify(ended));
  }
}
