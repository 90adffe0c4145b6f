import type { EndedAction } from "../../../drivers/core/actions.js";
import NativeAudioCore from "../../../drivers/audio/xs/native-core.js";
import type { Clock } from "../../../drivers/core/clock.js";
import type { Log } from "../../../drivers/core/errors.js";
import { Listeners } from "../../../drivers/core/listeners.js";
import type { Profile } from "../../../drivers/profile.js";
import { withRing } from "../../shared/ring.js";
import { Supply } from "../../shared/supply.js";
import { virtualI2S } from "../../shared/virtual-i2s.js";
import type { VirtualBoard } from "../../virtual-board/board.js";
import { FirmwareMachine, type HeapOptions, type HeapReading } from "./machine.js";
import { dispatch, toFirmware, type BootOptions, type ToBoard } from "./messages.js";
import { Models, shapesOf } from "./models.js";

export interface ChipHeapDeviceOptions extends BootOptions {
  readonly board: VirtualBoard;
  readonly heap: HeapOptions;
  readonly clock: Clock;
  readonly log: Log;
}

/** A virtual board whose firmware has a machine of its own. A power cut deletes that machine. */
export class ChipHeapDevice {
  readonly board: VirtualBoard;
  readonly ended = new Listeners<EndedAction>();
  /** Once it has served, never 0: it comes back on the same port. */
  port: number;
  readonly #options: ChipHeapDeviceOptions;
  #profile: Profile;
  #supply: Supply | undefined;
  #machine: FirmwareMachine | undefined;
  #starting: Promise<void> | undefined;

  constructor(options: ChipHeapDeviceOptions) {
    this.#options = options;
    this.board = options.board;
    this.port = options.port;
    this.#profile = options.board.profile;
  }

  /** Resolves when the firmware serves. A start that is under way is shared. */
  start(): Promise<void> {
    return (this.#starting ??= this.#boot().finally(() => (this.#starting = undefined)));
  }

  powerCycle(): Promise<void> {
    if (!this.#starting) {
      this.#supply?.cut();
      // First, because its interrupts use the core, which the collector may free from then on.
      this.board.powerCycle();
      this.#machine?.delete();
    }
    return this.start();
  }

  async resizeRing(dma: string): Promise<void> {
    const resized = withRing(this.#profile, dma);
    await this.#starting;
    this.#profile = resized;
    await this.powerCycle();
  }

  readHeap(): HeapReading {
    if (!this.#machine) throw new Error("the firmware is not running");
    return this.#machine.read();
  }

  #boot(): Promise<void> {
    const { board, clock, heap, log, token, origins } = this.#options;
    this.#supply = new Supply(clock);
    const models = new Models(board, virtualI2S(board.i2s, NativeAudioCore, this.#supply));
    return new Promise((resolve, reject) => {
      const receiver: ToBoard = {
        open: (className, options) => models.open(className, options),
        openI2S: (options) => models.openI2S(options),
        call: (id, method, ...values) => models.call(id, method, values),
        get: (id, name) => models.get(id, name),
        mapJournal: () => board.journalFlash.bytes.buffer,
        log,
        ended: (tool, calledAtMs, envelope) =>
          this.ended.notify({ tool, calledAtMs, outcome: { envelope } } as EndedAction),
        serving: (port) => {
          this.port = port;
          resolve();
        },
        failed: (message) => reject(new Error(message)),
      };
      const flashed = { profile: this.#profile, io: shapesOf(board) };
      this.#machine = new FirmwareMachine(heap, flashed, (name, ...values) =>
        dispatch(receiver, name, values),
      );
      toFirmware("boot", { port: this.port, token, origins });
    });
  }
}
