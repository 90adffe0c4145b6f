import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { SingleBar } from "cli-progress";
import { ESPLoader, Transport, type FlashSizeValues } from "esptool-js";
import { SerialPort } from "serialport";
import { messageOf } from "../../drivers/core/errors.js";
import { EXIT, Failure } from "./failure.js";
import { readImageFile, type FlashPart } from "./image-file.js";
import { onlyUsbPort } from "./improv-client.js";
import { print } from "./terminal.js";
import { WebSerialPort } from "./web-serial.js";

const BAUD_RATE = 460_800;
const RESET_MS = 100;

/** Writes a file from `readback build` over USB. It needs no SDK. */
export async function flashImage(
  file: string,
  givenPort: string | undefined,
  verbose = false,
): Promise<void> {
  const { parts, flash_mb, hash } = readImageFile(file);
  if (!parts)
    throw new Failure(
      `${file} has no bootloader. Use the file that readback build makes.`,
      EXIT.usage,
    );
  const path = givenPort ?? (process.env.UPLOAD_PORT || (await onlyUsbPort()));
  const transport = new Transport(new WebSerialPort(path, await usbIdsOf(path)) as never);
  // It prints some lines even with tracing off.
  transport.trace = () => {};
  const say = (text: string): void => (verbose ? print(text) : undefined);
  const loader = new ESPLoader({
    transport,
    baudrate: BAUD_RATE,
    terminal: { clean() {}, write: say, writeLine: say },
  });
  try {
    await loader.main().catch((thrown: unknown) => {
      const advice =
        "Use a data cable, close any serial monitor, and hold BOOT while plugging the board in.";
      throw new Failure(
        `No chip answers on ${path} (${messageOf(thrown)}). ${advice}`,
        EXIT.unreachable,
      );
    });
    await checkChip(loader, flash_mb);
    await write(loader, parts);
    await transport.setRTS(true);
    await sleep(RESET_MS);
    await loader.after("hard_reset");
  } finally {
    await transport.disconnect();
  }
  print(
    `The image ${hash.slice(0, 12)} is written, and the chip has read it back. If the board does not restart, press its reset button.`,
  );
  print("Next: readback configure usb PROFILE, then readback provision");
}

async function usbIdsOf(path: string): Promise<{ usbVendorId?: number; usbProductId?: number }> {
  const ports = await SerialPort.list().catch(() => []);
  const { vendorId, productId } = ports.find((port) => port.path === path) ?? {};
  return vendorId && productId
    ? { usbVendorId: parseInt(vendorId, 16), usbProductId: parseInt(productId, 16) }
    : {};
}

async function checkChip(loader: ESPLoader, neededMb: number): Promise<void> {
  if (loader.chip.CHIP_NAME !== "ESP32-S3")
    throw new Failure(
      `The chip is an ${loader.chip.CHIP_NAME}, not an ESP32-S3. Nothing was written.`,
    );
  const size = await loader.detectFlashSize();
  if (size && loader.flashSizeBytes(size as FlashSizeValues) < neededMb * 2 ** 20)
    throw new Failure(
      `The image needs ${neededMb} MB of flash, and the board has ${size}. Nothing was written.`,
    );
}

async function write(loader: ESPLoader, parts: readonly FlashPart[]): Promise<void> {
  const bar = new SingleBar({ format: "Writing {bar} {percentage}%", noTTYOutput: true });
  const bytesBefore = (index: number): number =>
    parts.slice(0, index).reduce((sum, { data }) => sum + data.length, 0);
  bar.start(bytesBefore(parts.length), 0);
  try {
    await loader.writeFlash({
      fileArray: parts.map(({ address, data }) => ({ address, data: new Uint8Array(data) })),
      flashMode: "keep",
      flashFreq: "keep",
      flashSize: "keep",
      eraseAll: false,
      compress: true,
      reportProgress: (index, done, total) =>
        bar.update(bytesBefore(index) + (parts[index].data.length * done) / total),
      calculateMD5Hash: (bytes) => createHash("md5").update(bytes).digest("hex"),
    });
  } catch (thrown) {
    throw new Failure(
      `Writing failed (${messageOf(thrown)}). The board may not start until it has been flashed again.`,
    );
  } finally {
    bar.stop();
  }
}
