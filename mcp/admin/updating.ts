import type { Clock, Timer } from "../../drivers/core/clock.js";
import { messageOf, orNull } from "../../drivers/core/errors.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import type { Profile } from "../../drivers/profile.js";
import { classOf, HEAD_BYTES, imageMisfit, type ImageClass, type ImageSlots } from "./image.js";
import { Refusal } from "./refusal.js";

/** One block of the flash, so that no call waits for more than one erase. */
export const PIECE_BYTES = 4096;
/** An update that nobody asks about for this long is dropped. */
const SILENCE_MS = 30_000;
const LOOK_EVERY_MS = 100;

/** The device, as an update sees it. */
export interface Updated {
  readonly clock: Clock;
  /** What a restart would cut short, in words. */
  moving(): string | undefined;
  /** Gives the image in the spare slot its trial. Throws if it cannot. */
  restartInto(hash: string): void;
}

/** One new image, from its first bytes to the restart. */
export class Updating {
  state: "writing" | "waiting" | "restarting" | "failed" = "writing";
  private written = 0;
  private why: string | undefined;
  private heardAtMs = 0;
  private timer: Timer | undefined;
  /** So that the image which is written is the one that was checked. */
  private readonly head: Uint8Array;

  /** Throws a `Refusal`, and touches nothing, unless the image suits this board. */
  static check(slots: ImageSlots, profile: Profile, head: Uint8Array, size: number): void {
    const room = slots.spareBytes();
    if (room === 0)
      throw new Refusal(
        409,
        "this board's flash has one slot, so it is updated over USB: readback flash --image",
      );
    const image = classOf(head);
    const misfit =
      typeof image === "string"
        ? image
        : imageMisfit(image, classOf(slots.head()) as ImageClass, profile);
    if (misfit) throw new Refusal(400, `${misfit}. Nothing was erased`);
    if (!(Number.isInteger(size) && size > HEAD_BYTES && size <= room))
      throw new Refusal(
        400,
        `the image has ${size} bytes, and a slot holds ${room}. Nothing was erased`,
      );
  }

  constructor(
    private readonly slots: ImageSlots,
    private readonly device: Updated,
    head: Uint8Array,
    private readonly size: number,
    private readonly hash: string,
  ) {
    this.head = head.slice(0, HEAD_BYTES);
    slots.begin();
    this.heardAtMs = device.clock.nowMs();
    this.look();
  }

  /** Asking shows that somebody will be there to keep the new image. */
  report(): JsonObject {
    const { state, written, size, why, hash } = this;
    this.heardAtMs = this.device.clock.nowMs();
    return { state, hash, written, size, why };
  }

  /** A piece that is not the next is passed over, so one may be sent twice. */
  write(at: number, bytes: Uint8Array): void {
    if (this.state !== "writing" || at !== this.written) return;
    if (bytes.length !== Math.min(PIECE_BYTES, this.size - at))
      throw new Refusal(400, `a piece has ${PIECE_BYTES} bytes, unless it is the last`);
    try {
      if (at === 0 && this.head.some((byte, index) => byte !== bytes[index]))
        throw new Error("the image does not begin as was announced");
      this.slots.write(bytes);
    } catch (thrown) {
      return this.fail(messageOf(thrown));
    }
    this.written += bytes.length;
    if (this.written === this.size) this.state = "waiting";
  }

  fail(why: string): void {
    if (this.state === "restarting") return;
    this.timer?.cancel();
    orNull(() => this.slots.abort());
    this.state = "failed";
    this.why = why;
  }

  private look(): void {
    const { clock } = this.device;
    this.timer = clock.after(LOOK_EVERY_MS, () => this.look());
    if (clock.nowMs() - this.heardAtMs > SILENCE_MS)
      return this.fail(`the command was silent for ${SILENCE_MS / 1000} s`);
    if (this.state !== "waiting" || (this.why = this.device.moving())) return;
    // Only now, because the check holds the device up for as long as it takes to read the image.
    try {
      if (this.slots.finish() !== this.hash)
        throw new Error("the image in the flash is not the one that was announced");
      this.device.restartInto(this.hash);
    } catch (thrown) {
      return this.fail(messageOf(thrown));
    }
    this.timer.cancel();
    this.state = "restarting";
  }
}
