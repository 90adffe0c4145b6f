import { basename } from "node:path";
import type { Progress } from "@modelcontextprotocol/client";
import { Presets, SingleBar } from "cli-progress";
import type { Envelope } from "../../drivers/core/outcome.js";
import { Device } from "./device.js";
import type { Endpoint } from "./endpoint.js";
import { Failure } from "./failure.js";
import { Conversion, hasFfmpeg } from "./ffmpeg.js";
import { checkPlayable, contentOf, serveFile, type Content } from "./file-server.js";
import { report } from "./result-text.js";
import { interruption, printable, warn } from "./terminal.js";

type Result = Awaited<ReturnType<Device["call"]>>;

export async function play(endpoint: Endpoint, file: string, json = false): Promise<void> {
  await checkPlayable(file);
  await Device.use(endpoint, async (device) => {
    if (!device.has("play_audio"))
      throw new Failure("This device has no play_audio: its profile has no audio output.");
    const signal = interruption();
    const playFrom = async (content: Content): Promise<[Result, string | undefined]> => {
      const served = await serveFile(content, endpoint);
      const bar = progressBar(basename(file));
      const result = await device
        .call(
          "play_audio",
          { url: served.url, until: "finished" },
          { signal, onprogress: bar.update },
        )
        .finally(() => {
          bar.stop();
          served.close();
        });
      const { host } = new URL(served.url);
      const blocked = `The device never asked ${host} for the file. A firewall on this computer may be blocking it.`;
      return [result, result.isError && !served.wasRequested() ? blocked : undefined];
    };

    const content = await contentOf(file);
    let [result, advice] = await playFrom(content);
    if (needsConversion(result)) {
      if (content.bytes === undefined) advice = "A pipe cannot be read again to convert it.";
      else if (!hasFfmpeg()) advice = "With ffmpeg installed, readback play converts such files.";
      else {
        const conversion = new Conversion(file);
        const converted = await playFrom(conversion);
        const { complaint } = conversion;
        // Of a file that is no audio at all, the device's first answer says more.
        if (!complaint || hasPlayed(converted[0])) [result, advice] = converted;
        if (complaint) advice = `ffmpeg could not convert it: ${printable(complaint)}`;
      }
    }
    report(result, json);
    if (advice) warn(`\n${advice}`);
  });
}

function hasPlayed({ structuredContent }: Result): boolean {
  return Boolean((structuredContent as { played_ms?: number } | undefined)?.played_ms);
}

/** The device knows best what it can play: that depends on its memory and its version. */
function needsConversion(result: Result): boolean {
  const { status, error } = (result.structuredContent ?? {}) as Partial<Envelope>;
  const isRefused = error?.code === "unsupported_format" || error?.code === "out_of_memory";
  return status === "failed" && isRefused && !hasPlayed(result);
}

/**
 * On standard error, and only if that is a terminal. A stream's length may be unknown, or only
 * estimated.
 */
function progressBar(name: string): { update: (progress: Progress) => void; stop: () => void } {
  const bar = new SingleBar(
    { format: "{bar} {time}  {name}", barsize: 30, clearOnComplete: true },
    Presets.shades_grey,
  );
  const clock = (ms: number): string =>
    `${Math.floor(ms / 60_000)}:${`${Math.floor(ms / 1000) % 60}`.padStart(2, "0")}`;
  bar.start(1, 0, { time: clock(0), name: printable(name) });
  return {
    update: ({ progress, total }) =>
      bar.update(total ? progress / total : 0, {
        time: clock(progress) + (total ? ` / ${clock(total)}` : ""),
      }),
    stop: () => bar.stop(),
  };
}
