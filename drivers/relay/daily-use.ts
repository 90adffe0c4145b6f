const DAY_MS = 86_400_000;
/** Beyond this, the two runs that began closest together count as one, at the later time. */
const MAX_RUNS = 4;
const CELLS = 3;

/** What a relay has used in the runs that began within the last 24 hours. */
export class DailyUse {
  /** Oldest first, three cells a run: when it comes free again, its time and its amount. */
  private runs: number[] = [];

  get isEmpty(): boolean {
    return this.runs.length === 0;
  }

  get onMs(): number {
    return this.sum(1);
  }

  get amount(): number {
    return this.sum(2);
  }

  get firstFreedAtMs(): number {
    return this.runs[0] ?? Infinity;
  }

  begin(nowMs: number): void {
    this.runs.push(nowMs + DAY_MS, 0, 0);
    while (this.runs.length > CELLS * MAX_RUNS) this.mergeClosest();
  }

  /** Charges the newest run, and frees those that began a day ago. */
  add(onMs: number, amount: number, nowMs: number): void {
    const { runs } = this;
    while (runs[0] <= nowMs) runs.splice(0, CELLS);
    if (onMs + amount === 0) return;
    if (this.isEmpty) this.begin(nowMs);
    runs[runs.length - 2] += onMs;
    runs[runs.length - 1] += amount;
  }

  /** To be stored, with one more run for what is paid ahead. Each figure is rounded up. */
  cells(nowMs: number, paidMs: number, paidAmount: number): number[] {
    const ahead = paidMs + paidAmount > 0 ? [nowMs + DAY_MS, paidMs, paidAmount] : [];
    return [...this.runs, ...ahead].map((cell, at) => {
      if (at % CELLS === 0) return Math.ceil((cell - nowMs) / 1000);
      return at % CELLS === 1 ? Math.ceil(cell) : Math.ceil(cell * 1e4 - 1e-6) / 1e4;
    });
  }

  load(cells: readonly number[], nowMs: number): void {
    this.runs = cells.map((cell, at) => (at % CELLS === 0 ? nowMs + 1000 * cell : cell));
  }

  private sum(offset: number): number {
    return this.runs.reduce((sum, cell, at) => (at % CELLS === offset ? sum + cell : sum), 0);
  }

  private mergeClosest(): void {
    const { runs } = this;
    const gapAfter = (at: number): number => runs[at + CELLS] - runs[at];
    let closest = 0;
    for (let at = CELLS; at < runs.length - CELLS; at += CELLS)
      if (gapAfter(at) < gapAfter(closest)) closest = at;
    const [, onMs, amount] = runs.splice(closest, CELLS);
    runs[closest + 1] += onMs;
    runs[closest + 2] += amount;
  }
}
