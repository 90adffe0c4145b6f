import { promisify } from "node:util";
import { SerialPort } from "serialport";

/** As much of a browser's serial port as esptool-js uses. */
export class WebSerialPort {
  readable: ReadableStream<Uint8Array> | null = null;
  writable: WritableStream<Uint8Array> | null = null;
  #port: SerialPort | undefined;
  readonly #signals = { dtr: false, rts: false };

  /** `info` has the USB ids, by which esptool-js chooses how to reset the chip. */
  constructor(
    private readonly path: string,
    private readonly info: { usbVendorId?: number; usbProductId?: number },
  ) {}

  getInfo(): object {
    return this.info;
  }

  async open({ baudRate }: { baudRate: number }): Promise<void> {
    const port = new SerialPort({ path: this.path, baudRate, autoOpen: false });
    await promisify(port.open.bind(port))();
    this.#port = port;
    this.readable = new ReadableStream({
      start: (stream) =>
        void port
          .on("data", (bytes: Buffer) => stream.enqueue(bytes))
          .on("error", (error) => stream.error(error)),
      cancel: () => void port.removeAllListeners("data"),
    });
    this.writable = new WritableStream({
      write: (bytes) =>
        new Promise((done, fail) => port.write(bytes, (error) => (error ? fail(error) : done()))),
    });
  }

  setBaudRate(baudRate: number): Promise<void> {
    return promisify(this.#port!.update.bind(this.#port))({ baudRate });
  }

  /** An adapter without these lines refuses. Its user holds BOOT and presses reset instead. */
  setSignals({
    dataTerminalReady,
    requestToSend,
  }: {
    dataTerminalReady?: boolean;
    requestToSend?: boolean;
  }): Promise<void> {
    this.#signals.dtr = dataTerminalReady ?? this.#signals.dtr;
    this.#signals.rts = requestToSend ?? this.#signals.rts;
    return new Promise((done) => this.#port!.set(this.#signals, () => done()));
  }

  close(): Promise<void> {
    const port = this.#port;
    this.readable = this.writable = null;
    this.#port = undefined;
    return new Promise((done) => (port ? port.close(() => done()) : done()));
  }
}
