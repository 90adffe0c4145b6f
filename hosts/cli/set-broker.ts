import { setTimeout as sleep } from "node:timers/promises";
import type { LinkState } from "../../mcp/mqtt/link.js";
import type { BrokerSettings } from "../../mcp/mqtt/settings.js";
import { askAdmin } from "./admin-client.js";
import { OFF } from "./broker-options.js";
import type { Endpoint } from "./endpoint.js";
import { Failure } from "./failure.js";

/** Longer than a board gives one attempt. */
const CONNECT_WITHIN_MS = 25_000;
/** A first failure may pass, as when the board has only just joined its network. */
const PROBLEM_STANDS_MS = 2000;
const POLL_MS = 100;

export type BrokerState = Omit<LinkState, "url">;

/** A way to a board's broker settings: over the network, or over its cable. */
export interface BrokerChannel {
  store(settings: BrokerSettings | typeof OFF): Promise<unknown>;
  state(): Promise<BrokerState | undefined>;
}

export function overHttp(endpoint: Endpoint): BrokerChannel {
  const path = "fleet/broker";
  return {
    store: (settings) =>
      settings === OFF
        ? askAdmin(endpoint, { method: "DELETE", path })
        : askAdmin(endpoint, { method: "PUT", path, body: Buffer.from(JSON.stringify(settings)) }),
    state: async () =>
      (await askAdmin<{ broker: LinkState | null }>(endpoint, { path })).broker ?? undefined,
  };
}

/** Resolves with a sentence once the board is on that broker, or on none. */
export async function setBroker(
  board: BrokerChannel,
  settings: BrokerSettings | typeof OFF,
): Promise<string> {
  await board.store(settings);
  if (settings === OFF) return "The board uses no broker.";
  let untilMs = performance.now() + CONNECT_WITHIN_MS;
  for (; ; await sleep(POLL_MS)) {
    const state = await board.state();
    if (state?.connected) return `The board is on ${settings.url} as ${state.name}.`;
    if (state?.problem) untilMs = Math.min(untilMs, performance.now() + PROBLEM_STANDS_MS);
    if (performance.now() < untilMs) continue;
    throw new Failure(
      `The board has stored the broker ${settings.url}, but is not connected: ${state?.problem || "no answer came"}. ` +
        `It keeps trying until it gets another, or --mqtt ${OFF}.`,
    );
  }
}
