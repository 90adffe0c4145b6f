import { Descriptor, READABLE } from "./descriptor.js";
import TCP from "./tcp.js";

/** An ECMA-419 listener for the Linux simulator. Unlike the SDK's, it binds loopback only. */
export default class Listener {
  readonly #descriptor = new Descriptor();

  constructor(options: { port: number; onReadable: (pending: number) => void }) {
    this.#descriptor.listen(options.port);
    this.#descriptor.owner = { onReady: () => options.onReadable(1) };
    this.#descriptor.watch(READABLE, 1);
  }

  get port(): number {
    return this.#descriptor.port;
  }

  read(): TCP | undefined {
    const descriptor = new Descriptor();
    return descriptor.accept(this.#descriptor) ? new TCP({ descriptor }) : undefined;
  }
}
