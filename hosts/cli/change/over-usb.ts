import { asAscii, TEXT_CHARS } from "../../provisioning/improv-profile.js";
import { Failure } from "../failure.js";
import { ImprovClient, onlyUsbPort } from "../improv-client.js";
import type { Report, Target } from "./target.js";

const FIRST_ANSWER_MS = 15_000;

/** `port` is a serial port's path, or "usb" for the only one. */
export async function overUsb(port: string): Promise<Target> {
  const path = port === "usb" ? await onlyUsbPort() : port;
  let board: ImprovClient | undefined;
  const close = async (): Promise<void> => {
    await board?.close();
    board = undefined;
  };
  // The port stays open through the restart if it can: opening one resets many boards, which would
  // end the trial. The chip's own USB port goes away with the restart, and is opened again.
  const step = async <Answer>(...words: string[]): Promise<Answer> => {
    if (board?.isOpen === false) await close();
    board ??= await ImprovClient.open(path);
    return JSON.parse(await board.profileStep(words)) as Answer;
  };
  board = await ImprovClient.open(path);
  try {
    const { firmware } = await board.identify(FIRST_ANSWER_MS);
    if (firmware !== "Readback")
      throw new Failure(`This board runs ${firmware}, not Readback. Run readback flash first.`);
  } catch (thrown) {
    await close();
    throw thrown;
  }
  return {
    where: path,
    get broker() {
      return board!.broker;
    },
    report: () => step<Report>("report"),
    readProfile: () => step<object>("profile"),
    async sendProfile(json) {
      const text = asAscii(json);
      await step("begin");
      for (let at = 0; at < text.length; at += TEXT_CHARS)
        await step("more", text.slice(at, at + TEXT_CHARS));
      return (await step<{ id: string }>("apply")).id;
    },
    keep: (_what, id) => step<Report>("keep", id),
    close,
  };
}
