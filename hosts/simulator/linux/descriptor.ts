export const READABLE = 1;
export const WRITABLE = 2;
export const BROKEN = 4;

/** The face of descriptor.c. One of `listen`, `connect` and `accept` opens it. */
export class Descriptor extends Native("xs_descriptor_destructor") {
  owner: { onReady(descriptor: Descriptor, conditions: number): void } | undefined;

  /** Called from C. */
  onReady(conditions: number): void {
    this.owner?.onReady(this, conditions);
  }

  /** On loopback only. */
  listen(port: number): void {
    native("xs_descriptor_listen").call(this, port);
  }

  connect(address: string, port: number): void {
    native("xs_descriptor_connect").call(this, address, port);
  }

  accept(listener: Descriptor): boolean {
    return native("xs_descriptor_accept").call(this, listener) as boolean;
  }

  watch(conditions: number, lowBytes: number): void {
    native("xs_descriptor_watch").call(this, conditions, lowBytes);
  }

  receive(into: ArrayBufferLike | ArrayBufferView): number {
    return native("xs_descriptor_receive").call(this, into) as number;
  }

  send(bytes: ArrayBufferLike | ArrayBufferView): number {
    return native("xs_descriptor_send").call(this, bytes) as number;
  }

  close(): void {
    native("xs_descriptor_close").call(this);
  }

  get unreadBytes(): number {
    return native("xs_descriptor_unread").call(this) as number;
  }

  get port(): number {
    return native("xs_descriptor_port").call(this) as number;
  }

  get peerAddress(): string | undefined {
    return native("xs_descriptor_peer").call(this) as string | undefined;
  }
}
