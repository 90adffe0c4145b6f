import type { Clock, Timer } from "./clock.js";
import type { Subscribe } from "./change.js";
import type { ActionError } from "./outcome.js";

type Probe<T> = () => T | undefined | null | false;

/**
 * The waits of one action. Interrupting them unsubscribes each, so late evidence reaches nobody.
 */
export class Waits {
  declare interruption?: ActionError;
  declare stepper?: {
    readonly awaited: string;
    readonly hasEnded: boolean;
    fail(error: unknown): void;
  };
  /** The newest, which links to those before it. */
  declare newest?: Wait<unknown>;

  constructor(readonly clock: Clock) {}

  interrupt(reason: ActionError): void {
    this.interruption ??= reason;
    this.stepper?.fail(reason);
    while (this.newest) this.newest.fail(reason);
  }

  event<T>(awaited: string, subscribe: Subscribe<T>): Promise<T> {
    const wait = new Wait<T>(this, awaited);
    if (wait.pending) wait.listen(subscribe);
    return wait.promise;
  }

  sleep(durationMs: number): Promise<void> {
    const wait = new Wait<void>(this, "a pause to end");
    if (wait.pending) wait.undo = this.clock.after(durationMs, wait.succeed.bind(wait));
    return wait.promise;
  }

  poll<T>(awaited: string, everyMs: number, probe: Probe<T>): Promise<T> {
    const wait = new Wait<T>(this, awaited);
    if (wait.pending) wait.look(Math.max(1, everyMs), probe);
    return wait.promise;
  }
}

/** One wait. A class, because closures would cost XS twice the slots. */
class Wait<T> {
  readonly promise: Promise<T>;
  /** The timer to cancel, or the function that unsubscribes. */
  undo: Timer | (() => void) | undefined;
  private owner: Waits | undefined;
  private older: Wait<unknown> | undefined;
  private resolve!: (value: T) => void;
  private reject!: (error: unknown) => void;

  constructor(
    owner: Waits,
    readonly awaited: string,
  ) {
    this.promise = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    this.owner = owner;
    this.older = owner.newest;
    owner.newest = this as Wait<unknown>;
    if (owner.interruption) this.fail(owner.interruption);
  }

  get pending(): boolean {
    return this.owner !== undefined;
  }

  listen(subscribe: Subscribe<T>): void {
    try {
      this.undo = subscribe(this.succeed.bind(this), this.fail.bind(this));
      // The event may have come before `subscribe` returned.
      if (!this.owner) this.leave();
    } catch (error) {
      this.fail(error);
    }
  }

  look(everyMs: number, probe: Probe<T>): void {
    try {
      const found = probe();
      if (found !== undefined && found !== null && found !== false) this.succeed(found);
      else this.undo = this.owner?.clock.after(everyMs, this.look.bind(this, everyMs, probe));
    } catch (error) {
      this.fail(error);
    }
  }

  succeed(value: T): void {
    this.leave();
    this.resolve(value);
  }

  fail(error: unknown): void {
    // A wait that its owner forgot to await must not restart the chip.
    this.promise.catch(ignore);
    this.reject(error);
    this.leave();
  }

  private leave(): void {
    const { owner, undo } = this;
    this.owner = this.undo = undefined;
    if (owner) this.unlinkFrom(owner);
    try {
      if (typeof undo === "function") undo();
      else undo?.cancel();
    } catch (error) {
      this.fail(error);
    }
  }

  private unlinkFrom(owner: Waits): void {
    if (owner.newest === this) owner.newest = this.older;
    for (let newer = owner.newest; newer; newer = newer.older) {
      if (newer.older === this) newer.older = this.older;
    }
  }
}

function ignore(): void {}
