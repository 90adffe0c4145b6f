import type { EndedAction } from "../../../drivers/core/actions.js";
import NativeAudioCore from "../../../drivers/audio/xs/native-core.js";
import type { Clock } from "../../../drivers/core/clock.js";
import { messageOf, type Log } from "../../../drivers/core/errors.js";
import { Listeners } from "../../../drivers/core/listeners.js";
import type { Profile } from "../../../drivers/profile.js";
import { StoredProfile } from "../../../mcp/admin/stored-profile.js";
import { withRing } from "../../shared/ring.js";
import { Supply } from "../../shared/supply.js";
import { virtualI2S } from "../../shared/virtual-i2s.js";
import type { VirtualBoard } from "../../virtual-board/board.js";
import { sha256Base64 } from "../../xs/builtins.js";
import { FirmwareMachine, type HeapOptions, type HeapReading } from "./machine.js";
import { dispatch, toFirmware, type BootOptions, type ToBoard } from "./messages.js";
import { Models, shapesOf } from "./models.js";

export interface ChipHeapDeviceOptions extends BootOptions {
  readonly profile: Profile;
  /** Makes a board, with the flash of the previous one. */
  readonly wired: (profile: Profile, previous?: VirtualBoard) => VirtualBoard;
  readonly heap: HeapOptions;
  readonly clock: Clock;
  readonly log: Log;
}

/** A virtual board whose firmware has a machine of its own. A power cut deletes that machine. */
export class ChipHeapDevice {
  board: VirtualBoard;
  readonly ended = new Listeners<EndedAction>();
  /** Once it has served, never 0: it comes back on the same port. */
  port: number;
  readonly #options: ChipHeapDeviceOptions;
  #profile: Profile;
  #supply: Supply | undefined;
  #machine: FirmwareMachine | undefined;
  #starting: Promise<void> | undefined;
  #cause = "power_on";

  constructor(options: ChipHeapDeviceOptions) {
    this.#options = options;
    this.board = options.wired(options.profile);
    this.port = options.port;
    this.#profile = options.profile;
  }

  /** Resolves when the firmware serves. A start that is under way is shared. */
  start(): Promise<void> {
    return (this.#starting ??= this.#boot().finally(() => (this.#starting = undefined)));
  }

  powerCycle(): Promise<void> {
    return this.#restart("power_on");
  }

  #restart(cause: string): Promise<void> {
    if (!this.#starting) {
      this.#cause = cause;
      this.#supply?.cut();
      // First, because its interrupts use the core, which the collector may free from then on.
      if (cause === "power_on") this.board.powerCycle();
      else this.board.restartMcu();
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
    const { clock, heap, log, token, origins, wired, profile: builtIn } = this.#options;
    const host = { builtIn, sha256Base64, openProfileFlash: () => this.board.memories.profile };
    const { profile } = new StoredProfile(host, { onlyLooks: true });
    if (JSON.stringify(profile) !== JSON.stringify(this.board.profile))
      this.board = wired(profile, this.board);
    const { board } = this;
    const restart = (): void =>
      void this.#restart("software").catch((thrown: unknown) =>
        log(`could not start: ${messageOf(thrown)}`),
      );
    this.#supply = new Supply(clock);
    const models = new Models(board, virtualI2S(board.i2s, NativeAudioCore, this.#supply));
    return new Promise((resolve, reject) => {
      const receiver: ToBoard = {
        open: (className, options) => models.open(className, options),
        openI2S: (options) => models.openI2S(options),
        call: (id, method, ...values) => models.call(id, method, values),
        get: (id, name) => models.get(id, name),
        map: (partition) => board.memories[partition].bytes.buffer,
        // The machine must not be running when it is deleted.
        restart: () => void clock.after(0, restart),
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
      toFirmware("boot", { port: this.port, token, origins, cause: this.#cause });
    });
  }
}
