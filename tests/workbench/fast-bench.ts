import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../../hosts/node/listen.js";
import { loadProfile } from "../../hosts/node/load-profile.js";
import { packageRoot } from "../../hosts/node/package-root.js";
import { nodePlatform } from "../../hosts/node/platform.js";
import { VirtualClock } from "../../hosts/node/virtual-clock.js";
import { serve } from "../../hosts/shared/serve.js";
import { afterThisTest } from "./rig.js";

const STEP_MS = 5;
const SKIP_STEP_MS = 1000;

/** A virtual board on real ports, whose time a test can wind forward. */
export async function startFastBench() {
  const clock = new VirtualClock();
  const listeners = [];
  const listenOnFreePort = async (accept) => {
    listeners.push(await listen("127.0.0.1", 0, accept));
    return `127.0.0.1:${listeners.at(-1).port}`;
  };
  let isRunning = true;
  let skipToMs = 0;
  const ticking = (async () => {
    while (isRunning) {
      await clock.advance(Math.min(SKIP_STEP_MS, Math.max(STEP_MS, skipToMs - clock.nowMs())));
      await sleep(STEP_MS);
    }
  })();
  const served = await serve({
    ...nodePlatform(),
    profile: loadProfile("virtual"),
    clock,
    workbenchPage: readFileSync(join(packageRoot, "dist/workbench/workbench.html")),
    listenForMcp: listenOnFreePort,
    listenForBench: listenOnFreePort,
    extensions: [],
    log: () => {},
  });
  afterThisTest(async () => {
    await served.close();
    isRunning = false;
    await ticking;
    for (const listener of listeners) listener.close();
  });
  return { bench: served.bench, skip: (ms) => void (skipToMs = clock.nowMs() + ms) };
}
