import type { Scanner } from "../scanner/scanner.js";
import type { Socket } from "../transport/socket.js";
import { MAX_BACKLOG_BYTES } from "./limits.js";

/** Beyond what is needed, so that the next short message takes no new block. */
const SPARE_BYTES = 1024;

/** What a socket has not taken yet. It is in system memory, and only while there is any. */
export class Backlog {
  private borrowed: Uint8Array | undefined;
  private start = 0;
  private end = 0;

  constructor(private readonly scanner: Scanner) {}

  get isEmpty(): boolean {
    return !this.borrowed;
  }

  /** Throws if the rest cannot be kept. */
  send(socket: Socket, bytes: Uint8Array): void {
    const sentCount = this.borrowed ? 0 : socket.write(bytes);
    if (sentCount === bytes.length) return;
    const rest = bytes.subarray(sentCount);
    if (this.end + rest.length > (this.borrowed?.length ?? 0)) this.grow(rest.length);
    this.borrowed!.set(rest, this.end);
    this.end += rest.length;
  }

  flush(socket: Socket): void {
    if (!this.borrowed) return;
    this.start += socket.write(this.borrowed.subarray(this.start, this.end));
    if (this.start === this.end) this.clear();
  }

  clear(): void {
    if (this.borrowed) this.scanner.giveBack(this.borrowed);
    this.borrowed = undefined;
    this.start = this.end = 0;
  }

  private grow(moreBytes: number): void {
    const heldBytes = this.end - this.start;
    if (heldBytes + moreBytes > MAX_BACKLOG_BYTES)
      throw new Error("the broker takes what is sent too slowly");
    const grown = this.scanner.borrow(heldBytes + moreBytes + SPARE_BYTES);
    if (!grown) throw new Error("there was no memory for what is yet to be sent");
    if (this.borrowed) grown.set(this.borrowed.subarray(this.start, this.end));
    this.clear();
    this.borrowed = grown;
    this.end = heldBytes;
  }
}
