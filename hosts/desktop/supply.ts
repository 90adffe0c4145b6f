import type { Clock, Timer } from "../../drivers/clock.js";
import type { Socket } from "../../mcp/transport/socket.js";

/**
 * The power to one run of the firmware. A chip that loses it runs no further line, so after `cut` none of the run's
 * timers fire and its connections drop without a word.
 */
export class Supply implements Clock {
  readonly #clock: Clock;
  readonly #held = new Set<Timer>();
  #on = true;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  nowMs(): number {
    return this.#clock.nowMs();
  }

  after(delayMs: number, callback: () => void): Timer {
    const timer = this.#clock.after(delayMs, () => {
      this.#held.delete(held);
      callback();
    });
    const held = this.hold(() => timer.cancel());
    return held;
  }

  /** Runs `undo` when the result is cancelled or the power is cut, whichever is first. */
  hold(undo: () => void): Timer {
    const held: Timer = {
      cancel: () => {
        if (this.#held.delete(held)) undo();
      },
    };
    if (this.#on) this.#held.add(held);
    else undo();
    return held;
  }

  connect(socket: Socket): Socket {
    const held = this.hold(() => socket.close());
    const powered: Socket = {
      remoteAddress: socket.remoteAddress,
      read: (maxBytes) => socket.read(maxBytes),
      write: (bytes) => (this.#on ? socket.write(bytes) : 0),
      close: () => held.cancel(),
    };
    socket.onReadable = () => powered.onReadable?.();
    socket.onWritable = () => powered.onWritable?.();
    socket.onClosed = () => {
      held.cancel();
      powered.onClosed?.();
    };
    return powered;
  }

  cut(): void {
    this.#on = false;
    for (const held of this.#held) held.cancel();
  }
}
