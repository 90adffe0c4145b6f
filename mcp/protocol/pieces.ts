/**
 * Something long, made piece by piece. Small classes implement it: in XS a suspended generator keeps its last piece
 * alive, and a chain of closures takes a hundred slots for each client that is being served.
 */
export interface Pieces<T> {
  /** Undefined at the end. */
  pull(): T | undefined;
}

export class Sequence implements Pieces<string> {
  /** Emptied as it goes. */
  constructor(readonly parts: (string | Pieces<string>)[]) {}

  pull(): string | undefined {
    const part = this.parts.shift();
    if (typeof part !== "object") return part;
    const piece = part.pull();
    if (piece === undefined) return this.pull();
    this.parts.unshift(part);
    return piece;
  }
}
