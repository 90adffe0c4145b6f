const EARN_EVERY_MS = 60_000;

/** How often something may be written to the flash: a burst, and then once a minute. */
export class Allowance {
  /** How many it has turned down. Its owner resets this. */
  skipped = 0;
  private left: number;
  private atMs = -Infinity;
  private lastSource: string | undefined;

  constructor(private readonly burst: number) {
    this.left = burst;
  }

  /** A source that repeats itself gets only half of the burst, so that others are still heard. */
  admits(nowMs: number, source?: string): boolean {
    const isRepeat = source !== undefined && source === this.lastSource;
    this.left = Math.min(this.burst, this.left + (nowMs - this.atMs) / EARN_EVERY_MS);
    this.atMs = nowMs;
    this.lastSource = source;
    const isAdmitted = this.left >= 1 + (isRepeat ? this.burst / 2 : 0);
    if (isAdmitted) this.left--;
    else this.skipped++;
    return isAdmitted;
  }
}
