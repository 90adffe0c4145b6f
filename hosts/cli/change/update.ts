import { setTimeout as sleep } from "node:timers/promises";
import { SingleBar } from "cli-progress";
import { HEAD_BYTES } from "../../../mcp/admin/image.js";
import { PIECE_BYTES } from "../../../mcp/admin/updating.js";
import { askAdmin, Refused, type AdminRequest } from "../admin-client.js";
import { parseEndpoint, type Endpoint } from "../endpoint.js";
import { EXIT, Failure } from "../failure.js";
import { readImageFile, type ImageFile } from "../image-file.js";
import { interruption, print, printJson, warn } from "../terminal.js";
import {
  oneByOne,
  overNetwork,
  seeThrough,
  whyRolledBack,
  type Report,
  type UpdateReport,
} from "./target.js";

const ASK_EVERY_MS = 200;
/** Under the 30 s after which the device drops an update. */
const RESEND_FOR_MS = 20_000;

export interface UpdateFlags {
  readonly token?: string;
  /** In seconds: how long to wait until nothing moves. */
  readonly wait: number;
  readonly json?: boolean;
}

/** `words` are devices and then an image file. */
export async function update(words: readonly string[], flags: UpdateFlags): Promise<void> {
  if (words.length < 2) throw new Failure("Name a device and then an image file.", EXIT.usage);
  const endpoints = words.slice(0, -1).map((url) => parseEndpoint(url, flags.token));
  const image = readImageFile(words.at(-1)!);
  const signal = interruption();
  const names = endpoints.map((endpoint) => overNetwork(endpoint).where);
  await oneByOne(names, (index) => updateOne(endpoints[index], image, flags, signal));
}

async function updateOne(
  endpoint: Endpoint,
  image: ImageFile,
  flags: UpdateFlags,
  signal: AbortSignal,
): Promise<void> {
  const target = overNetwork(endpoint);
  const before = await target.report();
  let after = before;
  if (before.image?.hash !== image.hash) {
    await send(endpoint, before, image, flags, signal).catch((thrown: unknown) => {
      if (!(thrown instanceof Failure)) throw thrown;
      const isKnown = thrown.exitCode !== EXIT.unreachable;
      const runs = isKnown
        ? `It still runs ${imageInWords(before)}.`
        : `It was running ${imageInWords(before)}, and keeps no other by itself.`;
      throw new Failure(`${thrown.message}\n${runs}`, thrown.exitCode);
    });
    warn(`${target.where} is restarting.`);
    after = await seeThrough(target, before, "image", image.hash);
    // An earlier command was cut short, and its image is still on trial.
  } else if (before.on_trial) after = await target.keep("image", image.hash);
  if (after !== before && after.boot === before.boot && after.update?.state === "failed")
    throw new Failure(
      `The device did not take the image: ${after.update.why}.\nIt still runs ${imageInWords(after)}.`,
    );
  if (after.image?.hash !== image.hash)
    throw new Failure(
      `${target.where} runs ${imageInWords(after)}. The new image was rolled back: ${whyRolledBack(after)}.`,
    );
  const { warnings } = after;
  if (flags.json) return printJson({ device: target.where, image: after.image, warnings });
  const done = after === before ? "already serves with" : "has passed its checks, and serves with";
  print(
    [
      `${target.where} ${done} ${imageInWords(after)}.`,
      ...warnings.map((line) => `Warning: ${line}`),
    ].join("\n"),
  );
}

/** Resolves once the device is restarting, or has been lost with the whole image in it. */
async function send(
  endpoint: Endpoint,
  before: Report,
  image: ImageFile,
  { wait }: UpdateFlags,
  signal: AbortSignal,
): Promise<void> {
  const { app, hash, signer } = image;
  const key = before.image?.key;
  if (key && signer !== key)
    throw new Failure(
      `The device takes only images signed with its owner's key, ${key.slice(0, 12)}. This one is ${signer ? `signed with ${signer.slice(0, 12)}` : "not signed"}. Nothing was erased.`,
    );
  const ask = (method: string, query = "", body?: Buffer): Promise<UpdateReport> =>
    insist(
      endpoint,
      { method, path: `device/image${query}`, body: body && new Uint8Array(body) },
      hash,
    );
  const giveUp = async (why: string, exitCode?: number): Promise<UpdateReport> => {
    const report = await ask("DELETE");
    if (report.state === "restarting") return report;
    throw new Failure(why, exitCode);
  };

  let report = await ask("PUT", `?size=${app.length}&hash=${hash}`, app.subarray(0, HEAD_BYTES));
  const bar = new SingleBar({
    format: "Sending {bar} {percentage}% of {total} bytes",
    noTTYOutput: true,
  });
  bar.start(app.length, 0);
  try {
    while (report.state === "writing" && !signal.aborted) {
      const at = report.written;
      report = await ask("PATCH", `?at=${at}`, app.subarray(at, at + PIECE_BYTES));
      bar.update(report.written);
    }
  } finally {
    bar.stop();
  }
  const endMs = performance.now() + wait * 1000;
  for (let told: string | undefined; report.state === "writing" || report.state === "waiting";) {
    if (report.why && report.why !== told)
      warn(`Waiting until nothing moves: ${(told = report.why)}.`);
    await sleep(ASK_EVERY_MS);
    if (signal.aborted) report = await giveUp("The update was cancelled.", EXIT.interrupted);
    else if (told && performance.now() > endMs)
      report = await giveUp(`After ${wait} s, ${told}. Try again later, or with a longer --wait.`);
    else {
      // One that has restarted knows of no update, and one that is restarting does not answer.
      const asked = await askAdmin<Report>(endpoint, { path: "device" }).catch(() => undefined);
      if (asked && (asked.boot !== before.boot || asked.update?.hash !== hash)) return;
      if (!asked && !told) return;
      report = asked?.update ?? report;
    }
  }
  if (report.state === "failed")
    throw new Failure(`The device did not take the image: ${report.why}.`);
}

/** A piece may be sent twice, so a connection that drops costs only time. */
async function insist(
  endpoint: Endpoint,
  request: AdminRequest,
  hash: string,
): Promise<UpdateReport> {
  for (const endMs = performance.now() + RESEND_FOR_MS; ; await sleep(ASK_EVERY_MS)) {
    try {
      const report = await askAdmin<UpdateReport>(endpoint, request);
      if (report.hash === hash) return report;
      throw new Failure("Somebody else has begun another update.");
    } catch (thrown) {
      const isLost =
        thrown instanceof Failure &&
        !(thrown instanceof Refused) &&
        thrown.exitCode === EXIT.unreachable;
      if (!isLost || performance.now() > endMs) throw thrown;
    }
  }
}

function imageInWords({ image }: Report): string {
  return image ? `the image ${image.hash.slice(0, 12)} (${image.version})` : "its old firmware";
}
