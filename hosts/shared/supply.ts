import type { Clock, Timer } from "../../drivers/core/clock.js";
import type { Socket } from "../../mcp/transport/socket.js";
import { RealClock } from "./real-clock.js";

/**
 * The power to one run of the firmware. A chip that loses it runs no further line, so after `cut`
 * none of the run's timers fire and its connections drop without a word.
 */
export class Supply implements Clock {
  readonly nowMs: () => number;
  /** The newest, which links to those before it. A list, because a Set takes XS several times as long. */
  newest: Load | undefined;
  readonly #clock: Clock;
  #isCut = false;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.nowMs = clock instanceof RealClock ? clock.nowMs : clock.nowMs.bind(clock);
  }

  after(delayMs: number, callback: () => void): Timer {
    if (this.#isCut) return { cancel() {} };
    const load: Load = new Load(
      this,
      this.#clock.after(delayMs, () => {
        load.unlink();
        callback();
      }),
    );
    return load;
  }

  connect(socket: Socket): Socket {
    const line = new Load(this, {
      cancel: () => {
        powered.write = () => 0;
        socket.close();
      },
    });
    const powered: Socket = {
      remoteAddress: socket.remoteAddress,
      read: socket.read.bind(socket),
      write: socket.write.bind(socket),
      close: () => line.cancel(),
    };
    socket.onReadable = () => powered.onReadable?.();
    socket.onWritable = () => powered.onWritable?.();
    socket.onClosed = () => {
      line.cancel();
      powered.onClosed?.();
    };
    if (this.#isCut) line.cancel();
    return powered;
  }

  cut(): void {
    this.#isCut = true;
    while (this.newest) this.newest.cancel();
  }
}

/** Something that ends with the power. */
class Load implements Timer {
  declare private older: Load | undefined;
  declare private newer?: Load;

  constructor(
    private supply: Supply | undefined,
    private readonly inner: Timer,
  ) {
    const older = (this.older = supply!.newest);
    if (older) older.newer = this;
    supply!.newest = this;
  }

  cancel(): void {
    if (!this.supply) return;
    this.unlink();
    this.inner.cancel();
  }

  unlink(): void {
    const { older, newer } = this;
    if (older) older.newer = newer;
    if (newer) newer.older = older;
    else this.supply!.newest = older;
    this.supply = this.older = this.newer = undefined;
  }
}
