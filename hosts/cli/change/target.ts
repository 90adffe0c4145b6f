/** A device whose profile can be read and changed: over the network, or over USB. */
import { setTimeout as sleep } from "node:timers/promises";
import type { ImageClass } from "../../../mcp/admin/image.js";
import { TRIAL_MS, type Verdict, type What } from "../../../mcp/admin/trial.js";
import { askAdmin } from "../admin-client.js";
import type { Endpoint } from "../endpoint.js";
import { EXIT, Failure } from "../failure.js";
import { overHttp, type BrokerChannel } from "../set-broker.js";

const ASK_EVERY_MS = 200;
/** After its trial, the old one must start and join the network too. */
const BACK_WITHIN_MS = TRIAL_MS + 60_000;

export interface UpdateReport {
  readonly state: "writing" | "waiting" | "restarting" | "failed";
  readonly hash: string;
  readonly written: number;
  readonly why?: string;
}

/** The answer to `GET /admin/device`. */
export interface Report {
  readonly boot: string;
  readonly name: string;
  readonly profile: string;
  readonly image?: ImageClass & { readonly hash: string; readonly key?: string };
  readonly on_trial?: What;
  readonly restarting?: true;
  readonly last_change?: Verdict;
  readonly update?: UpdateReport;
  readonly warnings: readonly string[];
}

export interface ListedToken {
  readonly name: string;
  readonly only?: readonly string[];
}

export interface Target {
  /** For messages. */
  readonly where: string;
  readonly broker: BrokerChannel;
  report(): Promise<Report>;
  readProfile(): Promise<object>;
  /** Left out over USB. */
  tokens?(): Promise<readonly ListedToken[]>;
  /** The device restarts with it on trial. Resolves with its id. */
  sendProfile(json: string): Promise<string>;
  keep(what: What, id: string): Promise<Report>;
  close(): Promise<void>;
}

export function overNetwork(endpoint: Endpoint): Target {
  return {
    where: new URL(endpoint.http).host,
    broker: overHttp(endpoint),
    report: () => askAdmin(endpoint, { path: "device" }),
    readProfile: () => askAdmin(endpoint, { path: "device/profile" }),
    tokens: async () =>
      (await askAdmin<{ tokens: ListedToken[] }>(endpoint, { path: "tokens" })).tokens,
    async sendProfile(json) {
      const request = { method: "PUT", path: "device/profile", body: Buffer.from(json) };
      return (await askAdmin<{ id: string }>(endpoint, request)).id;
    },
    keep: (what, id) =>
      askAdmin(endpoint, { method: "POST", path: `device/${what}/keep?id=${id}` }),
    close: async () => {},
  };
}

/**
 * Finds the device again after a change, keeps the change if that is what runs, and gives the last
 * report, in which nothing is on trial or under way. Throws if the device does not come back.
 */
export async function seeThrough(
  target: Target,
  before: Report,
  what: What,
  id: string,
): Promise<Report> {
  let lastProblem = "it did not restart";
  for (
    const endMs = performance.now() + BACK_WITHIN_MS;
    performance.now() < endMs;
    await sleep(ASK_EVERY_MS)
  ) {
    try {
      const report = await target.report();
      // Its check of the image may have outlasted the command's last question.
      if (report.boot === before.boot && report.update?.state === "failed" && what === "image")
        return report;
      if (report.restarting || report.boot === before.boot) continue;
      if (report.on_trial === undefined) return report;
      if (idIn(report, what) === id) return await target.keep(what, id);
    } catch (thrown) {
      // A new image that refuses the token is never kept either, and goes back by itself.
      if (!(thrown instanceof Failure)) throw thrown;
      lastProblem = thrown.message;
    }
  }
  throw new Failure(
    `${target.where} has not come back within ${BACK_WITHIN_MS / 1000} s, so it is not known which ${what} runs. ` +
      `The device goes back to the old one by itself, unless the new one was kept. The last that was seen: ${lastProblem}`,
    EXIT.unreachable,
  );
}

export function idIn(report: Report, what: What): string | undefined {
  return what === "image" ? report.image?.hash : report.profile;
}

export function whyRolledBack({ last_change }: Report): string {
  return last_change?.why ?? "the device restarted before it had taken the change";
}

/** One device after another. The first failure ends it, and names those that were left alone. */
export async function oneByOne(
  names: readonly string[],
  change: (index: number) => Promise<void>,
): Promise<void> {
  for (let index = 0; index < names.length; index++) {
    try {
      await change(index);
    } catch (thrown) {
      if (!(thrown instanceof Failure) || names.length === 1) throw thrown;
      const [done, left] = [names.slice(0, index), names.slice(index + 1)].map(
        (some) => some.join(", ") || "none",
      );
      throw new Failure(
        `${thrown.message}\nStopped at ${names[index]}. Done: ${done}. Not touched: ${left}.`,
        thrown.exitCode,
      );
    }
  }
}
