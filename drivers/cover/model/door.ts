import type { Wiring } from "../../../hosts/virtual-board/kind-model.js";
import type { Load, Quantity } from "../../../hosts/virtual-board/surroundings.js";
import { Trace } from "../../../hosts/virtual-board/trace.js";
import { tell, type World } from "../../../hosts/virtual-board/world.js";
import type { Timer } from "../../core/clock.js";
import type { CoverProfile } from "../profile.js";

type Direction = -1 | 0 | 1;

/** A profile's travel time has some to spare. */
const SHARE_OF_TRAVEL = 0.8;
const BY_HAND_MS = 400;
/** An end stop closes at the very end, and opens again this far from it. */
const RELEASE_PERCENT = 1;
const HALF_WAY = 50;
const MARKS = [0, RELEASE_PERCENT, HALF_WAY, 100 - RELEASE_PERCENT, 100];

/** A door or blind at a steady speed. It starts closed, and stays where it is without power. */
export class Door {
  /** How far it was open at each change of speed, in percent. */
  readonly trace = new Trace();
  readonly #world: World;
  readonly #name: string;
  readonly #isOpener: boolean;
  readonly #percentPerMs: number;
  readonly #opened: Quantity | undefined;
  readonly #closed: Quantity | undefined;
  #percent = 0;
  #sinceMs: number;
  /** In percent a millisecond. */
  #speed = 0;
  /** Where its motor is pulling. */
  #motor: Direction = 0;
  #lastDirection: Direction = -1;
  #hand: { direction: Direction; onArrival: () => void } | undefined;
  #next: Timer | undefined;

  constructor(
    { world, surroundings, earlier, previous }: Wiring,
    name: string,
    part: CoverProfile,
  ) {
    const { relays } = earlier as { relays: Record<string, Load> };
    const endStop = (input: string | undefined): Quantity | undefined =>
      input
        ? Object.assign(surroundings.quantities[input], { drivenBy: `cover ${name}` })
        : undefined;
    this.#world = world;
    this.#name = name;
    this.#sinceMs = world.timeline.nowMs;
    this.trace.add(this.#sinceMs, 0);
    this.#isOpener = part.toggle !== undefined;
    this.#percentPerMs = 100 / (SHARE_OF_TRAVEL * part.travel_ms);
    this.#opened = endStop(part.opened);
    this.#closed = endStop(part.closed);
    const before = (previous as { covers?: Record<string, Door> })?.covers?.[name];
    this.#percent = before?.percentOpen ?? 0;
    if (before) this.#lastDirection = before.#lastDirection;
    this.#opened?.set(this.#percent === 100);
    this.#closed?.set(this.#percent === 0);
    if (part.toggle) relays[part.toggle].watch((isPressed) => isPressed && this.press());
    const powered = [0, 0];
    [part.open, part.close].forEach((relay, index) =>
      relays[relay ?? ""]?.watch((isPowered) => {
        powered[index] = Number(isPowered);
        this.#motor = (powered[0] - powered[1]) as Direction;
        this.plan();
      }),
    );
  }

  get percentOpen(): number {
    this.#world.timeline.catchUp();
    const percent = this.#percent + this.#speed * (this.#world.timeline.nowMs - this.#sinceMs);
    return Math.min(100, Math.max(0, percent));
  }

  get isMoving(): boolean {
    this.#world.timeline.catchUp();
    return this.#speed !== 0;
  }

  /** An opener's button: it stops a run, and otherwise starts one the other way than the last. */
  press(): void {
    this.#world.timeline.catchUp();
    if (!this.#isOpener || this.#hand || this.#world.faults.has("load_dead")) return;
    this.#motor = this.#motor ? 0 : (-this.#lastDirection as Direction);
    if (this.#motor) this.#lastDirection = this.#motor;
    this.plan();
  }

  /** Resolves once it is there and its end stop has had time to count. No fault stops a hand. */
  moveByHand(end: "open" | "closed"): Promise<void> {
    const { timeline } = this.#world;
    timeline.catchUp();
    const noticeMs = Math.max(
      ...[this.#opened, this.#closed].map((stop) => stop?.nature.noticeMs ?? 0),
    );
    this.#hand?.onArrival();
    if (this.#isOpener) this.#motor = 0;
    return new Promise((done) => {
      const direction = (this.#lastDirection = end === "open" ? 1 : -1);
      this.#hand = { direction, onArrival: () => void timeline.after(noticeMs, done) };
      this.plan();
    });
  }

  losePower(): void {
    if (this.#isOpener) this.#motor = 0;
    this.plan();
  }

  /** @internal Sets the speed from here to the next place where something happens. */
  plan(percent = this.percentOpen): void {
    const { timeline } = this.#world;
    this.#next?.cancel();
    [this.#percent, this.#sinceMs] = [percent, timeline.nowMs];
    this.trace.add(timeline.nowMs, percent);
    this.#workEndStops();
    const speed = this.#hand ? this.#handSpeed() : this.#motorSpeed();
    if (speed !== this.#speed)
      tell(this.#world, {
        atMs: timeline.nowMs,
        part: "cover",
        name: this.#name,
        value: 1000 * speed,
      });
    this.#speed = speed;
    if (speed === 0) return;
    const mark = (
      speed > 0 ? MARKS.find((at) => at > percent) : MARKS.findLast((at) => at < percent)
    )!;
    this.#next = timeline.after((mark - percent) / speed, () => this.plan(mark));
  }

  #isAtEnd(direction: Direction): boolean {
    return this.#percent === (direction > 0 ? 100 : 0);
  }

  #handSpeed(): number {
    const { direction, onArrival } = this.#hand!;
    if (!this.#isAtEnd(direction))
      return direction * Math.max(this.#percentPerMs, 100 / BY_HAND_MS);
    this.#hand = undefined;
    onArrival();
    return this.#motorSpeed();
  }

  #motorSpeed(): number {
    const { faults } = this.#world;
    const motor = this.#motor;
    if (motor === 0) return 0;
    const meetsObstacle = faults.has("cover_obstacle") && motor < 0 && this.#percent === HALF_WAY;
    if (meetsObstacle && this.#isOpener) {
      this.#motor = this.#lastDirection = 1;
      return this.#motorSpeed();
    }
    const isBlocked = faults.has("cover_blocked") && (this.#percent - HALF_WAY) * motor >= 0;
    if (!meetsObstacle && !isBlocked && !faults.has("load_dead") && !this.#isAtEnd(motor))
      return motor * this.#percentPerMs;
    // An opener gives up. A motor with two relays goes on pulling.
    if (this.#isOpener) this.#motor = 0;
    return 0;
  }

  #workEndStops(): void {
    for (const [stop, distance] of [
      [this.#closed, this.#percent],
      [this.#opened, 100 - this.#percent],
    ] as const) {
      if (distance === 0 || distance >= RELEASE_PERCENT) stop?.set(distance === 0);
    }
  }
}
