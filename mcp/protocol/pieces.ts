import { textBytesOf } from "../../drivers/core/memory.js";

/** Text, or its UTF-8. */
export type Piece = string | Uint8Array;

/**
 * Something long, made piece by piece. Small classes implement it: in XS a suspended generator
 * keeps its last piece alive, and a chain of closures takes a hundred slots for each client that is
 * being served.
 */
export interface Pieces<T> {
  /** The text that it keeps alive until its end, in bytes of heap. */
  readonly heldBytes?: number;
  /**
   * Undefined at the end, and null if the next does not exist yet. `hurries`: others have waited
   * enough, so one that is still being made should come to an end.
   */
  pull(hurries?: boolean): T | null | undefined;
}

export class Sequence implements Pieces<Piece> {
  readonly heldBytes: number;

  /** `parts` is emptied as it goes. `sliced` is the text that its `Slices` share. */
  constructor(
    readonly parts: (string | Pieces<Piece>)[],
    sliced?: string,
  ) {
    this.heldBytes = parts.reduce((sum, part) => sum + heldBytesOf(part), textBytesOf(sliced));
  }

  pull(hurries?: boolean): Piece | null | undefined {
    const part = this.parts.shift();
    if (typeof part !== "object") return part;
    const piece = part.pull(hurries);
    if (piece === undefined) return this.pull(hurries);
    this.parts.unshift(part);
    return piece;
  }
}

export function heldBytesOf(text: string | Pieces<Piece>): number {
  return typeof text === "string" ? textBytesOf(text) : (text.heldBytes ?? 0);
}

/**
 * A long text bit by bit, as it is or escaped for a JSON string, so that no second copy of the
 * whole is made.
 */
export class Slices implements Pieces<string> {
  static readonly CHARS = 1000;
  #at = 0;

  constructor(
    readonly text: string,
    readonly escaped: boolean,
  ) {}

  static escape(text: string): string {
    return JSON.stringify(text).slice(1, -1);
  }

  pull(): string | undefined {
    const splitsPair = (this.text.charCodeAt(this.#at + Slices.CHARS) & 0xfc00) === 0xdc00;
    const slice = this.text.slice(this.#at, (this.#at += Slices.CHARS + Number(splitsPair)));
    if (slice === "") return undefined;
    return this.escaped ? Slices.escape(slice) : slice;
  }
}

/** Pieces of text, escaped for a JSON string. */
export class Escaped implements Pieces<string> {
  constructor(private readonly pieces: Pieces<string>) {}

  pull(): string | null | undefined {
    const piece = this.pieces.pull();
    return piece && Slices.escape(piece);
  }
}
