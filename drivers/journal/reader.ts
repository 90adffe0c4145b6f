import { Column, type Packed } from "./entries.js";
import { Ring, type Rings } from "./rings.js";

const SHOWN_RINGS = [Ring.actions, Ring.events, Ring.refusals] as const;

/** Reads the journal's entries from the flash one at a time, the newest first. */
export class Reader {
  /** By ring: the offset of its next entry, -1 at its end, and undefined until it is looked for. */
  private readonly next: (number | undefined)[] = [];

  /**
   * @param serial It reads what is older. Afterwards, that of the entry that it gave last.
   * @param parts Only the entries about these.
   */
  constructor(
    private readonly rings: Rings,
    public serial: number,
    private readonly parts: readonly string[] | undefined,
  ) {}

  /** Undefined at the end. */
  read(): Packed | undefined {
    const { rings, next } = this;
    if (this.parts?.length === 0) return undefined;
    let [newest, newestSerial] = [-1, 0];
    SHOWN_RINGS.forEach((ring, index) => {
      let at = next[index];
      // Its block may have been erased, and written again, since it was found.
      if (at === undefined || (at >= 0 && (rings.serialAt(at) >= this.serial || !rings.textAt(at))))
        at = next[index] = rings.find(ring, Column.part, this.wanted(), this.serial);
      if (at >= 0 && rings.serialAt(at) > newestSerial)
        [newest, newestSerial] = [index, rings.serialAt(at)];
    });
    if (newest < 0) return undefined;
    const text = rings.textAt(next[newest]!);
    next[newest] = undefined;
    this.serial = newestSerial;
    return JSON.parse(text) as Packed;
  }

  private wanted(): string {
    return this.parts?.map((part) => JSON.stringify(part).slice(1)).join("\n") ?? "";
  }
}
