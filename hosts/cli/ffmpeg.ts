import { spawn, spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { PassThrough, type Readable } from "node:stream";
import type { Content } from "./file-server.js";

const MAX_COMPLAINT_CHARS = 500;
/** Blocks this short need no memory beyond what every board has set aside. */
const TO_FLAC = "-vn -ac 2 -ar 48000 -sample_fmt s16 -frame_size 1152 -f flac -";

export function hasFfmpeg(): boolean {
  return spawnSync("ffmpeg", ["-version"], { stdio: "ignore" }).status === 0;
}

/** A file as FLAC, made as fast as it is read. */
export class Conversion implements Content {
  /** What ffmpeg said, if it failed. */
  complaint: string | undefined;

  constructor(readonly file: string) {}

  open(): Readable {
    const input = ["-nostdin", "-v", "error", "-i", `file:${resolve(this.file)}`];
    const ffmpeg = spawn("ffmpeg", [...input, ...TO_FLAC.split(" ")]);
    const output = new PassThrough();
    let said = "";
    ffmpeg.stderr.on("data", (text) => (said = (said + String(text)).slice(-MAX_COMPLAINT_CHARS)));
    // The reply ends in order only if ffmpeg does, so that half a file is not taken for the whole.
    ffmpeg.stdout.pipe(output, { end: false });
    ffmpeg.on("error", (error) => (said = error.message));
    ffmpeg.on("close", (status) => {
      if (status === 0) return void output.end();
      if (!ffmpeg.killed) this.complaint = said.trim() || `it ended with status ${status}`;
      output.destroy();
    });
    return output.on("close", () => {
      ffmpeg.kill("SIGKILL");
      ffmpeg.stdout.destroy();
    });
  }
}
